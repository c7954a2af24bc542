-- @title   pg_prewarm() of a table
-- @reaches pg_prewarm

-- @setup
CREATE EXTENSION pg_prewarm;
CREATE TABLE t AS
  SELECT g AS id, repeat('x', 100) AS filler
  FROM generate_series(1, :rows) g;
VACUUM (FREEZE, ANALYZE) t;

-- @measure
SELECT pg_prewarm('t');

-- @check
SELECT count(*), sum(hashint4(id)) FROM t;

-- @proof
SELECT :blocks >= pg_relation_size('t') / 8192 AS "it visits every page of the table";
