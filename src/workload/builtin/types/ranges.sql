-- @title   Building, comparing and merging ranges and multiranges
-- @reaches range_overlaps_internal multirange_canonicalize
-- @kind    cpu
-- @set     max_parallel_workers_per_gather=0

-- @setup
CREATE TABLE t AS
  SELECT int4range(g * 3, g * 3 + g % 5 + 1) AS r
  FROM generate_series(1, :rows / 30) g;
VACUUM (FREEZE, ANALYZE);

-- @measure
SELECT count(*) FILTER (WHERE r && '[100,9000)' OR r @> 12), count(r * '[0,50000)'), count(r::text::int4range),
  range_agg(r) @> 300
FROM t;

-- @check
SELECT sum(hashtext((r && '[100,9000)', r @> 12, r * '[0,50000)', r::text::int4range)::text)), hashtext(range_agg(r)::text)
FROM t;
