-- @title   CUBE over two columns
-- @reaches ExecEvalGroupingFunc
-- @kind    cpu
-- @set     max_parallel_workers_per_gather=0
-- @hunt    groups=3,10001
\set groups 101

-- @setup
CREATE TABLE t AS
  SELECT g AS id, g % 10 AS a, g % :groups AS b
  FROM generate_series(1, :rows / 10) g;
VACUUM (FREEZE, ANALYZE);

-- @measure
SELECT count(*), sum(s), sum(level)
FROM (SELECT sum(id) AS s, grouping(a, b) AS level FROM t GROUP BY CUBE (a, b)) groups;

-- @check
SELECT sum(hashtext(groups::text)) FROM (SELECT a, b, sum(id), grouping(a, b) FROM t GROUP BY CUBE (a, b)) groups;
