-- @title   Taking and releasing many table locks and advisory locks
-- @reaches LockAcquireExtended LockReleaseAll
-- @kind    cpu
-- @repeat  500
-- @hunt    partitions=2,1000
\set partitions 200

-- @setup
CREATE TABLE t (id int, n int) PARTITION BY RANGE (id);
SELECT format('CREATE TABLE t%s PARTITION OF t FOR VALUES FROM (%s) TO (%s)', p, p * 100, p * 100 + 100)
FROM generate_series(0, :partitions - 1) p \gexec
VACUUM (FREEZE, ANALYZE);

-- @measure
BEGIN;
LOCK t IN ACCESS SHARE MODE;
SELECT count(pg_advisory_xact_lock(g)) FROM generate_series(1, :partitions) g;
COMMIT;

-- @check
BEGIN;
LOCK t IN ACCESS SHARE MODE;
SELECT count(pg_advisory_xact_lock(g)) FROM generate_series(1, :partitions) g;
SELECT relation::regclass, objid, mode, granted FROM pg_locks WHERE locktype = 'advisory' OR relation::regclass::text ~ '^t\d*$';
COMMIT;
SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' OR relation::regclass::text ~ '^t\d*$';
