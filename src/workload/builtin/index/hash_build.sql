-- @title   Building a hash index
-- @reaches hashbuild
-- @kind    cpu
-- @set     max_parallel_maintenance_workers=0
-- @hunt    groups=100
\set groups 1000000

-- @setup
CREATE TABLE t AS
  SELECT hashint4(g) % :groups AS v
  FROM generate_series(1, :rows / 10) g;
VACUUM (FREEZE, ANALYZE);

-- @measure
CREATE INDEX t_index ON t USING hash (v);

-- @check
SET enable_seqscan = off;
SELECT sum(hashint4extended(k, (SELECT count(*) FROM t WHERE v = k)))
FROM (SELECT DISTINCT hashint4(g) % :groups AS k FROM generate_series(1, :rows / 10) g) keys;

-- @proof
SELECT :wal > 0 AS "it writes";
