-- Evicts all but the catalogs from shared buffers, and leaves the number of
-- blocks that stayed in a setting. Before version 17 nothing can be evicted.
DO $$
BEGIN
  CREATE EXTENSION IF NOT EXISTS pg_buffercache;
  IF to_regproc('pg_buffercache_evict') IS NOT NULL THEN
    PERFORM pg_buffercache_evict(bufferid) FROM pg_buffercache WHERE relfilenode >= 16384;
  END IF;
  PERFORM set_config('patchbench.cached', count(*)::text, false)
  FROM pg_buffercache WHERE relfilenode >= 16384;
END
$$;
