-- @title   INSERT through a domain, a check and a generated column
-- @reaches ExecComputeStoredGenerated ExecRelCheck
-- @kind    cpu

-- @setup
CREATE DOMAIN positive AS int CHECK (VALUE > 0);
CREATE TABLE t (id positive NOT NULL, n int CHECK (n < 100), twice int GENERATED ALWAYS AS (n * 2) STORED);

-- @measure
INSERT INTO t SELECT g, g % 100 FROM generate_series(1, :rows / 5) g;

-- @check
DO $$ BEGIN INSERT INTO t VALUES (0, 0); EXCEPTION WHEN check_violation THEN END $$;
DO $$ BEGIN INSERT INTO t VALUES (1, 100); EXCEPTION WHEN check_violation THEN END $$;
SELECT count(*), sum(hashint4extended(id, hashint4extended(n, twice))) FROM t;

-- @proof
SELECT :wal > 0 AS "it writes";
