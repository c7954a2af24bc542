-- @title   Append and Merge Append over partitions
-- @reaches ExecAppend ExecMergeAppend
-- @kind    cpu
-- @set     max_parallel_workers_per_gather=0
-- @hunt    partitions=2,200
\set partitions 16

-- @setup
CREATE TABLE t (id int, n int) PARTITION BY HASH (id);
SELECT format('CREATE TABLE t%s PARTITION OF t FOR VALUES WITH (MODULUS %s, REMAINDER %s)', p, :partitions, p)
FROM generate_series(0, :partitions - 1) p \gexec
INSERT INTO t SELECT g, hashint4(g) FROM generate_series(1, :rows / 10) g;
CREATE INDEX ON t (n);
VACUUM (FREEZE, ANALYZE);

-- @before
SET enable_sort = off;

-- @measure
SELECT sum(id) FROM t;
SELECT count(*) FROM (SELECT n FROM t ORDER BY n OFFSET 0) sorted;

-- @check
SELECT sum(hashint4extended(id, n)) FROM t;
SELECT sum(h) FROM (SELECT hashint4extended(n, row_number() OVER (ORDER BY n)) AS h FROM t) sorted;

-- @proof
SELECT :'plan' ~ 'Merge Append' AS "its plan has a node Merge Append";
