-- @title   Recovery of heap inserts, updates and deletes
-- @reaches heap_redo heap_xlog_insert heap_xlog_update heap_xlog_delete ApplyWalRecord
-- @kind    cpu

-- @setup
CREATE TABLE t (id int, n int) WITH (fillfactor = 50);

-- @replay
INSERT INTO t SELECT g, 0 FROM generate_series(1, :rows / 2) g;
UPDATE t SET n = 1 WHERE id % 2 = 0;
DELETE FROM t WHERE id % 3 = 0;

-- @check
SELECT count(*), sum(hashint4extended(id, n)) FROM t;

-- @proof
SELECT pg_is_in_recovery() AS "it is in recovery", count(*) > 0 AS "the rows have come" FROM t;
