-- @title   Adding, multiplying, dividing, rounding and summing numerics
-- @reaches mul_var div_var do_numeric_accum
-- @kind    cpu
-- @set     max_parallel_workers_per_gather=0
-- @hunt    digits=2,300
\set digits 10

-- @setup
CREATE TABLE t AS
  SELECT (rpad(g::text, :digits, '73') || '.25')::numeric AS a, (rpad((g % 97 + 1)::text, :digits, '19') || '.5')::numeric AS b
  FROM generate_series(1, :rows / (:digits + 20)) g;
VACUUM (FREEZE, ANALYZE);

-- @measure
SELECT sum(a + b), sum(a * b), avg(a / b), max(round(a - b, 1)), sum(a % b) FROM t;

-- @check
SELECT sum(hashtext((a + b, a * b, a / b, round(a - b, 1), a % b)::text)) FROM t;
