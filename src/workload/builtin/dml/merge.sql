-- @title   MERGE that updates, deletes and inserts
-- @reaches ExecMergeMatched
-- @kind    cpu

-- @setup
CREATE TABLE t AS
  SELECT g AS id, 0 AS n
  FROM generate_series(1, :rows / 30) g;
ALTER TABLE t ADD PRIMARY KEY (id);
VACUUM (FREEZE, ANALYZE);

-- @measure
MERGE INTO t USING generate_series(1, :rows / 20) g ON t.id = g
WHEN MATCHED AND g % 4 = 0 THEN DELETE
WHEN MATCHED THEN UPDATE SET n = n + 1
WHEN NOT MATCHED THEN INSERT VALUES (g, 0);

-- @check
SELECT count(*), sum(hashint4extended(id, n)) FROM t;
SET enable_seqscan = off;
SELECT sum(hashint4extended(id, n)) FROM t WHERE id > 0;

-- @proof
SELECT :wal > 0 AS "it writes";
