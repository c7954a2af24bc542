-- @title   A recursive walk down a tree, read twice as a CTE
-- @reaches ExecRecursiveUnion CteScanNext
-- @kind    cpu
-- @set     max_parallel_workers_per_gather=0
-- @hunt    children=2,1000
\set children 4

-- @setup
CREATE TABLE t AS
  SELECT g AS id, (g + :children - 2) / :children AS parent
  FROM generate_series(1, :rows / 50) g;
CREATE INDEX ON t (parent);
VACUUM (FREEZE, ANALYZE);

-- @measure
WITH RECURSIVE below AS (
  SELECT 1 AS id, 0 AS depth
  UNION
  SELECT t.id, depth + 1 FROM below JOIN t ON t.parent = below.id
)
SELECT count(*), (SELECT max(depth) FROM below) FROM below;

-- @check
WITH RECURSIVE below AS (
  SELECT 1 AS id, 0 AS depth
  UNION
  SELECT t.id, depth + 1 FROM below JOIN t ON t.parent = below.id
)
SELECT sum(hashint4extended(id, depth)), (SELECT sum(hashint4extended(depth, id)) FROM below) FROM below;

-- @proof
SELECT :'plan' ~ 'Recursive Union' AS "its plan has a node Recursive Union";
