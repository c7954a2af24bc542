-- @title   Inserting into a GIN index
-- @reaches ginHeapTupleFastInsert
-- @kind    cpu
-- @set     max_parallel_maintenance_workers=0
-- @hunt    groups=2,1000000
\set groups 1000

-- @setup
CREATE TABLE t AS
  SELECT ARRAY[g % :groups, g % 7, -g % 100] AS v
  FROM generate_series(1, :rows / 20) g;
CREATE TABLE u AS SELECT * FROM t LIMIT 10;
CREATE INDEX ON u USING gin (v);
VACUUM (FREEZE, ANALYZE);

-- @measure
INSERT INTO u SELECT * FROM t;

-- @check
SELECT count(*), sum(hash_array(v)) FROM u;
SET enable_seqscan = off;
SELECT sum(hash_array(v)) FROM u WHERE v && '{1,2,-3}';
-- Every search reads the whole pending list.
SELECT FROM gin_clean_pending_list('u_v_idx');
SELECT sum(hash_array_extended(v, k)) FROM generate_series(-99, least(:groups, :rows / 20) + 7) k JOIN u ON v @> ARRAY[k];

-- @proof
SELECT :wal > 0 AS "it writes";
