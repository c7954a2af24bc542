-- @title    A queue: each transaction adds a job and takes the oldest
-- @kind     cpu
-- @size     small
-- @duration 5s
-- @clients  2
-- @set      synchronous_commit=off

-- @setup
CREATE TABLE jobs (id bigserial PRIMARY KEY, payload text);
INSERT INTO jobs (payload) SELECT repeat('j', 200) FROM generate_series(1, 100 + :rows / 50);
VACUUM (FREEZE, ANALYZE);

-- @pgbench
WITH added AS (INSERT INTO jobs (payload) VALUES (repeat('j', 200)))
DELETE FROM jobs WHERE id = (SELECT id FROM jobs ORDER BY id LIMIT 1 FOR UPDATE SKIP LOCKED);

-- @check
SELECT count(*), sum(length(payload)), max(id) FROM jobs;

-- @proof
SELECT max(id) > count(*) AS "jobs come and go" FROM jobs;
