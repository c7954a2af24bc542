-- @title   Planning a query that keeps one partition of many
-- @reaches prune_append_rel_partitions
-- @kind    cpu
-- @hunt    partitions=2,1000
\set partitions 100

-- @setup
CREATE TABLE t (id int, n int) PARTITION BY RANGE (id);
SELECT format('CREATE TABLE t%s PARTITION OF t FOR VALUES FROM (%s) TO (%s)', p, p * 100, p * 100 + 100)
FROM generate_series(0, :partitions - 1) p \gexec
CREATE INDEX ON t (id);
VACUUM (FREEZE, ANALYZE);

-- @measure
SELECT * FROM t WHERE id = 150;

-- @check
BEGIN;
INSERT INTO t SELECT g, -g FROM generate_series(0, 199) g;
SELECT * FROM t WHERE id = 150;
SELECT * FROM t WHERE id BETWEEN 99 AND 100;
ROLLBACK;

-- @proof
SELECT :'plan' !~ 'Append' AS "one partition is left";
