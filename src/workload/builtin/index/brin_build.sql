-- @title   Building a BRIN index
-- @reaches brinbuild
-- @kind    cpu
-- @set     max_parallel_maintenance_workers=0
-- @hunt    disorder=0,1
\set disorder 100

-- @setup
-- :disorder is the percentage of rows that are out of place.
CREATE TABLE t AS
  SELECT CASE WHEN random() * 100 < :disorder THEN (random() * :rows)::int ELSE g END AS v
  FROM generate_series(1, :rows / 2) g;
VACUUM (FREEZE, ANALYZE);

-- @measure
CREATE INDEX t_index ON t USING brin (v);

-- @check
SET enable_seqscan = off;
SELECT sum(hashint4(v)) FROM t WHERE v >= 0;
-- Only a search near a summary's bounds depends on them.
SELECT sum(hashint4(v)) FROM t WHERE v <= :rows / 10000;
SELECT sum(hashint4(v)) FROM t WHERE v >= :rows - :rows / 10000;

-- @proof
SELECT :wal > 0 AS "it writes";
