-- @title    Skewed reads and updates of a table four times the size of shared buffers
-- @kind     cpu
-- @size     small
-- @duration 5s
-- @set      synchronous_commit=off
-- @set      shared_buffers=8MB

-- @setup
CREATE TABLE items (id int PRIMARY KEY, stock int, details text) WITH (fillfactor = 90);
INSERT INTO items SELECT g, 0, repeat('i', 250) FROM generate_series(1, :rows) g;
VACUUM (FREEZE, ANALYZE);

-- @pgbench protocol=prepared
\if random(1, 10) > 1
\set popular random(1, :rows / 6)
\set any random(1, :rows)
SELECT stock FROM items WHERE id IN (:popular, :any);
\else
\set id random_exponential(1, :rows, 10)
UPDATE items SET stock = stock + 1 WHERE id = :id;
\endif

-- @check
SELECT count(*), sum(hashint4(id) * stock::int8) FROM items;

-- @proof
SELECT sum(stock) > 0 AS "some transactions write" FROM items;
