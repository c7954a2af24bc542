-- @title   LIKE and ILIKE
-- @reaches textlike texticlike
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
SELECT count(*) FILTER (WHERE s LIKE '%7_7%'), count(*) FILTER (WHERE s ILIKE '-1%A') FROM t;

-- @check
SELECT sum(hashtext(s)) FILTER (WHERE s LIKE '%7_7%'), sum(hashtext(s)) FILTER (WHERE s ILIKE '-1%A') FROM t;
