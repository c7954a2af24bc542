-- @title   ORDER BY with a LIMIT, by a bounded heap
-- @reaches make_bounded_heap
-- @kind    cpu
-- @set     max_parallel_workers_per_gather=0
-- @hunt    disorder=0,1
-- @hunt    kept=1,1000
\set disorder 100
\set kept 100

-- @setup
-- :disorder is the percentage of rows that are out of place.
CREATE TABLE t AS
  SELECT CASE WHEN random() * 100 < :disorder THEN (random() * :rows)::int ELSE g END AS n, g AS id
  FROM generate_series(1, :rows / 5) g;
VACUUM (FREEZE, ANALYZE);

-- @measure
SELECT sum(n) FROM (SELECT * FROM t ORDER BY n DESC LIMIT :kept) top;

-- @check
-- Any of the rows that tie for the last place may be kept.
SELECT sum(hashint4extended(n, place)), sum(hashint4extended(n, id)) FILTER (WHERE n > last)
FROM (SELECT *, row_number() OVER () AS place, min(n) OVER () AS last
      FROM (SELECT * FROM t ORDER BY n DESC LIMIT :kept) top) numbered;

-- @proof
SELECT :'plan' ~ 'Limit > Sort' AS "it sorts under a limit";
