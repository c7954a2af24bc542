-- @title   Planning a join of many small tables on one key
-- @reaches standard_join_search generate_join_implied_equalities
-- @kind    cpu
-- @hunt    tables=1,7
\set tables 6

-- @setup
SELECT format('CREATE TABLE t%s AS SELECT g AS id, g %% 7 AS k FROM generate_series(1, 20) g', n),
  format('CREATE UNIQUE INDEX ON t%s (id)', n)
FROM generate_series(0, :tables) n \gexec
VACUUM (FREEZE, ANALYZE);
SELECT string_agg(format('JOIN t%s ON t%s.id = t0.id', n, n), ' ') AS joins
FROM generate_series(1, :tables) n \gset

-- @measure
SELECT count(*) FROM t0 :joins;

-- @check
SELECT * FROM t0 :joins;
