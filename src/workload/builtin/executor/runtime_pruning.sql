-- @title   Partitions pruned anew for each row of a nested loop
-- @reaches ExecFindMatchingSubPlans
-- @kind    cpu
-- @hunt    partitions=2,300
\set partitions 32

-- @setup
CREATE TABLE t (id int, n int) PARTITION BY RANGE (id);
SELECT format('CREATE TABLE t%s PARTITION OF t FOR VALUES FROM (%s) TO (%s)', p, p * 100, p * 100 + 100)
FROM generate_series(0, :partitions - 1) p \gexec
INSERT INTO t SELECT g, g FROM generate_series(0, :partitions * 100 - 1) g;
CREATE INDEX ON t (id);
VACUUM (FREEZE, ANALYZE);

-- @measure
SELECT sum((SELECT n FROM t WHERE id = g % (:partitions * 100))) FROM generate_series(1, :rows / 100) g;

-- @check
SELECT sum(hashint4extended(g, (SELECT n FROM t WHERE id = g % (:partitions * 100)))) FROM generate_series(1, :rows / 100) g;

-- @proof
SELECT :'plan' ~ 'Append' AS "its plan has a node Append";
