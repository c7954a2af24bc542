-- @title   Sorting, intersecting and querying integer arrays
-- @reaches inner_int_inter boolop
-- @kind    cpu
-- @set     max_parallel_workers_per_gather=0
-- @hunt    elements=1,400
\set elements 10

-- @setup
CREATE EXTENSION intarray;
CREATE TABLE t AS
  SELECT ARRAY(SELECT hashint4(g * n) % 100 FROM generate_series(1, :elements) n) AS a
  FROM generate_series(1, :rows / 2 / (:elements + 10)) g;
VACUUM (FREEZE, ANALYZE);

-- @measure
SELECT count(uniq(sort(a))), count(a & '{1,5,9}'), count(*) FILTER (WHERE a @@ '1 & (2 | !3)') FROM t;

-- @check
SELECT sum(hashtext((sort(a), uniq(sort(a)), a & '{1,5,9}', a @@ '1 & (2 | !3)')::text)) FROM t;
