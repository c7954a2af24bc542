-- @title   Distances and containment of points, boxes, circles and polygons
-- @reaches point_distance point_inside
-- @kind    cpu
-- @set     max_parallel_workers_per_gather=0

-- @setup
CREATE TABLE t AS
  SELECT point(hashint4(g) % 100, hashint4(-g) % 100) AS p
  FROM generate_series(1, :rows / 20) g;
VACUUM (FREEZE, ANALYZE);

-- @measure
SELECT sum(p <-> point(1, 2))::int, count(*) FILTER (WHERE p <@ polygon(8, circle '<(0,0),50>')),
  count(*) FILTER (WHERE box(p, point(0, 0)) && box '(5,5),(9,9)'), sum(p <-> lseg '(0,0),(9,3)')::int
FROM t;

-- @check
-- As real, since a patch may rightly change a double's last bit.
SELECT sum(hashtext((p, (p <-> point(1, 2))::real, p <@ polygon(8, circle '<(0,0),50>'),
  box(p, point(0, 0)) && box '(5,5),(9,9)', ((p <-> lseg '(0,0),(9,3)') + 1)::real)::text))
FROM t;
