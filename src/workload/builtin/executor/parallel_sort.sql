-- @title   Sorted rows gathered from parallel workers
-- @reaches ExecGatherMerge
-- @kind    cpu

-- @setup
CREATE TABLE t AS
  SELECT g AS id, hashint4(g) AS n
  FROM generate_series(1, :rows / 5) g;
VACUUM (FREEZE, ANALYZE);

-- @before
SET parallel_setup_cost = 0;
SET parallel_tuple_cost = 0;
SET min_parallel_table_scan_size = 0;

-- @measure
SELECT count(*) FROM (SELECT * FROM t ORDER BY n OFFSET 0) sorted;

-- @check
SELECT sum(hashint4extended(n, place)), sum(hashint4extended(n, id))
FROM (SELECT *, row_number() OVER (ORDER BY n) AS place FROM t) sorted;

-- @proof
SELECT :'plan' ~ 'Gather Merge' AS "its plan has a node Gather Merge";
