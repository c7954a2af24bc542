-- @title   A sort that merges runs from disk
-- @reaches mergeruns
-- @kind    cpu
-- @set     max_parallel_workers_per_gather=0
-- @set     work_mem=128kB
-- @hunt    disorder=0,1
\set disorder 100

-- @setup
-- :disorder is the percentage of rows that are out of place.
CREATE TABLE t AS
  SELECT CASE WHEN random() * 100 < :disorder THEN (random() * :rows)::int ELSE g END AS n, g AS id
  FROM generate_series(1, :rows / 10) g;
VACUUM (FREEZE, ANALYZE);

-- @measure
SELECT count(*) FROM (SELECT * FROM t ORDER BY n OFFSET 0) sorted;

-- @check
SELECT sum(hashint4extended(n, place)), sum(hashint4extended(n, id))
FROM (SELECT *, row_number() OVER (ORDER BY n) AS place FROM t) sorted;

-- @proof
SELECT :temp > 0 OR :rows < 100000 AS "it spills to disk";
