-- @title   JSON path queries and JSON_TABLE
-- @reaches executeJsonPath JsonTableFetchRow
-- @kind    cpu
-- @set     max_parallel_workers_per_gather=0
-- @hunt    keys=1,300
\set keys 8

-- @setup
CREATE TABLE t AS
  SELECT (SELECT jsonb_object_agg('k' || k, jsonb_build_array(g + k, repeat('s', 8), k > 2))
          FROM generate_series(1, :keys) k) AS doc
  FROM generate_series(1, 1 + :rows / 40 / :keys) g;
VACUUM (FREEZE, ANALYZE);

-- @measure
SELECT count(*) FILTER (WHERE doc @? '$.*[0] ? (@ % 5 == 0)'), sum(json_value(doc, '$.k1[0]' RETURNING int)) FROM t;
SELECT sum(n) FROM t, JSON_TABLE(doc, '$.*' COLUMNS (n int PATH '$[0]'));

-- @check
SELECT sum(hashtext((doc @? '$.*[0] ? (@ % 5 == 0)', doc @? '$.k1[0] ? (@ % 5 == 0)', json_value(doc, '$.k1[0]' RETURNING int))::text)) FROM t;
SELECT sum(hashint4extended(n, place)) FROM t, JSON_TABLE(doc, '$.*' COLUMNS (place FOR ORDINALITY, n int PATH '$[0]'));
