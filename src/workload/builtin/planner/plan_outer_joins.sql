-- @title   Planning a chain of left joins, the last of which can be removed
-- @reaches make_outerjoininfo remove_useless_joins
-- @kind    cpu
-- @hunt    tables=3,30
\set tables 8

-- @setup
SELECT format('CREATE TABLE t%s AS SELECT g AS id, g %% 7 AS k FROM generate_series(1, 20) g', n),
  format('CREATE UNIQUE INDEX ON t%s (id)', n)
FROM generate_series(0, :tables) n \gexec
VACUUM (FREEZE, ANALYZE);
SELECT string_agg(format('LEFT JOIN t%s ON t%s.id = t%s.k', n, n, n - 1), ' ') AS joins
FROM generate_series(1, :tables) n \gset

-- @measure
SELECT sum(t2.k) FROM t0 :joins WHERE t1.k IS NOT NULL;

-- @check
SELECT t0.id, t1.k, t2.k FROM t0 :joins WHERE t1.k IS NOT NULL;
SELECT * FROM t0 :joins;
