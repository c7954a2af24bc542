-- @title   A hash join in many batches
-- @reaches ExecHashJoinSaveTuple
-- @kind    cpu
-- @set     max_parallel_workers_per_gather=0
-- @set     work_mem=64kB

-- @setup
CREATE TABLE t AS
  SELECT g AS id, hashint4(g) AS n
  FROM generate_series(1, :rows / 10) g;
VACUUM (FREEZE, ANALYZE);

-- @before
SET enable_mergejoin = off;
SET enable_nestloop = off;

-- @measure
SELECT count(*) FROM t a JOIN t b ON a.id = b.id;

-- @check
SELECT sum(hashint4extended(a.n, b.id)), sum(hashint4extended(b.n, a.id)) FROM t a JOIN t b ON a.id = b.id;

-- @proof
SELECT :temp > 0 OR :rows < 100000 AS "it spills to disk";
