-- @title   Estimating ranges, patterns, joins and groups from statistics
-- @reaches eqjoinsel patternsel_common statext_clauselist_selectivity
-- @kind    cpu

-- @setup
CREATE TABLE t AS
  SELECT g AS id, g % 100 AS a, g % 50 AS b, md5((g % 300)::text) AS s
  FROM generate_series(1, 10000) g;
CREATE INDEX ON t (id);
CREATE INDEX ON t (a, b);
CREATE STATISTICS ON a, b FROM t;
VACUUM (FREEZE, ANALYZE);

-- @measure
EXPLAIN SELECT x.a, x.b, count(*)
FROM t x JOIN t y ON x.s = y.s
WHERE x.a = 3 AND x.b < 9 AND y.id BETWEEN 10 AND 500 AND y.s LIKE 'a%'
GROUP BY x.a, x.b;

-- @check
SELECT x.a, x.b, count(*), sum(hashint4extended(x.id, y.id))
FROM t x JOIN t y ON x.s = y.s
WHERE x.a = 3 AND x.b < 9 AND y.id BETWEEN 10 AND 500 AND y.s LIKE 'e%'
GROUP BY x.a, x.b;
