-- @title    Updates and reads beside a snapshot that is never given up
-- @kind     cpu
-- @size     small
-- @duration 5s
-- @set      synchronous_commit=off

-- @setup
CREATE TABLE accounts (id int PRIMARY KEY, balance int);
INSERT INTO accounts SELECT g, 0 FROM generate_series(1, :rows) g;
VACUUM (FREEZE, ANALYZE);

-- @background
BEGIN ISOLATION LEVEL REPEATABLE READ;
SELECT count(*) FROM accounts;

-- @pgbench protocol=prepared
\set id random(1, :rows)
UPDATE accounts SET balance = balance + 1 WHERE id = :id;
SELECT balance FROM accounts WHERE id = :id;

-- @check
SELECT count(*), sum(hashint4(id) * balance::int8) FROM accounts;

-- @proof
SELECT count(backend_xmin) > 0 AS "another session holds a snapshot"
FROM pg_stat_activity WHERE state = 'idle in transaction';
