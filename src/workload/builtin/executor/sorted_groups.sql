-- @title   GROUP BY and DISTINCT on sorted input
-- @reaches ExecGroup ExecUnique
-- @kind    cpu
-- @set     max_parallel_workers_per_gather=0
-- @hunt    groups=2,1000000
\set groups 1000

-- @setup
CREATE TABLE t AS
  SELECT g AS id, g % :groups AS k
  FROM generate_series(1, :rows / 10) g;
CREATE INDEX ON t (k, id);
VACUUM (FREEZE, ANALYZE);

-- @before
SET enable_hashagg = off;

-- @measure
SELECT count(*), sum(s) FROM (SELECT max(id) AS s FROM t GROUP BY k) groups;
SELECT count(*) FROM (SELECT k FROM t GROUP BY k) groups;
SELECT count(*) FROM (SELECT DISTINCT k FROM t) groups;

-- @check
SELECT sum(hashint4extended(k, s)) FROM (SELECT k, max(id) AS s FROM t GROUP BY k) groups;
SELECT sum(hashint4(k)) FROM (SELECT k FROM t GROUP BY k) groups;
SELECT sum(hashint4(k)) FROM (SELECT DISTINCT k FROM t) groups;

-- @proof
SELECT :'plan' ~ 'GroupAggregate' AS "its plan has a node GroupAggregate";
