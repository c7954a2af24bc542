-- @title   A lateral join whose inner results are cached
-- @reaches ExecMemoize
-- @kind    cpu
-- @set     max_parallel_workers_per_gather=0
-- @hunt    groups=2,5000
\set groups 100

-- @setup
CREATE TABLE u AS SELECT g AS id, g % 10 AS n FROM generate_series(1, least(:groups, :rows / 10)) g;
CREATE TABLE t AS
  SELECT g AS id, abs(hashint4(g)) % least(:groups, :rows / 10) AS k
  FROM generate_series(1, :rows / 10) g;
CREATE UNIQUE INDEX ON u (id);
VACUUM (FREEZE, ANALYZE);

-- @before
SET enable_hashjoin = off;
SET enable_mergejoin = off;

-- @measure
SELECT sum(s.n) FROM t, LATERAL (SELECT n FROM u WHERE u.id = t.k OFFSET 0) s;

-- @check
SELECT sum(hashint4extended(t.id, s.n)) FROM t, LATERAL (SELECT n FROM u WHERE u.id = t.k OFFSET 0) s;

-- @proof
SELECT :'plan' ~ 'Memoize' AS "its plan has a node Memoize";
