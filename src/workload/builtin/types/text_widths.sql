-- @title   Reversing and counting strings of five widths
-- @reaches text_reverse
-- @kind    cpu
-- @set     max_parallel_workers_per_gather=0
-- @vary    width=2,8,32,128,512

-- @setup
CREATE TABLE t AS
  SELECT rpad(hashint4(g)::text, :width, 'a') AS s
  FROM generate_series(1, :rows * 4 / (:width + 32)) g;
VACUUM (FREEZE, ANALYZE);

-- @measure reverse
SELECT count(reverse(s)) FROM t;

-- @measure length
SELECT sum(length(s)) FROM t;

-- @check
SELECT sum(hashtextextended(reverse(s), length(s))) FROM t;
