-- @title   VACUUM of a bloom index, a tenth of the rows deleted
-- @reaches blbulkdelete blvacuumcleanup

-- @setup
CREATE EXTENSION bloom;
CREATE TABLE t AS
  SELECT g AS id, g % 1000 AS a, g % 997 AS b
  FROM generate_series(1, :rows) g;
CREATE INDEX t_index ON t USING bloom (a, b);
VACUUM (FREEZE, ANALYZE) t;
DELETE FROM t WHERE id % 10 = 0;
-- A first read sets hint bits, which would otherwise be written while timed.
SELECT count(*) FROM t;

-- @measure
VACUUM (VERBOSE, INDEX_CLEANUP ON) t;

-- @check
SELECT reltuples FROM pg_class WHERE relname = 't_index';
SELECT count(*), sum(hashint4extended(id, a * 1000 + b)) FROM t;
SET enable_seqscan = off;
SELECT k, (SELECT sum(hashint4(id)) FROM t WHERE b = k) FROM generate_series(7, 996, 200) k;

-- @proof
SELECT :blocks >= (pg_relation_size('t') / 8192 + pg_relation_size('t_index') / 8192) / 2
         OR :rows < 10 AS "it goes through the table and the index",
       n_dead_tup = 0 AND vacuum_count = 2 AS "it removes the deleted rows"
FROM pg_stat_user_tables WHERE relname = 't';
