-- @title   Building JSON from rows, and printing jsonb
-- @reaches composite_to_json JsonbToCString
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
  FROM generate_series(1, 1 + :rows / 60 / :keys) g;
VACUUM (FREEZE, ANALYZE);

-- @measure
SELECT count(doc::text), count(row_to_json(t)), length(jsonb_agg(jsonb_build_object('d', doc))::text) FROM t;

-- @check
SELECT sum(hashtext(doc::text)), sum(hashtext(row_to_json(t)::text)), hashtext(jsonb_agg(jsonb_build_object('d', doc))::text) FROM t;
