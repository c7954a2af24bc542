-- @title   VACUUM of a GiST index, a tenth of the rows deleted
-- @reaches gistvacuumscan

-- @setup
CREATE TABLE t AS
  SELECT g AS id, point(g % 1000, g / 1000) AS key
  FROM generate_series(1, :rows) g;
CREATE INDEX t_index ON t USING gist (key);
VACUUM (FREEZE, ANALYZE) t;
DELETE FROM t WHERE id % 10 = 0;
-- A first read sets hint bits, which would otherwise be written while timed.
SELECT count(*) FROM t;

-- @measure
VACUUM (VERBOSE, INDEX_CLEANUP ON) t;

-- @check
SELECT reltuples FROM pg_class WHERE relname = 't_index';
SET enable_seqscan = off;
SET enable_indexscan = off;
SELECT count(*), sum(hashfloat8extended(key[0] + key[1] * 1000, id)) FROM t WHERE key <@ box '(0,0),(1e9,1e9)';
SELECT count(*), sum(hashint4(id)) FROM t WHERE key <@ box '(0,0),(50,50)';

-- @proof
SELECT :blocks >= (pg_relation_size('t') / 8192 + pg_relation_size('t_index') / 8192) / 2
         OR :rows < 10 AS "it goes through the table and the index",
       n_dead_tup = 0 AND vacuum_count = 2 AS "it removes the deleted rows"
FROM pg_stat_user_tables WHERE relname = 't';
