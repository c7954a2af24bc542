-- @title   Counting and slicing the characters of strings
-- @reaches text_length text_substring
-- @kind    cpu
-- @set     max_parallel_workers_per_gather=0
-- @hunt    width=2,1000
-- @hunt    letter=é
\set width 32
\set letter a

-- @setup
CREATE TABLE t AS
  SELECT rpad(hashint4(g)::text, :width, :'letter') AS s
  FROM generate_series(1, :rows * 4 / (:width + 32)) g;
VACUUM (FREEZE, ANALYZE);

-- @measure
SELECT sum(length(s)), count(substr(s, 2, 5)), count(left(s, -1)), count(right(s, 3)) FROM t;

-- @check
SELECT sum(hashtext((length(s), substr(s, 2, 5), left(s, -1), right(s, 3))::text)) FROM t;
