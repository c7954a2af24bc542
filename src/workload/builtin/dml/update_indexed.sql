-- @title   Updates that move rows in one index and not in another
-- @reaches _bt_bottomupdel_pass
-- @kind    cpu
-- @set     synchronous_commit=off
-- @repeat  4

-- @setup
CREATE TABLE t AS
  SELECT g AS id, 0 AS n
  FROM generate_series(1, :rows / 100) g;
ALTER TABLE t ADD PRIMARY KEY (id);
CREATE INDEX ON t (n);
VACUUM (FREEZE, ANALYZE);

-- @measure
UPDATE t SET n = n + 1;

-- @check
SELECT count(*), sum(hashint4extended(id, n)) FROM t;
SET enable_seqscan = off;
SELECT sum(hashint4extended(id, n)) FROM t WHERE id > 0;
SELECT sum(hashint4extended(id, n)) FROM t WHERE n > 0;

-- @proof
SELECT :wal > 0 AS "it writes";
