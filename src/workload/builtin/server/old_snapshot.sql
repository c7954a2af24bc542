-- @title   Index lookups among row versions that an old snapshot keeps
-- @reaches HeapTupleIsSurelyDead
-- @kind    cpu

-- @setup
CREATE TABLE t AS SELECT g AS id, 0 AS n FROM generate_series(1, :rows / 200) g;
ALTER TABLE t ADD PRIMARY KEY (id);
VACUUM (FREEZE, ANALYZE);

-- @background
BEGIN ISOLATION LEVEL REPEATABLE READ;
SELECT count(*) FROM t;

-- @before
DO $$ BEGIN FOR i IN 1..20 LOOP UPDATE t SET n = i; END LOOP; END $$;
SELECT count(*) FROM t;
SET enable_seqscan = off;
SET enable_bitmapscan = off;

-- @measure
SELECT sum(n) FROM t WHERE id > 0;

-- @check
SELECT count(*), sum(hashint4extended(id, n)) FROM t WHERE id > 0;

-- @proof
SELECT count(*) > 0 AS "a snapshot is held" FROM pg_stat_activity
WHERE backend_xmin IS NOT NULL AND state = 'idle in transaction';
