-- @title   INTERSECT, EXCEPT and UNION
-- @reaches ExecSetOp
-- @kind    cpu
-- @set     max_parallel_workers_per_gather=0
-- @hunt    groups=2,1000000
\set groups 1000

-- @setup
CREATE TABLE t AS
  SELECT g % :groups AS a, g * 3 % :groups AS b
  FROM generate_series(1, :rows / 20) g;
VACUUM (FREEZE, ANALYZE);

-- @measure
SELECT count(*) FROM (SELECT a FROM t INTERSECT SELECT b FROM t) s;
SELECT count(*) FROM (SELECT a FROM t EXCEPT ALL SELECT b + 1 FROM t) s;
SELECT count(*) FROM (SELECT a FROM t UNION SELECT b FROM t) s;

-- @check
SELECT sum(hashint4(a)) FROM (SELECT a FROM t INTERSECT SELECT b FROM t) s;
SELECT sum(hashint4(a)) FROM (SELECT a FROM t EXCEPT ALL SELECT b + 1 FROM t) s;
SELECT sum(hashint4(a)) FROM (SELECT a FROM t UNION SELECT b FROM t) s;

-- @proof
SELECT :'plan' ~ 'SetOp' AS "its plan has a node SetOp";
