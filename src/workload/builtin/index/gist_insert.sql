-- @title   Inserting into a GiST index
-- @reaches gistdoinsert
-- @kind    cpu
-- @set     max_parallel_maintenance_workers=0

-- @setup
CREATE TABLE t AS
  SELECT box(point(x, y), point(x + 5, y + 5)) AS v
  FROM generate_series(1, :rows / 40) g,
    LATERAL (SELECT hashint4(g) % 1000 AS x, hashint4(-g) % 1000 AS y) place;
CREATE TABLE u AS SELECT * FROM t LIMIT 10;
CREATE INDEX ON u USING gist (v);
VACUUM (FREEZE, ANALYZE);

-- @measure
INSERT INTO u SELECT * FROM t;

-- @check
SELECT sum(hashtext(v::text)) FROM u;
SET enable_seqscan = off;
SET enable_indexonlyscan = off;
SELECT x, y, (SELECT sum(hashtext(v::text)) FROM u WHERE v && box(point(x, y), point(x + 99, y + 99)))
FROM generate_series(-1000, 900, 100) x, generate_series(-1000, 900, 100) y;

-- @proof
SELECT :wal > 0 AS "it writes";
