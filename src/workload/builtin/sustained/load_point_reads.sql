-- @title    Reads of one row each, which all take the same few locks
-- @kind     cpu
-- @size     small
-- @duration 5s

-- @setup
CREATE TABLE settings (id int PRIMARY KEY, value text);
INSERT INTO settings SELECT g, md5(g::text) FROM generate_series(1, :rows / 10) g;
VACUUM (FREEZE, ANALYZE);

-- @pgbench
\set id random(1, :rows / 10)
SELECT value FROM settings WHERE id = :id;

-- @check
SELECT count(*), sum(hashtext(value)) FROM settings;

-- @proof
SELECT idx_scan > 0 AS "the index is searched" FROM pg_stat_user_tables;
