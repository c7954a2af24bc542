-- @title   Querying information_schema, and printing definitions
-- @reaches pg_get_viewdef_worker
-- @kind    cpu

-- @setup
VACUUM (FREEZE, ANALYZE);

-- @measure
SELECT count(*) FROM information_schema.columns WHERE table_name = 'pg_class';
SELECT sum(length(definition)) > 0 FROM pg_views WHERE schemaname = 'pg_catalog';

-- @check
-- A patch may rightly change the catalogs, or how a definition is laid out, but not what it means.
CREATE TEMPORARY VIEW v AS
  SELECT (g - (k - 1))::numeric(6, 2) AS n, CASE WHEN g > 2 THEN 'it''s' END AS s
  FROM generate_series(1, 5) g LEFT JOIN (VALUES (1), (4)) list (k) ON k <= g WHERE g <> 3 AND (k = 1 OR g = 5);
SELECT column_name, ordinal_position, data_type, numeric_scale FROM information_schema.columns WHERE table_name = 'v';
DO $$ BEGIN EXECUTE 'CREATE TEMPORARY VIEW again AS ' || pg_get_viewdef('v'); END $$;
TABLE again;
