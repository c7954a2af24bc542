-- @title   Inserting into a hash index
-- @reaches _hash_doinsert
-- @kind    cpu
-- @set     max_parallel_maintenance_workers=0
-- @hunt    groups=100
\set groups 1000000

-- @setup
CREATE TABLE t AS
  SELECT hashint4(g) % :groups AS v
  FROM generate_series(1, :rows / 10) g;
CREATE TABLE u AS SELECT * FROM t LIMIT 10;
CREATE INDEX ON u USING hash (v);
VACUUM (FREEZE, ANALYZE);

-- @measure
INSERT INTO u SELECT * FROM t;

-- @check
SELECT count(*), sum(hashint4(v)) FROM u;
SET enable_seqscan = off;
SELECT sum(hashint4extended(k, (SELECT count(*) FROM u WHERE v = k)))
FROM (SELECT DISTINCT hashint4(g) % :groups AS k FROM generate_series(1, :rows / 10) g) keys;

-- @proof
SELECT :wal > 0 AS "it writes";
