-- @title   An index scan that visits the heap in random order
-- @reaches IndexNext
-- @kind    cpu
-- @set     max_parallel_workers_per_gather=0

-- @setup
CREATE TABLE t AS
  SELECT g AS id, hashint4(g) AS n
  FROM generate_series(1, :rows / 5) g;
CREATE INDEX ON t (n);
VACUUM (FREEZE, ANALYZE);

-- @before
SET enable_seqscan = off;
SET enable_bitmapscan = off;

-- @measure
SELECT sum(id) FROM t WHERE n > 1000000000;

-- @check
SELECT sum(hashint4extended(n, place)), sum(hashint4extended(n, id))
FROM (SELECT *, row_number() OVER (ORDER BY n) AS place FROM t WHERE n > 1000000000) sorted;

-- @proof
SELECT :'plan' ~ 'Index Scan' AS "its plan has a node Index Scan";
