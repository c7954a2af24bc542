-- @title   Inserts that are checked against a foreign key, and a cascading delete
-- @reaches RI_FKey_check RI_FKey_cascade_del
-- @kind    cpu
-- @hunt    groups=2,1000000
\set groups 1000

-- @setup
CREATE TABLE parent (id int PRIMARY KEY);
INSERT INTO parent SELECT generate_series(0, least(:groups, :rows / 50) - 1);
CREATE TABLE t (id int, parent int REFERENCES parent ON DELETE CASCADE);
CREATE INDEX ON t (parent);
VACUUM (FREEZE, ANALYZE) parent;

-- @measure
INSERT INTO t SELECT g, g % least(:groups, :rows / 50) FROM generate_series(1, :rows / 50) g;
DELETE FROM parent WHERE id % 4 = 0;

-- @check
SELECT count(*), sum(hashint4extended(id, parent)) FROM t;
SET enable_seqscan = off;
SELECT sum(hashint4extended(id, parent)) FROM t WHERE parent >= 0;
SELECT sum(hashint4(id)) FROM parent WHERE id >= 0;
DO $$ BEGIN INSERT INTO t VALUES (0, 0); EXCEPTION WHEN foreign_key_violation THEN END $$;
SELECT count(*) AS orphans FROM t WHERE parent = 0;

-- @proof
SELECT :wal > 0 AS "it writes";
