-- @title   Parsing JSON text, as json and into jsonb
-- @reaches pg_parse_json convertToJsonb
-- @kind    cpu
-- @set     max_parallel_workers_per_gather=0
-- @hunt    keys=1,300
-- @hunt    width=0,200
\set keys 8
\set width 8

-- @setup
CREATE TABLE t AS
  SELECT (SELECT json_object_agg('k' || k, json_build_array(g + k, repeat('s', :width), k > 2))
          FROM generate_series(1, :keys) k) AS doc
  FROM generate_series(1, 1 + :rows / 60 / :keys) g;
VACUUM (FREEZE, ANALYZE);

-- @measure
SELECT count(doc::text::json), count(doc::text::jsonb), count(doc -> 'k1') FROM t;

-- @check
SELECT sum(hashtext((doc::text::json, doc::text::jsonb, doc -> 'k1')::text)) FROM t;
