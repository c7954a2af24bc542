-- @title   CASE, COALESCE, NULLIF, GREATEST, casts and rows in a target list
-- @reaches ExecEvalMinMax ExecEvalRow
-- @kind    cpu

-- @setup
CREATE TABLE t AS
  SELECT g AS id, nullif(g % 7, 0) AS a, g % 13 AS b
  FROM generate_series(1, :rows / 10) g;
VACUUM (FREEZE, ANALYZE);

-- @measure
SELECT sum(CASE b WHEN 1 THEN id WHEN 2 THEN -id ELSE coalesce(a, 0) END),
  sum(greatest(a, b, 3) + least(id, b)), count(nullif(a, b)),
  count(*) FILTER (WHERE (a, b) < (3, 5) OR a IS DISTINCT FROM b),
  count(ROW(a, b)), sum(id::bigint * 2 / 3.0::float8)::bigint
FROM t;

-- @check
SELECT sum(hashtext((id, CASE b WHEN 1 THEN id WHEN 2 THEN -id ELSE coalesce(a, 0) END,
  greatest(a, b, 3), least(id, b), nullif(a, b), (a, b) < (3, 5), a IS DISTINCT FROM b, ROW(a, b))::text))
FROM t;
