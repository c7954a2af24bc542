-- @title   An in-memory sort of strings
-- @reaches varstr_abbrev_convert
-- @kind    cpu
-- @set     max_parallel_workers_per_gather=0
-- @set     work_mem=256MB
-- @hunt    width=2,1000
-- @hunt    letter=é
-- @hunt    prefix=20
\set width 32
\set letter a
\set prefix 0

-- @setup
CREATE TABLE t AS
  SELECT repeat('p', :prefix) || rpad(hashint4(g)::text, :width, :'letter') AS s
  FROM generate_series(1, :rows * 4 / (:width + 32) / 2) g;
VACUUM (FREEZE, ANALYZE);

-- @measure
SELECT count(*) FROM (SELECT * FROM t ORDER BY s OFFSET 0) sorted;

-- @check
SELECT sum(h) FROM (SELECT hashtextextended(s, row_number() OVER (ORDER BY s)) AS h FROM t) sorted;

-- @proof
SELECT :'plan' ~ 'Sort' AS "its plan has a node Sort";
