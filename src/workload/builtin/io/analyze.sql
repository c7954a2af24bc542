-- @title   ANALYZE, sampling 3,000 rows
-- @reaches acquire_sample_rows

-- @setup
CREATE TABLE t AS
  SELECT g AS id, repeat('x', 100) AS filler
  FROM generate_series(1, :rows) g;
VACUUM (FREEZE, ANALYZE) t;

-- @before
SET default_statistics_target = 10;

-- @measure
ANALYZE t;

-- @check
-- The sample is random, so these are what every fair one gives.
SELECT attname, null_frac, avg_width, n_distinct, round(correlation::numeric, 2), most_common_vals, most_common_freqs,
  abs((histogram_bounds::text::int[])[6] - :rows / 2) <= :rows / 10
FROM pg_stats WHERE tablename = 't';

-- @proof
SELECT :blocks >= least(pg_relation_size('t') / 8192, 3000) AS "it visits every page of its sample";
