-- @title   A sort of input that is in order by its first key
-- @reaches ExecIncrementalSort
-- @kind    cpu
-- @set     max_parallel_workers_per_gather=0
-- @hunt    ties=2,5000
\set ties 50

-- @setup
CREATE TABLE t AS
  SELECT g / :ties AS a, hashint4(g) AS b
  FROM generate_series(1, :rows / 10) g;
CREATE INDEX ON t (a);
VACUUM (FREEZE, ANALYZE);

-- @before
SET enable_sort = off;

-- @measure
SELECT count(*) FROM (SELECT * FROM t ORDER BY a, b OFFSET 0) sorted;

-- @check
SELECT sum(h) FROM (SELECT hashint4extended(a, hashint4extended(b, row_number() OVER (ORDER BY a, b))) AS h FROM t) sorted;

-- @proof
SELECT :'plan' ~ 'Incremental Sort' AS "its plan has a node Incremental Sort";
