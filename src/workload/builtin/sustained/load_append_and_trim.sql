-- @title    A log that grows at one end, is trimmed at the other, and is read in between
-- @kind     cpu
-- @size     small
-- @duration 5s
-- @set      synchronous_commit=off

-- @setup
\set turn 0
CREATE TABLE events (id bigserial PRIMARY KEY, source int, body text);
INSERT INTO events (source, body) SELECT g % 50, repeat('e', 100) FROM generate_series(1, 100 + :rows / 5) g;
CREATE INDEX ON events (source);
VACUUM (FREEZE, ANALYZE);

-- @pgbench protocol=prepared
\set turn :turn + 1
INSERT INTO events (source, body) SELECT g * 10 + :turn % 10, repeat('e', 100) FROM generate_series(0, 4) g;
\if :turn % 20 = 0
DELETE FROM events WHERE id IN (SELECT id FROM events ORDER BY id LIMIT 100 FOR UPDATE SKIP LOCKED);
SELECT count(*) FROM events WHERE source = :turn / 20 % 50;
\endif

-- @check
SELECT count(*), sum(length(body)), max(id) FROM events;

-- @proof
SELECT min(id) > 1 AS "the oldest events are deleted" FROM events;
