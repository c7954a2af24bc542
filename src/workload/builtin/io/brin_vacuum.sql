-- @title   VACUUM of a table with a large BRIN index, and nothing to remove
-- @reaches brin_vacuum_scan

-- @setup
CREATE TABLE t AS
  SELECT g AS id, repeat('x', 100) AS filler
  FROM generate_series(1, :rows) g;
-- A Bloom filter for each page makes the index large enough to matter.
CREATE INDEX t_index ON t
  USING brin (id int4_bloom_ops (n_distinct_per_range = 500)) WITH (pages_per_range = 1);
VACUUM (FREEZE, ANALYZE) t;

-- @measure
VACUUM (VERBOSE, INDEX_CLEANUP ON) t;

-- @check
SET enable_seqscan = off;
SELECT k, (SELECT sum(hashtextextended(filler, id)) FROM t WHERE id = k) FROM unnest(ARRAY[7, :rows / 2, :rows]) k;

-- @proof
SELECT :blocks >= pg_relation_size('t_index') / 8192 AS "it visits every page of the index";
