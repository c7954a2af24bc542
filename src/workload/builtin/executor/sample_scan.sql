-- @title   TABLESAMPLE by row and by page
-- @reaches SampleNext
-- @kind    cpu
-- @set     max_parallel_workers_per_gather=0

-- @setup
CREATE TABLE t AS
  SELECT g AS id
  FROM generate_series(1, :rows / 2) g;
VACUUM (FREEZE, ANALYZE);

-- @measure
SELECT count(*) FROM t TABLESAMPLE bernoulli (30) REPEATABLE (1);
SELECT count(*) FROM t TABLESAMPLE system (30) REPEATABLE (1);

-- @check
SELECT sum(hashint4(id)) FROM t TABLESAMPLE bernoulli (30) REPEATABLE (1);
SELECT sum(hashint4(id)) FROM t TABLESAMPLE system (30) REPEATABLE (1);

-- @proof
SELECT :'plan' ~ 'Sample Scan' AS "its plan has a node Sample Scan";
