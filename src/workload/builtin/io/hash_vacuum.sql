-- @title   VACUUM of a hash index, a tenth of the rows deleted
-- @reaches hashbulkdelete

-- @setup
CREATE TABLE t AS
  SELECT g AS id, g AS key
  FROM generate_series(1, :rows) g;
CREATE INDEX t_index ON t USING hash (key);
VACUUM (FREEZE, ANALYZE) t;
DELETE FROM t WHERE id % 10 = 0;
-- A first read sets hint bits, which would otherwise be written while timed.
SELECT count(*) FROM t;

-- @measure
VACUUM (VERBOSE, INDEX_CLEANUP ON) t;

-- @check
SELECT reltuples FROM pg_class WHERE relname = 't_index';
SELECT count(*), sum(hashint4extended(id, key)) FROM t;
SET enable_seqscan = off;
SELECT sum((SELECT sum(hashint4(id)) FROM t WHERE key = k)) FROM generate_series(1, :rows, 97) k;

-- @proof
SELECT :blocks >= (pg_relation_size('t') / 8192 + pg_relation_size('t_index') / 8192) / 2
         OR :rows < 10 AS "it goes through the table and the index",
       n_dead_tup = 0 AND vacuum_count = 2 AS "it removes the deleted rows"
FROM pg_stat_user_tables WHERE relname = 't';
