-- @title   Truncating, shifting and taking apart timestamps
-- @reaches timestamp2tm timestamptz_trunc
-- @kind    cpu
-- @set     max_parallel_workers_per_gather=0

-- @setup
CREATE TABLE t AS
  SELECT timestamptz '2020-01-01 00:00+00' + g * interval '97 minutes' AS at
  FROM generate_series(1, :rows / 50) g;
VACUUM (FREEZE, ANALYZE);

-- @before
SET timezone = 'Europe/Paris';

-- @measure
SELECT count(date_trunc('day', at)), sum(extract(year FROM at)), max(at + interval '1 month'),
  max(age(at, timestamptz '2000-01-01')), max(at::date - 3), max(at AT TIME ZONE 'Asia/Tokyo')
FROM t;

-- @check
SELECT sum(hashtext((date_trunc('day', at), extract(year FROM at), at + interval '1 month',
  age(at, timestamptz '2000-01-01'), at::date - 3, at AT TIME ZONE 'Asia/Tokyo')::text))
FROM t;
