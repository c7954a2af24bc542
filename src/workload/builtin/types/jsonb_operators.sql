-- @title   Looking into, comparing and changing jsonb
-- @reaches getKeyJsonValueFromContainer JsonbDeepContains
-- @kind    cpu
-- @set     max_parallel_workers_per_gather=0
-- @hunt    keys=1,300
-- @hunt    width=0,200
\set keys 8
\set width 8

-- @setup
CREATE TABLE t AS
  SELECT (SELECT jsonb_object_agg('k' || k, jsonb_build_array(g + k, repeat('s', :width), k > 2))
          FROM generate_series(1, :keys) k) AS doc
  FROM generate_series(1, 1 + :rows / 20 / :keys) g;
VACUUM (FREEZE, ANALYZE);

-- @measure
SELECT count(doc -> 'k1' ->> 0), count(*) FILTER (WHERE doc @> '{"k1": [7]}' OR doc ? 'none'),
  count(jsonb_set(doc, '{k1,0}', '1')), count(doc || '{"new": 1}')
FROM t;

-- @check
SELECT sum(hashtext((doc -> 'k1' ->> 0, doc @> '{"k1": [7]}', doc ? 'none', doc ? 'k1')::text)),
  sum(jsonb_hash(jsonb_set(doc, '{k1,0}', '1'))), sum(jsonb_hash(doc || '{"new": 1}'))
FROM t;
