-- @title   GIN searches for a common key together with a rare one
-- @reaches gingetbitmap
-- @kind    cpu
-- @hunt    groups=50,1000000
\set groups 1000

-- @setup
CREATE TABLE t AS
  SELECT ARRAY[g % :groups, g % 7, -g % 100] AS v
  FROM generate_series(1, :rows / 10) g;
CREATE INDEX ON t USING gin (v);
VACUUM (FREEZE, ANALYZE);

-- @before
SET enable_seqscan = off;

-- @measure
SELECT sum((SELECT count(*) FROM t WHERE v @> ARRAY[g, g % 7])) FROM generate_series(1, 200) g;

-- @check
SELECT g, (SELECT sum(hash_array(v)) FROM t WHERE v @> ARRAY[g, g % 7]) FROM generate_series(1, 200) g;

-- @proof
SELECT :'plan' ~ 'Bitmap Index Scan' AS "its plan has a node Bitmap Index Scan";
