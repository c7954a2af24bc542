-- @title   Timestamps and intervals, to text and back, and by to_char
-- @reaches DecodeDateTime DCH_to_char
-- @kind    cpu
-- @set     max_parallel_workers_per_gather=0

-- @setup
CREATE TABLE t AS
  SELECT timestamptz '2020-01-01 00:00+00' + g * interval '97 minutes' AS at
  FROM generate_series(1, :rows / 100) g;
VACUUM (FREEZE, ANALYZE);

-- @before
SET timezone = 'Europe/Paris';

-- @measure
SELECT max(at::text::timestamptz), max((at - '2019-01-01')::text::interval),
  max(to_timestamp(to_char(at, 'YYYY Mon DD HH24:MI'), 'YYYY Mon DD HH24:MI')), max(to_char(1234.5, '9,999.00'))
FROM t;

-- @check
SELECT sum(hashtext((at, at::text::timestamptz - at, at - '2019-01-01', (at - '2019-01-01')::text::interval,
  to_char(at, 'YYYY Mon DD HH24:MI'), to_timestamp(to_char(at, 'YYYY Mon DD HH24:MI'), 'YYYY Mon DD HH24:MI'))::text))
FROM t;
