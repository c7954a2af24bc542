-- @title   Planning a join and an aggregate partition by partition
-- @reaches try_partitionwise_join
-- @kind    cpu
-- @set     max_parallel_workers_per_gather=0
-- @hunt    partitions=2,300
\set partitions 32

-- @setup
CREATE TABLE t (id int, n int) PARTITION BY RANGE (id);
SELECT format('CREATE TABLE t%s PARTITION OF t FOR VALUES FROM (%s) TO (%s)', p, p * 100, p * 100 + 100)
FROM generate_series(0, :partitions - 1) p \gexec
VACUUM (FREEZE, ANALYZE);

-- @before
SET enable_partitionwise_join = on;
SET enable_partitionwise_aggregate = on;

-- @measure
SELECT a.id, count(*) FROM t a JOIN t b ON a.id = b.id GROUP BY a.id;

-- @check
BEGIN;
INSERT INTO t SELECT g / 2 * 50, g FROM generate_series(0, :partitions * 4 - 1) g;
SELECT a.id, count(*), sum(a.n * b.n) FROM t a JOIN t b ON a.id = b.id GROUP BY a.id;
ROLLBACK;
