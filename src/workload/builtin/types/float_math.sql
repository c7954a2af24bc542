-- @title   Arithmetic and functions of floats and integers
-- @reaches dsqrt int84mul
-- @kind    cpu
-- @set     max_parallel_workers_per_gather=0

-- @setup
CREATE TABLE t AS
  SELECT g AS i, g / 7.0::float8 AS f
  FROM generate_series(1, :rows / 10) g;
VACUUM (FREEZE, ANALYZE);

-- @measure
SELECT sum(sqrt(f) * sin(f) + ln(f) / 3 - floor(f))::bigint, sum(i::bigint * i / 3 + i % 7 - (i >> 2)) FROM t;

-- @check
-- As real, since a patch may rightly change a double's last bit.
SELECT sum(hashfloat4extended(sqrt(f)::real, i)), sum(hashfloat4extended(sin(f)::real, i)),
  sum(hashfloat4extended((ln(f) / 3)::real, i)), sum(hashfloat8extended(floor(f), i))
FROM t;
