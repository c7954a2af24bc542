-- @title   Updates of one row over and over, with pruning
-- @reaches heap_page_prune_opt heap_hot_search_buffer
-- @kind    cpu
-- @set     synchronous_commit=off
-- @repeat  2000

-- @setup
CREATE TABLE t (id int PRIMARY KEY, n int) WITH (fillfactor = 50);
INSERT INTO t SELECT g, 0 FROM generate_series(1, 1000) g;
VACUUM (FREEZE, ANALYZE);

-- @measure
UPDATE t SET n = n + 1 WHERE id = 500;

-- @check
SELECT sum(hashtext(t::text)) FROM t;
SET enable_seqscan = off;
SELECT sum(hashtext(t::text)) FROM t WHERE id > 0;

-- @proof
SELECT :wal > 0 AS "it writes";
