-- @title    Updates under a hash, a GIN, a GiST, an SP-GiST and a BRIN index
-- @kind     cpu
-- @size     small
-- @duration 5s
-- @set      synchronous_commit=off

-- @setup
CREATE TABLE places (id int PRIMARY KEY, step int, tags int[], spot point);
INSERT INTO places SELECT g, g, ARRAY[g % 100, g], point(g % 1000, g / 1000) FROM generate_series(1, :rows / 10) g;
CREATE INDEX ON places USING hash (step);
CREATE INDEX ON places USING gin (tags);
CREATE INDEX ON places USING gist (spot);
CREATE INDEX ON places USING spgist (spot);
CREATE INDEX ON places USING brin (step) WITH (pages_per_range = 4, autosummarize = on);
VACUUM (FREEZE, ANALYZE);

-- @pgbench protocol=prepared
\set id random(1, :rows / 10)
UPDATE places SET step = step + 1, tags[2] = step, spot = spot + point(0, 1) WHERE id = :id;

-- @check
SET enable_seqscan = off;
SELECT count(*), sum(hashint4(step)) FROM places WHERE spot <@ box '(0,0),(500,1e9)';
SELECT count(*), sum(id) FROM places WHERE tags @> ARRAY[7];
SELECT count(*), sum(id) FROM places WHERE step IN (10, 100, 1000);
SELECT count(*), sum(id) FROM places WHERE step BETWEEN 500 AND 600;

-- @proof
SELECT sum(step) > sum(id) AS "rows move in every index" FROM places;
