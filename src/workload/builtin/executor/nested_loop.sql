-- @title   A nested loop that probes an index for each row
-- @reaches ExecNestLoop
-- @kind    cpu
-- @set     max_parallel_workers_per_gather=0

-- @setup
CREATE TABLE t AS
  SELECT g AS id, abs(hashint4(g)) % (:rows / 50) AS k
  FROM generate_series(1, :rows / 50) g;
CREATE UNIQUE INDEX ON t (id);
VACUUM (FREEZE, ANALYZE);

-- @before
SET enable_hashjoin = off;
SET enable_mergejoin = off;
SET enable_memoize = off;

-- @measure
SELECT sum(b.k) FROM t a JOIN t b ON b.id = a.k;

-- @check
SELECT sum(hashint4extended(a.id, b.k)) FROM t a JOIN t b ON b.id = a.k;

-- @proof
SELECT :'plan' ~ 'Nested Loop' AS "its plan has a node Nested Loop";
