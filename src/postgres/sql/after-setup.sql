-- Run by psql after a workload's @setup.
CREATE SCHEMA patchbench;
CREATE FUNCTION patchbench.prewarm(regclass, text, text, int8, int8) RETURNS int8
  AS '$libdir/pg_prewarm', 'pg_prewarm' LANGUAGE c;

-- Otherwise the first look at a new catalog row would set hint bits and write
-- WAL, while it is timed.
SELECT format('VACUUM (FREEZE) %s', string_agg(oid::regclass::text, ', '))
FROM pg_class
WHERE relnamespace = 'pg_catalog'::regnamespace AND relkind = 'r' \gexec
