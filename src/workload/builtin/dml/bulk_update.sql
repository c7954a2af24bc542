-- @title   An UPDATE of every row of a table with one row for every five of the size
-- @reaches heap_update
-- @kind    cpu
-- @set     shared_buffers=2GB

-- @setup
CREATE TABLE t AS
  SELECT g AS id, 0 AS n
  FROM generate_series(1, :rows / 5) g;
VACUUM (FREEZE, ANALYZE) t;

-- @measure
UPDATE t SET n = n + 1;

-- @check
SELECT count(*), sum(hashint4extended(id, n)) FROM t;

-- @proof
SELECT sum(n) = :rows / 5 AS "it updates every row once" FROM t;
