-- @title   Matching many OR clauses to indexes
-- @reaches generate_bitmap_or_paths
-- @kind    cpu
-- @hunt    arms=2,500
\set arms 50

-- @setup
SELECT string_agg(format('(a = %s AND b = %s)', n, -n), ' OR ') AS clauses
FROM generate_series(1, :arms) n \gset
CREATE TABLE t AS
  SELECT g AS id, g % 100 AS a, g % 50 AS b, md5((g % 300)::text) AS s
  FROM generate_series(1, 10000) g;
CREATE INDEX ON t (id);
CREATE INDEX ON t (a, b);
VACUUM (FREEZE, ANALYZE);

-- @measure
SELECT * FROM t WHERE id < 3 AND (:clauses);

-- @check
BEGIN;
INSERT INTO t SELECT miss, n, miss - n FROM generate_series(0, :arms + 1) n, generate_series(0, 1) miss;
SELECT * FROM t WHERE id < 3 AND (:clauses);
SET enable_seqscan = off;
SELECT * FROM t WHERE :clauses;
ROLLBACK;
