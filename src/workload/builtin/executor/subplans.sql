-- @title   A correlated subquery and a hashed NOT IN
-- @reaches ExecScanSubPlan ExecHashSubPlan
-- @kind    cpu
-- @set     max_parallel_workers_per_gather=0

-- @setup
CREATE TABLE u AS SELECT g AS id, g % 10 AS n FROM generate_series(1, 1000) g;
CREATE TABLE t AS
  SELECT g AS id, g % 1500 AS k
  FROM generate_series(1, :rows / 50) g;
CREATE UNIQUE INDEX ON u (id);
VACUUM (FREEZE, ANALYZE);

-- @measure
SELECT sum((SELECT n FROM u WHERE u.id = t.k)) FROM t WHERE k NOT IN (SELECT id FROM u WHERE n = 0);

-- @check
SELECT sum(hashint4extended(id, coalesce((SELECT n FROM u WHERE u.id = t.k), -1)))
FROM t WHERE k NOT IN (SELECT id FROM u WHERE n = 0);
