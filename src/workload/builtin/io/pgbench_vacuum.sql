-- @title   VACUUM of an emptied pgbench_accounts; 100,000 rows are one scale unit
-- @reaches lazy_scan_heap lazy_vacuum_heap_rel btvacuumscan vac_tid_reaped

-- @setup
CREATE TABLE pgbench_accounts (aid int NOT NULL, bid int, abalance int, filler char(84));
INSERT INTO pgbench_accounts
  SELECT g, (g - 1) / 100000 + 1, 0, '' FROM generate_series(1, :rows) g;
ALTER TABLE pgbench_accounts ADD PRIMARY KEY (aid);
VACUUM (FREEZE, ANALYZE) pgbench_accounts;
DELETE FROM pgbench_accounts;

-- @measure
VACUUM (VERBOSE) pgbench_accounts;

-- @check
SELECT count(*), pg_relation_size('pgbench_accounts') FROM pgbench_accounts;
SET enable_seqscan = off;
SELECT count(abalance) FROM pgbench_accounts WHERE aid > 0;

-- @proof
SELECT :blocks >= :rows / 61 AS "it visits every page of the table",
       pg_relation_size('pgbench_accounts') = 0 AS "it empties the table";
