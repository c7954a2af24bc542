-- @title   Parsing and matching label paths
-- @reaches ltree_in ltq_regex
-- @kind    cpu
-- @set     max_parallel_workers_per_gather=0

-- @setup
CREATE EXTENSION ltree;
CREATE TABLE t AS
  SELECT format('top.n%s.n%s.n%s', g % 10, g % 100, g)::ltree AS p
  FROM generate_series(1, :rows / 30) g;
VACUUM (FREEZE, ANALYZE);

-- @measure
SELECT count(*) FILTER (WHERE p ~ '*.n7.*{1,2}' OR p <@ 'top.n3'), count(subpath(p, 1, 2)::text::ltree) FROM t;

-- @check
SELECT sum(hashtext((p, p ~ '*.n7.*{1,2}', p <@ 'top.n3', subpath(p, 1, 2)::text::ltree)::text)) FROM t;
