-- @title   pgbench's TPC-B-like script
-- @reaches heap_update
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

-- @pgbench builtin=tpcb-like transactions=1000

-- @check
SELECT count(*), sum(hashtext((tid, bid, aid, delta)::text)) FROM pgbench_history;
SET enable_seqscan = off;
SELECT count(*), sum(hashint4extended(aid, abalance)) FROM pgbench_accounts WHERE aid > 0;
SELECT * FROM pgbench_tellers WHERE tid > 0;
SELECT * FROM pgbench_branches WHERE bid > 0;

-- @proof
SELECT count(*) >= 1000 AS "each transaction commits" FROM pgbench_history;
