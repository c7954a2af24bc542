-- @title   DELETE of many rows, with RETURNING
-- @reaches heap_delete
-- @kind    cpu

-- @setup
CREATE TABLE t AS
  SELECT g AS id
  FROM generate_series(1, :rows / 2) g;
VACUUM (FREEZE, ANALYZE);

-- @measure
WITH gone AS (DELETE FROM t WHERE id % 3 > 0 RETURNING id) SELECT sum(id) FROM gone;

-- @check
SELECT count(*), sum(hashint4(id)) FROM t;

-- @proof
SELECT :wal > 0 AS "it writes";
