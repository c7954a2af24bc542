-- @title   Planning a large join with the genetic optimiser
-- @reaches geqo
-- @kind    cpu
-- @hunt    tables=20
\set tables 12

-- @setup
SELECT format('CREATE TABLE t%s AS SELECT g AS id, g %% 7 AS k FROM generate_series(1, 20) g', n),
  format('CREATE UNIQUE INDEX ON t%s (id)', n)
FROM generate_series(0, :tables) n \gexec
VACUUM (FREEZE, ANALYZE);
SELECT string_agg(format('JOIN t%s ON t%s.id = t%s.k', n, n, n - 1), ' ') AS joins
FROM generate_series(1, :tables) n \gset

-- @before
SET join_collapse_limit = 100;

-- @measure
SELECT count(*) FROM t0 :joins;

-- @check
SELECT * FROM t0 :joins;
