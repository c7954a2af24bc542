-- @title   An in-memory sort of integers in random order, one for every five rows of the size
-- @reaches tuplesort_performsort
-- @kind    cpu
-- @set     shared_buffers=2GB
-- @set     work_mem=1GB
-- @set     max_parallel_workers_per_gather=0

-- @setup
CREATE TABLE t AS
  SELECT hashint4(g) AS n
  FROM generate_series(1, :rows / 5) g;
VACUUM (FREEZE, ANALYZE) t;

-- @measure
SELECT n FROM t ORDER BY n OFFSET :rows / 5 - 1;

-- @check
SELECT sum(h) FROM (SELECT hashint4extended(n, row_number() OVER (ORDER BY n)) AS h FROM t) sorted;

-- @proof
SELECT :blocks >= pg_relation_size('t') / 8192 AS "it reads every row";
