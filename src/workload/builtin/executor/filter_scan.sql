-- @title   A scan with a filter of comparisons, AND, OR and IS NULL
-- @reaches SeqNext
-- @kind    cpu
-- @set     max_parallel_workers_per_gather=0
-- @hunt    cutoff=-100,100
\set cutoff 0

-- @setup
CREATE TABLE t AS
  SELECT g AS id, hashint4(g) % 100 AS a, nullif(g % 50, 0) AS b
  FROM generate_series(1, :rows / 5) g;
VACUUM (FREEZE, ANALYZE);

-- @measure
SELECT count(*) FROM t WHERE a < :cutoff AND (b IS NULL OR b <> 7 OR id = 0);

-- @check
SELECT sum(hashint4extended(id, a)) FROM t WHERE a < :cutoff AND (b IS NULL OR b <> 7 OR id = 0);

-- @proof
SELECT :'plan' ~ 'Seq Scan' AS "its plan has a node Seq Scan";
