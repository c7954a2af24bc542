-- @title   Hashing and comparing strings in a GROUP BY
-- @reaches hashtext texteq
-- @kind    cpu
-- @set     max_parallel_workers_per_gather=0
-- @set     work_mem=256MB
-- @hunt    width=7,1000
-- @hunt    groups=2,1000000
\set width 32
\set groups 1000

-- @setup
CREATE TABLE t AS
  SELECT lpad((g % :groups)::text, :width, 'x') AS s
  FROM generate_series(1, :rows * 4 / (:width + 32) * 2) g;
VACUUM (FREEZE, ANALYZE);

-- @before
SET enable_sort = off;

-- @measure
SELECT count(*) FROM (SELECT FROM t GROUP BY s) groups;

-- @check
SELECT sum(hashtextextended(s, n)) FROM (SELECT s, count(*) AS n FROM t GROUP BY s) groups;

-- @proof
SELECT :'plan' ~ 'HashAggregate' AS "its plan has a node HashAggregate";
