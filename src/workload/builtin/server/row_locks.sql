-- @title   Locking rows, and again from a subtransaction, which makes multixacts
-- @reaches heap_lock_tuple MultiXactIdCreate
-- @kind    cpu

-- @setup
CREATE TABLE t AS
  SELECT g AS id
  FROM generate_series(1, :rows / 10) g;
VACUUM (FREEZE, ANALYZE);

-- @measure
BEGIN;
SELECT count(*) FROM (SELECT FROM t FOR SHARE) locked;
SAVEPOINT again;
SELECT count(*) FROM (SELECT FROM t FOR UPDATE) locked;
COMMIT;

-- @check
SELECT count(*), sum(hashint4(id)) FROM (SELECT id FROM t FOR UPDATE) locked;

-- @proof
SELECT :wal > 0 AS "it writes";
