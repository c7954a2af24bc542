-- @title   A short statement, fingerprinted and counted by pg_stat_statements
-- @reaches pgss_store JumbleQuery
-- @kind    cpu
-- @set     shared_preload_libraries=pg_stat_statements

-- @setup
CREATE TABLE t AS
  SELECT g AS id, 0 AS n
  FROM generate_series(1, 1000) g;
ALTER TABLE t ADD PRIMARY KEY (id);
VACUUM (FREEZE, ANALYZE);

-- @measure
SELECT id, n + 1 FROM t WHERE id IN (1, 2, 3) AND n = 0;

-- @check
CREATE EXTENSION pg_stat_statements;
SET pg_stat_statements.track = top;
SELECT FROM pg_stat_statements_reset();
SELECT id, n + 1 FROM t WHERE id IN (1, 2, 3) AND n = 0;
SELECT id, n + 2 FROM t WHERE id IN (4, 5, 0) AND n = 0;
SELECT id, n - 1 FROM t WHERE id IN (1, 2, 3) AND n = 0;
SELECT calls, rows FROM pg_stat_statements WHERE query LIKE 'SELECT id%';
