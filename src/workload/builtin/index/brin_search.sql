-- @title   BRIN searches for narrow ranges
-- @reaches bringetbitmap
-- @kind    cpu
-- @set     max_parallel_workers_per_gather=0

-- @setup
CREATE TABLE t AS
  SELECT g AS v
  FROM generate_series(1, :rows / 2) g;
CREATE INDEX ON t USING brin (v) WITH (pages_per_range = 1);
VACUUM (FREEZE, ANALYZE);

-- @before
SET enable_seqscan = off;

-- @measure
SELECT sum((SELECT count(*) FROM t WHERE v BETWEEN g * 50 AND g * 50 + 10)) FROM generate_series(1, 30) g;

-- @check
SELECT g, (SELECT sum(hashint4(v)) FROM t WHERE v BETWEEN g * 50 AND g * 50 + 10) FROM generate_series(1, 30) g;

-- @proof
SELECT :'plan' ~ 'Bitmap Index Scan' AS "its plan has a node Bitmap Index Scan";
