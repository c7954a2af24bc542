-- @title   Integers, floats and numerics, to text and back
-- @reaches pg_strtoint64_safe float8out_internal numeric_in
-- @kind    cpu
-- @set     max_parallel_workers_per_gather=0
-- @hunt    digits=1,9
\set digits 5

-- @setup
CREATE TABLE t AS
  SELECT hashint4(g) % (10 ^ :digits)::int AS i, g / 7.0::float8 AS f, round(g / 7.0, :digits) AS n
  FROM generate_series(1, :rows / 30) g;
VACUUM (FREEZE, ANALYZE);

-- @measure
SELECT sum(i::text::int), sum(i::bigint::text::bigint), count(f::text::float8), sum(n::text::numeric) FROM t;

-- @check
SELECT sum(hashtext((i, i::bigint, f, n)::text)), sum(hashint4(i::text::int)), sum(hashint8(i::bigint::text::bigint)),
  sum(hashfloat8(f::text::float8)), sum(hash_numeric(n::text::numeric))
FROM t;
