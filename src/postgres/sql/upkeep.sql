-- What a sustained run reads each second.  It locks none of the workload's tables.
SELECT (SELECT coalesce(sum(coalesce(writes, 0) + coalesce(extends, 0)), 0)
        FROM pg_stat_io WHERE object <> 'wal')::float8 AS writes,
       coalesce(sum(pg_stat_get_autovacuum_count(oid) + pg_stat_get_vacuum_count(oid)), 0)::float8 AS vacuums,
       coalesce(sum(pg_stat_get_dead_tuples(oid)), 0)::float8 AS "deadRows",
       coalesce(array_agg(relfilenode::int8::float8) FILTER (WHERE relkind = 'i'), '{}') AS indexes
FROM pg_class
WHERE oid >= 16384;
