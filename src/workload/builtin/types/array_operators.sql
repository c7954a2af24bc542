-- @title   Subscripts, slices, containment, appending and unnesting of arrays
-- @reaches array_contain_compare array_unnest
-- @kind    cpu
-- @set     max_parallel_workers_per_gather=0
-- @hunt    elements=1,400
-- @hunt    type=text
\set elements 10
\set type int

-- @setup
CREATE TABLE t AS
  SELECT ARRAY(SELECT CAST(g * n % 1000 AS :type) FROM generate_series(1, :elements) n) AS a
  FROM generate_series(1, :rows / 2 / (:elements + 10)) g;
VACUUM (FREEZE, ANALYZE);

-- @measure
SELECT count(a[2]), count(a[1:3]), count(*) FILTER (WHERE a @> '{7}' OR '9' = ANY (a)),
  count(a || a[1]), count(array_position(a, '5')), max(a)
FROM t;
SELECT cardinality(array_agg(e)) FROM t, unnest(a) e;

-- @check
SELECT sum(hashtext((a[2], a[1:3], a @> '{7}', '9' = ANY (a), a || a[1], array_position(a, '5'))::text)) FROM t;
SELECT hash_array(array_agg(e)) FROM t, unnest(a) e;
