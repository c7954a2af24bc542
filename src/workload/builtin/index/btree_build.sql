-- @title   Building a B-tree index
-- @reaches _bt_load
-- @kind    cpu
-- @set     max_parallel_maintenance_workers=0
-- @hunt    disorder=0,1
\set disorder 100

-- @setup
-- :disorder is the percentage of rows that are out of place.
CREATE TABLE t AS
  SELECT CASE WHEN random() * 100 < :disorder THEN (random() * :rows)::int ELSE g END AS v
  FROM generate_series(1, :rows / 3) g;
VACUUM (FREEZE, ANALYZE);

-- @measure
CREATE INDEX t_index ON t USING btree (v);

-- @check
SET enable_seqscan = off;
SELECT sum(h) FROM (SELECT hashint4extended(v, row_number() OVER (ORDER BY v)) AS h FROM t) sorted;
SELECT sum(hashint4(v)) FROM t WHERE v = ANY (ARRAY(SELECT generate_series(0, :rows, 997)));

-- @proof
SELECT :wal > 0 AS "it writes";
