-- @title   GiST searches for overlaps and nearest neighbours
-- @reaches gistScanPage
-- @kind    cpu

-- @setup
CREATE TABLE t AS
  SELECT box(point(x, y), point(x + 5, y + 5)) AS v
  FROM generate_series(1, :rows / 20) g,
    LATERAL (SELECT hashint4(g) % 1000 AS x, hashint4(-g) % 1000 AS y) place;
CREATE INDEX ON t USING gist (v);
VACUUM (FREEZE, ANALYZE);

-- @before
SET enable_seqscan = off;

-- @measure
SELECT sum((SELECT count(*) FROM t WHERE v && box(point(g, g), point(g + 30, g + 30)))) FROM generate_series(1, 500) g;
SELECT count(*) FROM (SELECT FROM t ORDER BY v <-> point(0, 0) LIMIT :rows / 200) nearest;

-- @check
SELECT g, (SELECT sum(hashtext(v::text)) FROM t WHERE v && box(point(g, g), point(g + 30, g + 30))) FROM generate_series(1, 500) g;
SELECT sum(h) FROM (SELECT hashfloat4extended(distance::real, row_number() OVER ()) AS h
                    FROM (SELECT v <-> point(0, 0) AS distance FROM t ORDER BY 1 LIMIT :rows / 200) nearest) numbered;

-- @proof
SELECT :'plan' ~ 'Index' AS "its plan has a node Index";
