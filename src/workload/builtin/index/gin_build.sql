-- @title   Building a GIN index
-- @reaches ginInsertBAEntries
-- @kind    cpu
-- @set     max_parallel_maintenance_workers=0
-- @hunt    groups=2,1000000
\set groups 1000

-- @setup
CREATE TABLE t AS
  SELECT ARRAY[g % :groups, g % 7, -g % 100] AS v
  FROM generate_series(1, :rows / 20) g;
VACUUM (FREEZE, ANALYZE);

-- @measure
CREATE INDEX t_index ON t USING gin (v);

-- @check
SET enable_seqscan = off;
SELECT sum(hash_array_extended(v, k)) FROM generate_series(-99, least(:groups, :rows / 20) + 7) k JOIN t ON v @> ARRAY[k];

-- @proof
SELECT :wal > 0 AS "it writes";
