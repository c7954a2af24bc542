-- @title   verify_heapam() of a table
-- @reaches verify_heapam

-- @setup
CREATE EXTENSION amcheck;
CREATE TABLE t AS
  SELECT g AS id, repeat('x', 100) AS filler
  FROM generate_series(1, :rows) g;
VACUUM (FREEZE, ANALYZE) t;

-- @measure
SELECT count(*) FROM verify_heapam('t');

-- @proof
SELECT :blocks >= pg_relation_size('t') / 8192 AS "it visits every page of the table";
