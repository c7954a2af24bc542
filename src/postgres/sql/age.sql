-- Ages every table, and keeps its rows.  Three times over, 30% are updated and
-- 30% are deleted and put back in another order.  No VACUUM follows the last.
SET seed = 0.25;
SET session_replication_role = replica;
SELECT format(step, attrelid::regclass, names, settable)
FROM generate_series(1, 3) round,
     (SELECT attrelid, string_agg(quote_ident(attname), ', ' ORDER BY attnum) AS names,
             (array_agg(attname ORDER BY attnum) FILTER (WHERE attidentity = ''))[1] AS settable
      FROM pg_attribute JOIN pg_class c ON c.oid = attrelid
      WHERE c.oid >= 16384 AND relkind = 'r' AND relpersistence <> 't'
        AND attnum > 0 AND NOT attisdropped AND attgenerated = ''
      GROUP BY attrelid) tables,
     unnest(ARRAY[
       CASE WHEN settable IS NOT NULL THEN 'UPDATE ONLY %s SET %3$I = %3$I WHERE random() < 0.3' END,
       'WITH gone AS (DELETE FROM ONLY %s WHERE random() < 0.3 RETURNING %s) '
         'INSERT INTO %1$s (%2$s) OVERRIDING SYSTEM VALUE SELECT * FROM gone ORDER BY random()',
       'SELECT count(ctid) FROM ONLY %s',
       CASE WHEN round < 3 THEN 'VACUUM %s' ELSE 'ANALYZE %s' END]) WITH ORDINALITY steps (step, place)
ORDER BY round, attrelid, place \gexec
RESET session_replication_role;
