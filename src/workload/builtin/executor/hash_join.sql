-- @title   Inner, full and anti hash joins in memory
-- @reaches ExecHashJoinImpl
-- @kind    cpu
-- @set     max_parallel_workers_per_gather=0
-- @set     work_mem=256MB
-- @hunt    groups=2,1000000
\set groups 1000

-- @setup
CREATE TABLE u AS SELECT g AS id, g % 10 AS n FROM generate_series(1, least(:groups, :rows / 10)) g;
CREATE TABLE t AS
  SELECT g AS id, abs(hashint4(g)) % least(:groups, :rows / 10) AS k
  FROM generate_series(1, :rows / 10) g;
VACUUM (FREEZE, ANALYZE);

-- @before
SET enable_mergejoin = off;
SET enable_nestloop = off;

-- @measure
SELECT sum(u.n) FROM t JOIN u ON u.id = t.k;
SELECT count(*) FROM t FULL JOIN u ON u.id = t.k;
SELECT count(*) FROM t WHERE NOT EXISTS (SELECT FROM u WHERE u.id = t.k AND u.n > 4);

-- @check
SELECT sum(hashint4extended(t.id, u.id * 10 + u.n)) FROM t JOIN u ON u.id = t.k;
SELECT sum(hashint4extended(coalesce(t.id, 0), coalesce(u.id, 0))) FROM t FULL JOIN u ON u.id = t.k;
SELECT sum(hashint4(id)) FROM t WHERE NOT EXISTS (SELECT FROM u WHERE u.id = t.k AND u.n > 4);

-- @proof
SELECT :'plan' ~ 'Hash Join' AS "its plan has a node Hash Join";
