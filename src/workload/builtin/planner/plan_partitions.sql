-- @title   Planning and starting a query that keeps every partition
-- @reaches expand_partitioned_rtentry add_child_rel_equivalences
-- @kind    cpu
-- @hunt    partitions=2,1000
\set partitions 100

-- @setup
CREATE TABLE t (id int, n int) PARTITION BY RANGE (id);
SELECT format('CREATE TABLE t%s PARTITION OF t FOR VALUES FROM (%s) TO (%s)', p, p * 100, p * 100 + 100)
FROM generate_series(0, :partitions - 1) p \gexec
CREATE INDEX ON t (n);
VACUUM (FREEZE, ANALYZE);

-- @measure
SELECT * FROM t WHERE n > 5 ORDER BY n LIMIT 1;

-- @check
BEGIN;
INSERT INTO t SELECT g * 50, hashint4(g) FROM generate_series(0, :partitions * 2 - 1) g;
SELECT * FROM t WHERE n > 5 ORDER BY n LIMIT 1;
SELECT *, row_number() OVER (ORDER BY n) FROM t WHERE n > 5;
ROLLBACK;

-- @proof
SELECT :'plan' ~ 'Append' AS "its plan has a node Append";
