-- @title   Rewriting views, and pulling up subqueries, EXISTS and UNION ALL
-- @reaches pull_up_simple_subquery convert_EXISTS_sublink_to_join ApplyRetrieveRule
-- @kind    cpu

-- @setup
SELECT format('CREATE TABLE t%s AS SELECT g AS id, g %% 7 AS k FROM generate_series(1, 20) g', n),
  format('CREATE UNIQUE INDEX ON t%s (id)', n)
FROM generate_series(0, 3) n \gexec
VACUUM (FREEZE, ANALYZE);
CREATE VIEW both_tables AS SELECT * FROM t0 UNION ALL SELECT * FROM t1;
CREATE VIEW shifted AS SELECT id, k + 1 AS k FROM both_tables WHERE k > 1 + 1;

-- @measure
WITH counts AS (SELECT k, count(*) AS n FROM t2 GROUP BY k)
SELECT sum(n), (SELECT max(id) FROM t3)
FROM shifted s JOIN counts USING (k)
WHERE EXISTS (SELECT FROM t3 WHERE t3.id = s.id) AND s.k IN (SELECT k FROM t2);

-- @check
WITH counts AS (SELECT k, count(*) AS n FROM t2 GROUP BY k)
SELECT *, (SELECT max(id) FROM t3)
FROM shifted s JOIN counts USING (k)
WHERE EXISTS (SELECT FROM t3 WHERE t3.id = s.id) AND s.k IN (SELECT k FROM t2);
