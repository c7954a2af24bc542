-- @title   An in-memory sort of rows by two integer keys
-- @reaches comparetup_heap_tiebreak
-- @kind    cpu
-- @set     max_parallel_workers_per_gather=0
-- @set     work_mem=256MB
-- @hunt    disorder=0,1
-- @hunt    ties=1,100000
\set disorder 100
\set ties 20

-- @setup
-- :disorder is the percentage of rows that are out of place.
CREATE TABLE t AS
  SELECT (CASE WHEN random() * 100 < :disorder THEN (random() * :rows)::int ELSE g END) / :ties AS a, g AS b
  FROM generate_series(1, :rows / 10) g;
VACUUM (FREEZE, ANALYZE);

-- @measure
SELECT count(*) FROM (SELECT * FROM t ORDER BY a, b OFFSET 0) sorted;

-- @check
SELECT sum(h) FROM (SELECT hashint4extended(a, hashint4extended(b, row_number() OVER (ORDER BY a, b))) AS h FROM t) sorted;

-- @proof
SELECT :'plan' ~ 'Sort' AS "its plan has a node Sort";
