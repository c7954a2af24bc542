-- @title   Connecting, looking up one row with cold caches, and leaving
-- @reaches InitPostgres BackendInitialize RelationCacheInitializePhase3
-- @kind    cpu

-- @setup
CREATE TABLE t (id int PRIMARY KEY, s text);
INSERT INTO t SELECT g, md5(g::text) FROM generate_series(1, :rows / 100) g;
VACUUM (FREEZE, ANALYZE);

-- @pgbench reconnect transactions=150
\set id random(1, :rows / 100)
SELECT s FROM t WHERE id = :id;

-- @check
SELECT sum(hashtextextended((SELECT s FROM t WHERE id = g), g)) FROM generate_series(1, :rows / 100) g;
