-- For each table and index of the workload, a query that returns what is
-- wrong with it, or raises an error.  gin_index_check() came with version 18.
SELECT c.oid::regclass::text AS relation,
       format(CASE am.amname
                WHEN 'heap' THEN 'SELECT msg FROM %s.verify_heapam(%s, on_error_stop => true, check_toast => true)'
                WHEN 'btree' THEN 'SELECT FROM %s.bt_index_parent_check(%s, heapallindexed => true)'
                ELSE 'SELECT FROM %s.gin_index_check(%s)'
              END, extnamespace::regnamespace, c.oid) AS query
FROM pg_class c
JOIN pg_am am ON am.oid = c.relam
JOIN pg_extension ON extname = 'amcheck'
LEFT JOIN pg_index i ON i.indexrelid = c.oid
WHERE c.oid >= 16384 AND c.relpersistence <> 't' AND c.relkind IN ('r', 'm', 't', 'i')
  AND i.indisvalid IS NOT FALSE
  AND (am.amname IN ('heap', 'btree')
       OR am.amname = 'gin' AND EXISTS (SELECT FROM pg_proc WHERE proname = 'gin_index_check'))
ORDER BY c.oid;
