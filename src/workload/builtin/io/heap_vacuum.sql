-- @title   Both heap passes of VACUUM, one row in 500 deleted
-- @reaches lazy_scan_heap lazy_vacuum_heap_rel

-- @setup
CREATE TABLE t AS
  SELECT g AS id, repeat('x', 100) AS filler
  FROM generate_series(1, :rows) g;
-- Without an index, there is no second pass.
CREATE INDEX t_index ON t USING brin (id);
VACUUM (FREEZE, ANALYZE) t;
DELETE FROM t WHERE id % 500 = 0;
-- A first read sets hint bits, which would otherwise be written while timed.
SELECT count(*) FROM t;

-- @measure
VACUUM (VERBOSE, INDEX_CLEANUP ON) t;

-- @check
SELECT count(*), sum(hashtextextended(filler, id)) FROM t;
SET enable_seqscan = off;
SELECT sum(hashint4(id)) FROM t WHERE id BETWEEN :rows / 2 AND :rows / 2 + 1000;

-- @proof
SELECT :blocks >= 2 * (:rows / 500) AS "it visits each page with a deleted row twice",
       n_dead_tup = 0 AS "it removes the deleted rows"
FROM pg_stat_user_tables WHERE relname = 't';
