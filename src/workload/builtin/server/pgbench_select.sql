-- @title   pgbench's select-only script
-- @reaches _bt_search
-- @kind    cpu
-- @set     shared_buffers=2GB

-- @setup
CREATE TABLE pgbench_accounts (aid int NOT NULL, bid int, abalance int, filler char(84));
INSERT INTO pgbench_accounts
  SELECT g, (g - 1) / 100000 + 1, 0, '' FROM generate_series(1, :rows) g;
ALTER TABLE pgbench_accounts ADD PRIMARY KEY (aid);
CREATE TABLE pgbench_branches (bid int PRIMARY KEY, bbalance int, filler char(88));
INSERT INTO pgbench_branches SELECT DISTINCT bid, 0 FROM pgbench_accounts;
CREATE TABLE pgbench_tellers (tid int PRIMARY KEY, bid int, tbalance int, filler char(84));
INSERT INTO pgbench_tellers
  SELECT (bid - 1) * 10 + g, bid, 0 FROM pgbench_branches, generate_series(1, 10) g;
CREATE TABLE pgbench_history (tid int, bid int, aid int, delta int, mtime timestamp, filler char(22));
VACUUM (FREEZE, ANALYZE);

-- @pgbench builtin=select-only transactions=10000

-- @check
SELECT sum(hashtextextended((SELECT a::text FROM pgbench_accounts a WHERE aid = g), g))
FROM generate_series(1, :rows, 1 + :rows / 5000) g;

-- @proof
SELECT idx_scan >= 10000 AS "each transaction searches the index"
FROM pg_stat_user_indexes WHERE indexrelname = 'pgbench_accounts_pkey';
