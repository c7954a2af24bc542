-- @title   GIN index build, which ends by WAL-logging every page
-- @reaches log_newpage_range
-- @set     max_parallel_maintenance_workers=0

-- @setup
CREATE TABLE t AS
  SELECT g AS id, ARRAY[g, g % 1000] AS tags
  FROM generate_series(1, :rows) g;
VACUUM (FREEZE, ANALYZE) t;

-- @measure
CREATE INDEX t_index ON t USING gin (tags);

-- @check
SET enable_seqscan = off;
SELECT count(*), sum(hash_array_extended(tags, id)) FROM t WHERE tags @> '{}';
SELECT sum((SELECT sum(hashint4extended(id, k)) FROM t WHERE tags @> ARRAY[k])) FROM generate_series(7, :rows, 397) k;

-- @proof
SELECT :blocks >= pg_relation_size('t') / 8192 AS "it visits every page of the table";
