-- @title   An in-memory sort of numerics
-- @reaches numeric_abbrev_convert
-- @kind    cpu
-- @set     max_parallel_workers_per_gather=0
-- @set     work_mem=256MB
-- @hunt    disorder=0,1
\set disorder 100

-- @setup
-- :disorder is the percentage of rows that are out of place.
CREATE TABLE t AS
  SELECT (CASE WHEN random() * 100 < :disorder THEN (random() * :rows)::int ELSE g END) / 7.0 AS n
  FROM generate_series(1, :rows / 10) g;
VACUUM (FREEZE, ANALYZE);

-- @measure
SELECT count(*) FROM (SELECT * FROM t ORDER BY n OFFSET 0) sorted;

-- @check
SELECT sum(h) FROM (SELECT hash_numeric_extended(n, row_number() OVER (ORDER BY n)) AS h FROM t) sorted;

-- @proof
SELECT :'plan' ~ 'Sort' AS "its plan has a node Sort";
