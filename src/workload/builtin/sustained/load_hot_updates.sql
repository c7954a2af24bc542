-- @title    Updates that change no indexed column
-- @kind     cpu
-- @size     small
-- @duration 5s
-- @set      synchronous_commit=off

-- @setup
CREATE TABLE counters (id int PRIMARY KEY, hits int, note text) WITH (fillfactor = 90);
INSERT INTO counters SELECT g, 0, repeat('c', 100) FROM generate_series(1, :rows / 5) g;
VACUUM (FREEZE, ANALYZE);

-- @pgbench protocol=prepared
\set id random(1, :rows / 5)
UPDATE counters SET hits = hits + 1 WHERE id = :id;

-- @check
SELECT count(*), sum(hashint4(id) * hits::int8) FROM counters;

-- @proof
SELECT n_tup_hot_upd > n_tup_upd / 2 AS "most updates are HOT" FROM pg_stat_user_tables;
