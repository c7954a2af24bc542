-- @title   Inserting into a BRIN index
-- @reaches brininsert
-- @kind    cpu
-- @set     max_parallel_maintenance_workers=0
-- @hunt    disorder=0,1
\set disorder 100

-- @setup
-- :disorder is the percentage of rows that are out of place.
CREATE TABLE t AS
  SELECT CASE WHEN random() * 100 < :disorder THEN (random() * :rows)::int ELSE g END AS v
  FROM generate_series(1, :rows / 10) g;
CREATE TABLE u AS SELECT * FROM t LIMIT 10;
CREATE INDEX ON u USING brin (v);
VACUUM (FREEZE, ANALYZE);

-- @measure
INSERT INTO u SELECT * FROM t;

-- @check
SELECT count(*), sum(hashint4(v)) FROM u;
SET enable_seqscan = off;
-- Only a search near a summary's bounds depends on them.
SELECT sum(hashint4(v)) FROM u WHERE v <= :rows / 1000;
SELECT sum(hashint4(v)) FROM u WHERE v >= :rows - :rows / 1000;

-- @proof
SELECT :wal > 0 AS "it writes";
