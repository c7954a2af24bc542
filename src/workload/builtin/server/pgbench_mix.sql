-- @title   Nine reads to one write, at a fixed rate, beside a looping scan
-- @kind    cpu
-- @set     synchronous_commit=off

-- @setup
CREATE TABLE t AS SELECT g AS id, 0 AS n FROM generate_series(1, :rows) g;
ALTER TABLE t ADD PRIMARY KEY (id);
VACUUM (FREEZE, ANALYZE);

-- @background loop
SELECT sum(n) FROM t WHERE id < 1000;

-- @pgbench weight=9 rate=1000 time=2
\set id random(1, :rows)
SELECT n FROM t WHERE id = :id;

-- @pgbench weight=1
\set id random(1, :rows)
UPDATE t SET n = n + 1 WHERE id = :id;

-- @check
-- How many transactions fit in the time varies, and so does n.
SET enable_seqscan = off;
SELECT count(n), sum(hashint4(id)), min(n) >= 0 FROM t WHERE id > 0;

-- @proof
SELECT sum(n) > 0 AS "some transactions write" FROM t;
