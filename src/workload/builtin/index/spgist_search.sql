-- @title   SP-GiST searches for points in a box
-- @reaches spgWalk
-- @kind    cpu

-- @setup
CREATE TABLE t AS
  SELECT point(x, y) AS v
  FROM generate_series(1, :rows / 10) g,
    LATERAL (SELECT hashint4(g) % 1000 AS x, hashint4(-g) % 1000 AS y) place;
CREATE INDEX ON t USING spgist (v);
VACUUM (FREEZE, ANALYZE);

-- @before
SET enable_seqscan = off;

-- @measure
SELECT sum((SELECT count(*) FROM t WHERE v <@ box(point(g, g), point(g + 30, g + 30)))) FROM generate_series(1, 900) g;

-- @check
SELECT g, (SELECT sum(hashtext(v::text)) FROM t WHERE v <@ box(point(g, g), point(g + 30, g + 30))) FROM generate_series(1, 900) g;

-- @proof
SELECT :'plan' ~ 'Index' AS "its plan has a node Index";
