-- @title   A parallel hash join under a partial aggregate
-- @reaches ExecParallelHashJoin ExecGather
-- @kind    cpu

-- @setup
CREATE TABLE t AS
  SELECT g AS id, g % 100 AS k
  FROM generate_series(1, :rows / 5) g;
VACUUM (FREEZE, ANALYZE);

-- @before
SET parallel_setup_cost = 0;
SET parallel_tuple_cost = 0;
SET min_parallel_table_scan_size = 0;

-- @measure
SELECT count(*), sum(a.k) FROM t a JOIN t b ON a.id = b.id;

-- @check
SELECT sum(hashint4extended(a.id, b.k)), sum(hashint4extended(b.id, a.k)) FROM t a JOIN t b ON a.id = b.id;

-- @proof
SELECT :'plan' ~ 'Parallel Hash Join' AS "its plan has a node Parallel Hash Join";
