-- @title   A sequential scan that LIMIT ends after a few pages
-- @reaches heap_beginscan
-- @set     max_parallel_workers_per_gather=0

-- @setup
CREATE TABLE t AS
  SELECT g AS id, repeat('x', 100) AS filler
  FROM generate_series(1, :rows) g;
VACUUM (FREEZE, ANALYZE) t;

-- @measure
SELECT id FROM t LIMIT 500;

-- @proof
SELECT :blocks BETWEEN least(:rows, 500) / 60 AND 1000 AS "it stops after a few pages";
