-- Run by psql at the end of a workload's @setup, in its session.
SELECT pg_catalog.jsonb_build_object(
  'inTransaction', pg_catalog.now() <> pg_catalog.statement_timestamp(),
  'settings', ARRAY(
    SELECT pg_catalog.format('SELECT pg_catalog.set_config(%L, %L, false)', name, value)
    FROM (SELECT name FROM pg_catalog.pg_settings
          WHERE source = 'session' AND name !~ '^transaction_(iso|read|def)|^client_encoding'
          UNION SELECT pg_catalog.unnest(:'patchbench_custom'::text[])) names,
         pg_catalog.current_setting(name, true) value
    WHERE value IS NOT NULL ORDER BY name),
  'roles', ARRAY(
    SELECT pg_catalog.format('SELECT pg_catalog.set_config(%L, %L, false)', name, value)
    FROM (VALUES ('session_authorization', 'postgres'), ('role', 'none')) v (name, usual),
         pg_catalog.current_setting(name) value
    WHERE value <> usual),
  'prepared', ARRAY(SELECT statement FROM pg_catalog.pg_prepared_statements WHERE from_sql ORDER BY prepare_time)
) AS patchbench_state \gset
