-- @title    Updates that change one indexed column of four
-- @kind     cpu
-- @size     small
-- @duration 5s
-- @set      synchronous_commit=off

-- @setup
CREATE TABLE orders (id int PRIMARY KEY, code text UNIQUE, customer int, revision int);
INSERT INTO orders SELECT g, md5(g::text), g / 10, 0 FROM generate_series(1, :rows / 5) g;
CREATE INDEX ON orders (customer, id) INCLUDE (code);
CREATE INDEX ON orders (revision);
VACUUM (FREEZE, ANALYZE);

-- @pgbench protocol=prepared
\set id random(1, :rows / 5)
UPDATE orders SET revision = revision + 1 WHERE id BETWEEN :id AND :id + 2;

-- @check
SELECT count(*), sum(hashtext(code) * revision::int8) FROM orders;

-- @proof
SELECT n_tup_upd > 0 AND n_tup_hot_upd = 0 AS "no update is HOT" FROM pg_stat_user_tables;
