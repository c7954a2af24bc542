-- @title   INSERT that routes each row to a partition
-- @reaches ExecFindPartition
-- @kind    cpu
-- @hunt    partitions=2,500
-- @hunt    run=1000
\set partitions 32
\set run 1

-- @setup
CREATE TABLE t (id int, n int) PARTITION BY RANGE (id);
SELECT format('CREATE TABLE t%s PARTITION OF t FOR VALUES FROM (%s) TO (%s)', p, p * 100, p * 100 + 100)
FROM generate_series(0, :partitions - 1) p \gexec
VACUUM (FREEZE, ANALYZE);

-- @measure
INSERT INTO t SELECT g / :run * 37 % (:partitions * 100), g FROM generate_series(1, :rows / 5) g;

-- @check
SELECT tableoid::regclass, count(*), sum(hashint4extended(id, n)) FROM t GROUP BY 1;

-- @proof
SELECT :wal > 0 AS "it writes";
