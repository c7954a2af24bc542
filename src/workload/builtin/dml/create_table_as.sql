-- @title   CREATE TABLE AS, and a rewrite by ALTER TABLE
-- @reaches intorel_receive ATRewriteTable
-- @kind    cpu

-- @setup
CREATE TABLE t AS
  SELECT g AS id, md5(g::text) AS s
  FROM generate_series(1, :rows / 10) g;
VACUUM (FREEZE, ANALYZE);

-- @measure
CREATE TABLE u AS SELECT * FROM t;
ALTER TABLE u ALTER id TYPE bigint;

-- @check
SELECT count(*), sum(hashtextextended(s, id)) FROM u;

-- @proof
SELECT :wal > 0 AS "it writes";
