-- @title   Index reads and a write in a serializable transaction
-- @reaches PredicateLockAcquire
-- @kind    cpu
-- @set     synchronous_commit=off
-- @repeat  500

-- @setup
CREATE TABLE t AS
  SELECT g AS id, 0 AS n
  FROM generate_series(1, 1000) g;
ALTER TABLE t ADD PRIMARY KEY (id);
VACUUM (FREEZE, ANALYZE);

-- @measure
BEGIN ISOLATION LEVEL SERIALIZABLE;
SELECT sum((SELECT n FROM t WHERE id = g * 9)) FROM generate_series(1, 100) g;
UPDATE t SET n = n + 1 WHERE id = 1;
COMMIT;

-- @check
BEGIN ISOLATION LEVEL SERIALIZABLE;
SELECT sum(hashint4extended(id, n)) FROM t;
SET enable_seqscan = off;
SELECT sum(hashint4extended((SELECT id + n FROM t WHERE id = g), g)) FROM generate_series(1, 1000) g;
COMMIT;

-- @proof
SELECT :wal > 0 AS "it writes";
