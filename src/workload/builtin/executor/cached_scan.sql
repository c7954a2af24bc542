-- @title   Sequential scan of a table that is all in shared buffers
-- @reaches heap_beginscan
-- @kind    cpu
-- @set     shared_buffers=2GB
-- @set     max_parallel_workers_per_gather=0

-- @setup
CREATE TABLE t AS
  SELECT g AS id
  FROM generate_series(1, :rows) g;
VACUUM (FREEZE, ANALYZE) t;

-- @measure
SELECT count(*), sum(id) FROM t;

-- @proof
SELECT :blocks >= pg_relation_size('t') / 8192 AS "it visits every page of the table";
