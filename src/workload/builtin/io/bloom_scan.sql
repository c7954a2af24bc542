-- @title   Bitmap scan of a bloom index
-- @reaches blgetbitmap

-- @setup
CREATE EXTENSION bloom;
CREATE TABLE t AS
  SELECT g AS id, g % 1000 AS a, g % 997 AS b
  FROM generate_series(1, :rows) g;
CREATE INDEX t_index ON t USING bloom (a, b);
VACUUM (FREEZE, ANALYZE) t;

-- @before
SET enable_seqscan = off;

-- @measure
SELECT count(*), sum(id) FROM t WHERE a = 7 AND b = 7;

-- @proof
SELECT :blocks >= pg_relation_size('t_index') / 8192 - 1 AS "it visits every page of the index";
