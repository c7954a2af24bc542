-- @title   GROUP BY with more groups than fit in memory
-- @reaches hashagg_spill_tuple
-- @kind    cpu
-- @set     max_parallel_workers_per_gather=0
-- @set     work_mem=64kB

-- @setup
CREATE TABLE t AS
  SELECT g AS id, hashint4(g) AS k
  FROM generate_series(1, :rows / 10) g;
VACUUM (FREEZE, ANALYZE);

-- @before
SET enable_sort = off;

-- @measure
SELECT count(*), sum(s) FROM (SELECT sum(id) AS s FROM t GROUP BY k) groups;

-- @check
SELECT sum(hashint4extended(k, s)) FROM (SELECT k, sum(id) AS s FROM t GROUP BY k) groups;

-- @proof
SELECT :temp > 0 OR :rows < 100000 AS "it spills to disk";
