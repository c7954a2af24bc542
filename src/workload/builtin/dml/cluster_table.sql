-- @title   CLUSTER of a table by an index
-- @reaches heapam_relation_copy_for_cluster
-- @kind    cpu
-- @set     max_parallel_maintenance_workers=0

-- @setup
CREATE TABLE t AS
  SELECT g AS id, hashint4(g) AS n
  FROM generate_series(1, :rows / 10) g;
CREATE INDEX t_index ON t (n);
VACUUM (FREEZE, ANALYZE);

-- @measure
CLUSTER t USING t_index;

-- @check
SELECT sum(hashint4extended(n, place)), sum(hashint4extended(n, id))
FROM (SELECT *, row_number() OVER (ORDER BY ctid) AS place FROM t) stored;
SET enable_seqscan = off;
SELECT sum(hashint4extended(n, id)) FROM t WHERE n IS NOT NULL;

-- @proof
SELECT :wal > 0 AS "it writes";
