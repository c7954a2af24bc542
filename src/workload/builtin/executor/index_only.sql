-- @title   An index-only scan, forwards and backwards
-- @reaches IndexOnlyNext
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
SELECT count(n) FROM t WHERE n > 0;
SELECT count(*) FROM (SELECT n FROM t WHERE n < 0 ORDER BY n DESC OFFSET 0) s;

-- @check
SELECT sum(h) FROM (SELECT hashint4extended(n, row_number() OVER (ORDER BY n)) AS h FROM t WHERE n > 0) s;
SELECT sum(h) FROM (SELECT hashint4extended(n, row_number() OVER (ORDER BY n DESC)) AS h FROM t WHERE n < 0) s;

-- @proof
SELECT :'plan' ~ 'Index Only Scan Backward' AS "its plan has a node Index Only Scan Backward";
