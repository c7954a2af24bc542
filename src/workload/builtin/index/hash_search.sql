-- @title   Many probes of a hash index
-- @reaches _hash_first
-- @kind    cpu

-- @setup
CREATE TABLE t AS
  SELECT g AS v
  FROM generate_series(1, :rows / 10) g;
CREATE INDEX ON t USING hash (v);
VACUUM (FREEZE, ANALYZE);

-- @before
SET enable_seqscan = off;

-- @measure
SELECT sum((SELECT count(*) FROM t WHERE v = g * 7)) FROM generate_series(1, :rows / 100) g;

-- @check
SELECT sum((SELECT sum(hashint4extended(v, g)) FROM t WHERE v = g * 7)) FROM generate_series(1, :rows / 100) g;

-- @proof
SELECT :'plan' ~ 'Index' AS "its plan has a node Index";
