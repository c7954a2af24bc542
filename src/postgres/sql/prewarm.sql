-- Reads the catalogs into shared buffers and, if $1, the workload's relations.
SELECT count(patchbench.prewarm(oid, 'buffer', fork, NULL, NULL))
FROM pg_catalog.pg_class, unnest('{main,fsm,vm}'::text[]) fork
WHERE CASE WHEN oid >= 16384 AND NOT $1 OR relpersistence = 't' THEN false
           ELSE pg_relation_size(oid, fork) > 0 END;
