-- @title   Parsing, searching and joining hstore values
-- @reaches hstore_fetchval hstore_in
-- @kind    cpu
-- @set     max_parallel_workers_per_gather=0
-- @hunt    keys=1,300
\set keys 8

-- @setup
CREATE EXTENSION hstore;
CREATE TABLE t AS
  SELECT (SELECT hstore(array_agg('k' || k), array_agg((g * k)::text)) FROM generate_series(1, :keys) k) AS h
  FROM generate_series(1, 1 + :rows / 20 / :keys) g;
VACUUM (FREEZE, ANALYZE);

-- @measure
SELECT count(h -> 'k1'), count(*) FILTER (WHERE h @> 'k1=>7'), count(h || 'a=>b'), count(akeys(h)),
  count(h::text::hstore)
FROM t;

-- @check
SELECT sum(hashtext((h -> 'k1', h @> 'k1=>7', h || 'a=>b', akeys(h), h::text::hstore)::text)) FROM t;
