-- @title   Bitmap heap scan of one row in 500
-- @reaches heap_beginscan bitmapheap_stream_read_next
-- @set     max_parallel_workers_per_gather=0

-- @setup
CREATE TABLE t AS
  SELECT g AS id, g % 500 AS key, repeat('x', 100) AS filler
  FROM generate_series(1, :rows) g;
CREATE INDEX t_index ON t (key);
VACUUM (FREEZE, ANALYZE) t;

-- @before
SET enable_seqscan = off;
SET enable_indexscan = off;

-- @measure
SELECT count(*), sum(id) FROM t WHERE key = 7;

-- @proof
SELECT idx_scan > 0 AS "it uses the index",
       :blocks >= :rows / 500 AS "it visits a page for each row"
FROM pg_stat_user_indexes WHERE indexrelname = 't_index';
