/** Regressions that were once set aside. Their results have been seen, so the explorer may be tuned to them. */
import { inFile, inType, lines, within, withoutFunction } from '../edits';

/** Deletes a static function that has no prototype, with the comment above it. */
const withoutDefinition = (file, name) => withoutFunction(file, name)[1];

export const USED = {
  like_backtracks: {
    area: 'data types',
    needs: 'a LIKE pattern with several % whose first pieces match often and whose last does not',
    metric: 'elapsed',
    edits: [
      inFile(
        'utils/adt/like_match.c',
        /\t{3}\/\*\n\t{3} \* End of text with no match, so[^]*?LIKE_ABORT;/,
        '\t\t\t/* No place in the text matches the rest of the pattern. */\n\t\t\treturn LIKE_FALSE;',
      ),
    ],
    reproducer: `-- @kind cpu
-- @setup
CREATE TABLE t AS SELECT repeat('a b ', 25) || g AS s FROM generate_series(1, 1000) g;
VACUUM ANALYZE t;
-- @measure
SELECT count(*) FROM t WHERE s LIKE '%a%b%a%z%';
`,
  },
  default_partition_forbids_order: {
    area: 'planner',
    needs:
      'ORDER BY the key with a LIMIT and a filter, on range partitions whose default partition is pruned',
    metric: 'elapsed',
    edits: [
      lines(
        'partitioning/partbounds.c:partitions_are_ordered',
        'However, if a DEFAULT',
        'live_parts))',
        '\t\t\t * A DEFAULT partition has no place in that order.\n\t\t\t */\n\t\t\tif (!partition_bound_has_default(boundinfo))\n',
      ),
    ],
    reproducer: `-- @kind cpu
-- @set max_parallel_workers_per_gather=0
-- @setup
CREATE TABLE t (k int, v int) PARTITION BY RANGE (k);
SELECT format('CREATE TABLE t%s PARTITION OF t FOR VALUES FROM (%s) TO (%s)', g, g * 10000, (g + 1) * 10000)
FROM generate_series(0, 19) g \\gexec
CREATE TABLE rest PARTITION OF t DEFAULT;
INSERT INTO t SELECT g, g % 10000 FROM generate_series(0, 199999) g;
CREATE INDEX ON t (k);
VACUUM ANALYZE t;
-- @measure
SELECT * FROM t WHERE k >= 0 AND k < 200000 AND v + 0 > 9000 ORDER BY k LIMIT 5;
`,
  },
  brin_blocks_hot: {
    area: 'access methods',
    needs: 'updates of a column that only a BRIN index covers, in a table with other indexes and free space',
    metric: 'wal',
    edits: [
      lines(
        'utils/cache/relcache.c:RelationGetIndexAttrBitmap',
        'If the index is summarizing',
        'attrs = &hotblockingattrs;',
        '\t\t/* A change to any indexed column needs new index entries. */\n\t\tattrs = &hotblockingattrs;\n',
      ),
    ],
    reproducer: `-- @kind cpu
-- @setup
CREATE TABLE t (id int PRIMARY KEY, a int UNIQUE, b int UNIQUE, seen int) WITH (fillfactor = 40);
INSERT INTO t SELECT g, g, g, 0 FROM generate_series(1, 1000) g;
CREATE INDEX ON t USING brin (seen);
VACUUM ANALYZE t;
-- @measure
DO $$ BEGIN FOR i IN 1..20 LOOP UPDATE t SET seen = i; COMMIT; END LOOP; END $$;
`,
  },
  array_subscript_walks: {
    area: 'data types',
    needs: 'subscripts far into a long array of fixed-width elements without NULLs',
    metric: 'elapsed',
    edits: [lines('utils/adt/arrayfuncs.c:array_seek', 'easy if fixed-size', 'typalign));\n')],
    reproducer: `-- @kind cpu
-- @measure
SELECT sum(a[i]) FROM (SELECT array_agg(g) AS a FROM generate_series(1, 15000) g) s, generate_series(1, 15000) i;
`,
  },
  not_in_searched_linearly: {
    area: 'planner',
    needs: 'NOT IN with a long list of constants, over many rows',
    metric: 'elapsed',
    edits: [
      lines('optimizer/util/clauses.c:convert_saop_to_hashed_saop_walker', '/* !saop->useOr */', '\n\t\t\t}'),
    ],
    reproducer: `-- @kind cpu
-- @setup
CREATE TABLE t AS SELECT g AS k FROM generate_series(1, 100000) g;
VACUUM ANALYZE t;
SELECT string_agg(g::text, ',') AS list FROM generate_series(1, 500) g \\gset
-- @measure
SELECT count(*) FROM t WHERE k NOT IN (:list);
`,
  },
  subcommit_scans_relcache: {
    area: 'catalog caches',
    needs: 'many subtransactions in a session that has opened thousands of relations',
    metric: 'elapsed',
    edits: [
      lines('utils/cache/relcache.c:AtEOSubXact_RelationCache', 'int\t\t\ti;'),
      lines(
        'utils/cache/relcache.c:AtEOSubXact_RelationCache',
        'Unless the eoxact_list',
        "Don't reset the list",
        `\t/* The cleanup leaves alone what this subtransaction did not touch. */
\thash_seq_init(&status, RelationIdCache);
\twhile ((idhentry = hash_seq_search(&status)) != NULL)
\t\tAtEOSubXact_cleanup(idhentry->reldesc, isCommit, mySubid, parentSubid);
`,
      ),
    ],
    reproducer: `-- @kind cpu
-- @setup
DO $$ BEGIN FOR i IN 1..2000 LOOP EXECUTE format('CREATE VIEW v%s AS SELECT 1', i); END LOOP; END $$;
VACUUM ANALYZE pg_class;
-- @before
DO $$ BEGIN FOR i IN 1..2000 LOOP EXECUTE format('TABLE v%s', i); END LOOP; END $$;
-- @measure
DO $$ DECLARE n int; BEGIN
  FOR i IN 1..5000 LOOP
    BEGIN n := 100 / i; EXCEPTION WHEN division_by_zero THEN END;
  END LOOP;
END $$;
`,
  },
  gin_ignores_frequency: {
    area: 'access methods',
    needs: 'a GIN search for a very common key together with a rare one',
    metric: 'elapsed',
    edits: [
      inFile(
        'access/gin/ginget.c',
        /\/\*\n(?: \*.*\n)+static int\nentryIndexByFrequencyCmp[^]*?\n\}\n\n/,
        '',
      ),
      lines('access/gin/ginget.c:startScanKey', 'qsort_arg(', 'key);'),
      inFile(
        'access/gin/ginget.c',
        /To maximize skipping,[^]*?order, until/,
        'We put entries into the required set in the\n\t * order of the query, until',
      ),
    ],
    reproducer: `-- @kind cpu
-- @setup
CREATE TABLE t AS SELECT ARRAY[0, g] AS tags FROM generate_series(1, 100000) g;
CREATE INDEX ON t USING gin (tags);
VACUUM ANALYZE t;
-- @measure
SELECT sum((SELECT count(*) FROM t WHERE tags @> ARRAY[0, g * 1000])) FROM generate_series(1, 100) g;
`,
  },
  empty_sets_leak: {
    area: 'executor',
    needs: 'a set-returning function in the select list that gives no rows for a long run of input',
    metric: 'memory',
    edits: [
      lines(
        'executor/nodeProjectSet.c:ExecProjectSet',
        'Reset argument context',
        'MemoryContextReset(node->argcontext);\n',
      ),
      inFile(
        'executor/nodeProjectSet.c',
        /\t\/\*\n\t \* Get another input tuple/,
        "\t/* The last scan tuple is done with, and so are its SRFs' arguments. */\n\tMemoryContextReset(node->argcontext);\n\n$&",
      ),
      inFile('executor/nodeProjectSet.c', /\n\t\t\/\*\n\t\t \* When we do loop back[^]*?\(econtext\);\n/, ''),
    ],
    reproducer: `-- @kind cpu
-- @set max_parallel_workers_per_gather=0
-- @setup
CREATE TABLE t AS SELECT md5(g::text) AS s FROM generate_series(1, 100000) g;
VACUUM ANALYZE t;
-- @measure
SELECT count(*) FROM (SELECT regexp_matches(s || s, '^x', 'g') FROM t) m;
`,
  },
  prefix_decompresses_all: {
    area: 'data types',
    needs: 'a short prefix of long compressed values',
    metric: 'elapsed',
    edits: [
      lines(
        'access/common/detoast.c:detoast_attr_slice',
        'For compressed values, we need',
        'toast_fetch_datum(attr);',
        '\t\t/* A compressed value is fetched whole. */\n\t\tpreslice = toast_fetch_datum(attr);\n',
      ),
      lines(
        'access/common/detoast.c:detoast_attr_slice',
        'Decompress enough',
        'toast_decompress_datum(tmp);',
        '\t\tpreslice = toast_decompress_datum(tmp);\n',
      ),
      lines('access/common/detoast.c', 'static struct varlena *toast_decompress_datum_slice'),
      inFile('access/common/detoast.c', /\/\* -+\n \* toast_decompress_datum_slice[^]*?\n\}\n\n/, ''),
    ],
    reproducer: `-- @kind cpu
-- @setup
CREATE TABLE t AS SELECT repeat(md5(g::text), 3000) AS s FROM generate_series(1, 1000) g;
VACUUM ANALYZE t;
-- @measure
SELECT count(*) FROM t WHERE substr(s, 1, 2) = 'c4';
`,
  },
  moving_frames_recomputed: {
    area: 'executor',
    needs: 'an aggregate over a wide window frame whose start moves',
    metric: 'elapsed',
    edits: [
      lines(
        'executor/nodeWindowAgg.c:initialize_peragg',
        'else if (winstate->frameOptions & FRAMEOPTION_START_UNB',
        "let's use it",
        '\telse\n\t\tuse_ma_code = false;\t/* the plain transition function is cheaper */\n',
      ),
    ],
    reproducer: `-- @kind cpu
-- @setup
CREATE TABLE t AS SELECT g AS k FROM generate_series(1, 10000) g;
VACUUM ANALYZE t;
-- @measure
SELECT max(total) FROM (SELECT sum(k) OVER (ORDER BY k ROWS 200 PRECEDING) AS total FROM t) s;
`,
  },
  search_path_recomputed: {
    area: 'catalog caches',
    needs: 'many calls of a function that sets a search_path of several schemas',
    metric: 'elapsed',
    edits: [
      lines(
        'catalog/namespace.c:cachedNamespacePath',
        'An OOM may have',
        'entry->forceRecompute = ',
        `\t/* Derive the path afresh, so that it can never be stale. */
\tlist_free(entry->oidlist);
\tlist_free(entry->finalPath);
\tentry->oidlist = entry->finalPath = NIL;

\toldcxt = MemoryContextSwitchTo(SearchPathCacheContext);
\tentry->oidlist = preprocessNamespacePath(searchPath, roleid, &entry->temp_missing);
\tentry->finalPath = finalNamespacePath(entry->oidlist, &entry->firstNS);
\tMemoryContextSwitchTo(oldcxt);
`,
      ),
      inFile('catalog/namespace.c', '\t}\n\n\treturn entry;', '\n\treturn entry;'),
    ],
    reproducer: `-- @kind cpu
-- @setup
SELECT format('CREATE SCHEMA s%s', g) FROM generate_series(1, 20) g \\gexec
SELECT string_agg('s' || g, ', ') AS schemas FROM generate_series(1, 20) g \\gset
CREATE FUNCTION next(i int) RETURNS int LANGUAGE plpgsql SET search_path = :schemas AS 'BEGIN RETURN i + 1; END';
-- @measure
SELECT sum(next(g)) FROM generate_series(1, 30000) g;
`,
  },
  self_join_kept: {
    area: 'planner',
    needs: 'a table that is joined to itself on a unique key',
    metric: 'elapsed',
    edits: [lines('optimizer/plan/planmain.c:query_planner', 'Remove self joins', 'joinlist);\n')],
    reproducer: `-- @kind cpu
-- @set max_parallel_workers_per_gather=0
-- @setup
CREATE TABLE t (id int PRIMARY KEY, v int);
INSERT INTO t SELECT g, g % 100 FROM generate_series(1, 100000) g;
VACUUM ANALYZE t;
-- @measure
SELECT sum(a.v + b.v) FROM t a JOIN t b USING (id);
`,
  },
  gist_built_by_insertion: {
    area: 'access methods',
    needs: 'building a GiST index on many values of a type that can be sorted for it',
    metric: 'elapsed',
    edits: [
      inFile(
        'access/gist/gistbuild.c',
        'Unless buffering mode was forced,',
        'If buffering was switched off,',
      ),
      inFile(
        'access/gist/gistbuild.c',
        'buildMode != GIST_BUFFERING_STATS',
        'buildMode == GIST_BUFFERING_DISABLED',
      ),
    ],
    reproducer: `-- @kind cpu
-- @setup
CREATE TABLE t AS SELECT point(g * 7919 % 1009, g * 31 % 997) AS p FROM generate_series(1, 40000) g;
VACUUM ANALYZE t;
-- @measure
CREATE INDEX ON t USING gist (p);
`,
  },
  regexp_split_counts_from_start: {
    area: 'data types',
    needs: 'a long string that a regular expression splits into thousands of pieces, in a multibyte encoding',
    metric: 'elapsed',
    edits: [
      lines('utils/adt/regexp.c:build_regexp_split_result', '*buf = '),
      lines(
        'utils/adt/regexp.c:build_regexp_split_result',
        'if (buf)',
        'startpos));\n',
        `\treturn DirectFunctionCall3(text_substr, PointerGetDatum(splitctx->orig_str),
\t\t\t\t\t\t\t   Int32GetDatum(startpos + 1), Int32GetDatum(endpos - startpos));
`,
      ),
    ],
    reproducer: `-- @kind cpu
-- @measure
SELECT count(*) FROM regexp_split_to_table(repeat('word, ', 3000), ', *');
`,
  },
  empty_hash_table_probed: {
    area: 'executor',
    needs: 'a hash join whose hashed side turns out empty, and whose other side is large',
    metric: 'elapsed',
    edits: [
      lines(
        'executor/nodeHashjoin.c:ExecHashJoinImpl',
        'If the inner relation is completely',
        '\n\t\t\t\t}\n',
      ),
    ],
    reproducer: `-- @kind cpu
-- @set max_parallel_workers_per_gather=0
-- @setup
CREATE TABLE hashed AS SELECT g AS k, g % 10 AS x FROM generate_series(1, 2000) g;
CREATE TABLE probe AS SELECT g % 2000 AS k FROM generate_series(1, 200000) g;
VACUUM ANALYZE hashed, probe;
-- @measure
SELECT count(*) FROM probe JOIN hashed USING (k) WHERE x + 1 < 0;
`,
  },
  foreign_keys_reread: {
    area: 'catalog caches',
    needs: 'planning joins of a table that has dozens of foreign keys',
    metric: 'planning',
    edits: [
      lines('utils/cache/relcache.c:RelationGetFKeyList', '*oldlist;', 'oldcxt;'),
      lines('utils/cache/relcache.c:RelationGetFKeyList', 'Quick exit', 'rd_fkeylist;\n'),
      lines('utils/cache/relcache.c:RelationGetFKeyList', 'We build the list', '*/'),
      lines('utils/cache/relcache.c:RelationGetFKeyList', 'Now save a copy', 'list_free_deep(oldlist);\n'),
    ],
    reproducer: `-- @kind cpu
-- @setup
CREATE TABLE code (id int PRIMARY KEY);
CREATE TABLE note (id int);
SELECT format('CREATE TABLE fact (id int, %s)', string_agg(format('c%s int REFERENCES code', g), ', '))
FROM generate_series(1, 80) g \\gexec
-- @measure
DO $$ BEGIN FOR i IN 1..1000 LOOP EXECUTE 'SELECT 1 FROM fact JOIN note USING (id)'; END LOOP; END $$;
`,
  },
  old_versions_split_pages: {
    area: 'access methods',
    needs: 'repeated updates that are not HOT, of rows with other indexes whose columns stay the same',
    metric: 'size',
    edits: [
      lines(
        'access/nbtree/nbtinsert.c:_bt_delete_or_dedup_one_page',
        'Perform bottom-up index deletion pass',
        'return;\n',
      ),
    ],
    reproducer: `-- @kind cpu
-- @setup
CREATE TABLE t (a numeric, b numeric, c numeric, n int) WITH (autovacuum_enabled = off);
INSERT INTO t SELECT g, g, g, 0 FROM generate_series(1, 1000) g;
CREATE INDEX ON t (a, b);
CREATE INDEX ON t (b, c);
CREATE INDEX ON t (c, a);
CREATE INDEX ON t (n);
VACUUM ANALYZE t;
-- @measure
DO $$ BEGIN FOR i IN 1..30 LOOP UPDATE t SET n = i; COMMIT; END LOOP; END $$;
`,
  },
  index_end_sought_past_deleted_rows: {
    area: 'planner',
    needs: 'planning a range at the end of an index, where an open transaction has deleted many rows',
    metric: 'planning',
    edits: [
      lines(
        'utils/adt/selfuncs.c:get_actual_variable_endpoint',
        'SnapshotData SnapshotNon',
        '',
        '\tSnapshotData snapshot;\n',
      ),
      inFile(
        'utils/adt/selfuncs.c',
        /Instead, we use SnapshotNonVac[^]*?(?=\t \* Despite all this care)/,
        'A dirty snapshot accepts uncommitted rows, and rejects deleted ones.\n\t *\n',
      ),
      lines(
        'utils/adt/selfuncs.c:get_actual_variable_endpoint',
        'InitNonVacuumableSnapshot',
        'heapRel));',
        '\tInitDirtySnapshot(snapshot);\n',
      ),
      inFile('utils/adt/selfuncs.c', '&SnapshotNonVacuumable', '&snapshot'),
    ],
    reproducer: `-- @kind cpu
-- @setup
CREATE TABLE t AS SELECT g AS k FROM generate_series(1, 30000) g;
CREATE INDEX ON t (k);
VACUUM ANALYZE t;
-- @measure
BEGIN;
DELETE FROM t WHERE k > 20000;
DO $$ BEGIN FOR i IN 1..200 LOOP EXECUTE 'SELECT * FROM t WHERE k > 29990'; END LOOP; END $$;
ROLLBACK;
`,
  },
  buckets_never_added: {
    area: 'executor',
    needs: 'a hash join whose hashed side has far more rows than estimated, and still fits in memory',
    metric: 'elapsed',
    edits: [
      lines('executor/nodeHash.c:ExecHashTableInsert', 'Increase the (optimal) number', '\n\t\t}\n'),
      lines('executor/nodeHash.c:ExecHashTableInsert', 'ntuples = '),
    ],
    reproducer: `-- @kind cpu
-- @set max_parallel_workers_per_gather=0
-- @setup
CREATE TABLE hashed AS SELECT g AS k FROM generate_series(1, 80000) g;
CREATE TABLE probe AS TABLE hashed;
VACUUM ANALYZE hashed, probe;
-- @measure
SELECT count(*) FROM probe JOIN hashed USING (k) WHERE hashed.k % 1 = 0;
`,
  },
  domain_constraints_reread: {
    area: 'catalog caches',
    needs: 'many short statements that make values of a domain with CHECK constraints',
    metric: 'elapsed',
    edits: [
      lines(
        'utils/cache/typcache.c:InitDomainConstraintRef',
        'ref->tcache = lookup_type_cache',
        '',
        `\tref->tcache = lookup_type_cache(type_id, 0);
\t/* A new reference starts from what the catalog says now */
\tif (ref->tcache->typtype == TYPTYPE_DOMAIN)
\t\tload_domaintype_info(ref->tcache);
`,
      ),
    ],
    reproducer: `-- @kind cpu
-- @setup
CREATE DOMAIN quantity AS int CHECK (VALUE > 0) CHECK (VALUE < 1000000) CHECK (VALUE NOT IN (-1, -2, -3));
-- @measure
DO $$ BEGIN FOR i IN 1..10000 LOOP PERFORM i::quantity; END LOOP; END $$;
`,
  },
  window_runs_to_the_end: {
    area: 'planner',
    needs: 'an upper bound on the row_number() or rank() of a subquery with many rows',
    metric: 'elapsed',
    edits: [
      lines(
        'optimizer/path/allpaths.c:set_subquery_pathlist',
        'case PUSHDOWN_WINDOWCLAUSE_RUNCOND',
        'break;\n',
        '\t\t\t\tcase PUSHDOWN_WINDOWCLAUSE_RUNCOND:\n',
      ),
      withoutDefinition('optimizer/path/allpaths.c', 'check_and_push_window_quals'),
      withoutDefinition('optimizer/path/allpaths.c', 'find_window_run_conditions'),
    ],
    reproducer: `-- @kind cpu
-- @setup
CREATE TABLE t AS SELECT g AS k FROM generate_series(1, 100000) g;
CREATE INDEX ON t (k);
VACUUM ANALYZE t;
-- @measure
SELECT * FROM (SELECT k, row_number() OVER (ORDER BY k) AS place FROM t) s WHERE place <= 10;
`,
  },
  skip_scan_needs_support: {
    area: 'access methods',
    needs: "a search on a B-tree's second column, whose first is text or numeric and has few values",
    metric: 'elapsed',
    edits: [
      inFile(
        'access/nbtree/nbtpreprocesskeys.c',
        /^(\t+)if \(!OidIsValid\(skip_eq_ops_out\[attno_skip - 1\]\)\)\n\t+\{\n[^]*?\*\//gm,
        `$1if (!OidIsValid(skip_eq_ops_out[attno_skip - 1]) ||
$1\t!OidIsValid(get_opfamily_proc(opfamily, opcintype, opcintype, BTSKIPSUPPORT_PROC)))
$1{
$1\t/* The opclass cannot step from one value to the next */`,
      ),
    ],
    reproducer: `-- @kind cpu
-- @setup
CREATE TABLE t AS SELECT 'region ' || g % 4 AS region, g AS k FROM generate_series(1, 100000) g;
CREATE INDEX ON t (region, k);
VACUUM ANALYZE t;
-- @measure
SELECT * FROM t WHERE k = 54321;
`,
  },
  append_copies_array: {
    area: 'data types',
    needs: 'an array variable or aggregate state that grows to thousands of elements, one at a time',
    metric: 'elapsed',
    edits: [
      lines(
        'utils/adt/array_userfuncs.c:fetch_array_arg_replace_nulls',
        'PG_GETARG_EXPANDED_ARRAYX',
        '',
        `\t\t/* Work on a copy, so that an error leaves the argument as it was */
\t\teah = (ExpandedArrayHeader *)
\t\t\tDatumGetEOHP(expand_array(PG_GETARG_DATUM(argno), resultcxt, my_extra));
`,
      ),
    ],
    reproducer: `-- @kind cpu
-- @measure
DO $$ DECLARE a int[] := '{}'; BEGIN FOR i IN 1..10000 LOOP a := a || i; END LOOP; END $$;
`,
  },
  rescans_visit_all_partitions: {
    area: 'executor',
    needs: 'many partitions, and a value for their key that comes from an outer row or a subquery',
    metric: 'elapsed',
    edits: [
      lines(
        'executor/nodeAppend.c:ExecInitAppend',
        'When no run-time pruning is required',
        'do_exec_prune',
        '\t\t/* The subplans that are left apply their own quals to any parameter. */\n\t\tif (nplans > 0)\n',
      ),
      lines('executor/nodeAppend.c:ExecReScanAppend', 'If any PARAM_EXEC Params', '\n\t}\n'),
    ],
    reproducer: `-- @kind cpu
-- @set jit=off
-- @setup
CREATE TABLE t (k int PRIMARY KEY, v int) PARTITION BY HASH (k);
SELECT format('CREATE TABLE t%s PARTITION OF t FOR VALUES WITH (MODULUS 32, REMAINDER %s)', g, g)
FROM generate_series(0, 31) g \\gexec
INSERT INTO t SELECT g, g FROM generate_series(1, 50000) g;
VACUUM ANALYZE t;
-- @measure
SELECT sum((SELECT v FROM t WHERE k = g)) FROM generate_series(1, 5000) g;
`,
  },
  any_type_change_drops_plans: {
    area: 'catalog caches',
    needs: 'a cached plan that is costly to make, used between creations of unrelated temporary tables',
    metric: 'elapsed',
    edits: [
      inFile('utils/cache/plancache.c', 'TYPEOID, PlanCacheObjectCallback', 'TYPEOID, PlanCacheSysCallback'),
      inFile('utils/cache/plancache.c', 'for PROCOID and TYPEOID caches', 'for the PROCOID cache'),
    ],
    reproducer: `-- @kind cpu
-- @setup
SELECT format('CREATE TABLE t%s AS SELECT 1 AS k', g) FROM generate_series(1, 7) g \\gexec
VACUUM ANALYZE t1, t2, t3, t4, t5, t6, t7;
-- @measure
DO $$ BEGIN
  FOR i IN 1..60 LOOP
    CREATE TEMP TABLE scratch (n int);
    PERFORM FROM t1 NATURAL JOIN t2 NATURAL JOIN t3 NATURAL JOIN t4 NATURAL JOIN t5 NATURAL JOIN t6 NATURAL JOIN t7;
    DROP TABLE scratch;
  END LOOP;
END $$;
`,
  },
  addresses_sorted_unabbreviated: {
    area: 'data types',
    needs: 'a sort of many different inet or cidr values',
    metric: 'elapsed',
    edits: [
      lines('utils/adt/network.c:network_sortsupport', 'if (ssup->abbreviate)', '\n\t}\n'),
      ...withoutFunction('utils/adt/network.c', 'network_abbrev_abort'),
      ...withoutFunction('utils/adt/network.c', 'network_abbrev_convert'),
      lines('utils/adt/network.c', 'An IPv4 netmask size', '} network_sortsupport_state;\n'),
      ...inType('network', '#include "lib/hyperloglog.h"\n', ''),
    ],
    reproducer: `-- @kind cpu
-- @set work_mem=64MB
-- @set max_parallel_workers_per_gather=0
-- @setup
CREATE TABLE t AS SELECT '0.0.0.0'::inet + abs(hashint4(g)::bigint) AS address FROM generate_series(1, 200000) g;
VACUUM ANALYZE t;
-- @measure
SELECT address FROM t ORDER BY address OFFSET 199999;
`,
  },
  dependent_columns_grouped: {
    area: 'planner',
    needs: 'GROUP BY a primary key together with wide columns of the same table',
    metric: 'elapsed',
    edits: [lines('optimizer/plan/planmain.c:query_planner', 'Remove any redundant GROUP BY', '(root);\n')],
    reproducer: `-- @kind cpu
-- @set max_parallel_workers_per_gather=0
-- @setup
CREATE TABLE product (id int PRIMARY KEY, name text, description text);
INSERT INTO product SELECT g, md5(g::text), repeat(md5(g::text), 30) FROM generate_series(1, 200) g;
CREATE TABLE sale AS SELECT g % 200 + 1 AS product_id FROM generate_series(1, 100000) g;
VACUUM ANALYZE product, sale;
-- @measure
SELECT max(n) FROM (
  SELECT count(*) AS n FROM product JOIN sale ON product_id = id GROUP BY id, name, description
) s;
`,
  },
  frozen_pages_vacuumed_again: {
    area: 'access methods',
    needs: 'an aggressive VACUUM of a table that is mostly frozen already',
    metric: 'elapsed',
    edits: [
      lines(
        'access/heap/vacuumlazy.c:find_next_unskippable_block',
        'Aggressive vacuums cannot skip',
        'break;\n',
      ),
      lines(
        'access/heap/vacuumlazy.c:find_next_unskippable_block',
        'DISABLE_PAGE_SKIPPING makes',
        'skipwithvm',
        '\t\t/* Aggressive vacuums and DISABLE_PAGE_SKIPPING look at every page */\n\t\tif (vacrel->aggressive || !vacrel->skipwithvm)\n',
      ),
    ],
    reproducer: `-- @kind cpu
-- @setup
CREATE TABLE t AS SELECT g AS k FROM generate_series(1, 600000) g;
VACUUM (FREEZE, ANALYZE) t;
-- @measure
VACUUM (FREEZE, SKIP_DATABASE_STATS) t;
VACUUM (FREEZE, SKIP_DATABASE_STATS) t;
VACUUM (FREEZE, SKIP_DATABASE_STATS) t;
`,
  },
  constant_distinct_reads_all: {
    area: 'planner',
    needs: 'DISTINCT on columns that the WHERE clause fixes to one value each, with many matching rows',
    metric: 'elapsed',
    edits: [
      lines(
        'optimizer/plan/planner.c:create_final_distinct_paths',
        'distinct_pathkeys may have become empty',
        'numDistinctRows));\n',
        `\t\t\t\t/* With no keys left, Unique takes all rows to be equal. */
\t\t\t\tadd_path(distinct_rel, (Path *)
\t\t\t\t\t\t create_upper_unique_path(root, distinct_rel, sorted_path,
\t\t\t\t\t\t\t\t\t\t\t\t  list_length(root->distinct_pathkeys),
\t\t\t\t\t\t\t\t\t\t\t\t  numDistinctRows));
`,
      ),
    ],
    reproducer: `-- @kind cpu
-- @set max_parallel_workers_per_gather=0
-- @setup
CREATE TABLE t AS SELECT g % 10 AS k FROM generate_series(1, 200000) g;
VACUUM ANALYZE t;
-- @measure
SELECT DISTINCT k FROM t WHERE k = 3;
`,
  },
  join_relations_searched_linearly: {
    area: 'planner',
    needs: 'an exhaustive join search over a star of a dozen or more tables',
    metric: 'planning',
    edits: [
      lines('optimizer/util/relnode.c:find_join_rel', 'Switch to using hash', 'build_join_rel_hash(root);\n'),
      lines(
        'optimizer/util/relnode.c:find_join_rel',
        'Use either hashtable',
        'return rel;\n\t\t}\n',
        `\tforeach_node(RelOptInfo, rel, root->join_rel_list)
\t{
\t\tif (bms_equal(rel->relids, relids))
\t\t\treturn rel;
\t}
`,
      ),
      inFile('optimizer/util/relnode.c', /\/\*\n \* build_join_rel_hash\n[^]*?\n\}\n\n/, ''),
      inFile('optimizer/util/relnode.c', /\n\t\/\* store it into the auxiliary[^]*?\n\t\}\n/, ''),
      lines('optimizer/util/relnode.c', 'typedef struct JoinHashEntry', '} JoinHashEntry;\n'),
    ],
    reproducer: `-- @kind cpu
-- @set geqo=off
-- @set join_collapse_limit=20
-- @setup
CREATE TABLE code (id int);
SELECT format('CREATE TABLE fact (%s)', string_agg(format('c%s int', g), ', '))
FROM generate_series(1, 13) g \\gexec
VACUUM ANALYZE code, fact;
SELECT string_agg(format('JOIN code d%s ON d%1$s.id = c%1$s', g), ' ') AS joins FROM generate_series(1, 13) g \\gset
-- @measure
SELECT count(*) FROM fact :joins;
`,
  },
  spilled_window_spooled_by_row: {
    area: 'executor',
    needs: 'a window function that keeps more rows than work_mem holds, in a long partition',
    metric: 'elapsed',
    edits: [lines('executor/nodeWindowAgg.c:spool_tuples', 'If the tuplestore has spilled', 'pos = -1;\n')],
    reproducer: `-- @kind cpu
-- @set work_mem=64kB
-- @setup
CREATE TABLE t AS SELECT g AS k FROM generate_series(1, 50000) g;
VACUUM ANALYZE t;
-- @measure
SELECT sum(earlier) FROM (SELECT lag(k, k % 2) OVER () AS earlier FROM t) s;
`,
  },
  function_rerun_for_any_parameter: {
    area: 'executor',
    needs: 'a costly function in FROM, rescanned for a parameter that only its filter uses',
    metric: 'elapsed',
    edits: [
      lines('executor/nodeFunctionscan.c:ExecReScanFunctionScan', 'FunctionScan *scan ='),
      lines(
        'executor/nodeFunctionscan.c:ExecReScanFunctionScan',
        'ListCell',
        'i++;\n',
        `\t\tfor (i = 0; i < node->nfuncs; i++)
\t\t{
\t\t\tFunctionScanPerFuncState *fs = &node->funcstates[i];

\t\t\tif (fs->tstore != NULL)
\t\t\t\ttuplestore_end(fs->tstore);
\t\t\tfs->tstore = NULL;
\t\t\tfs->rowcount = -1;
\t\t}
`,
      ),
      inFile(
        'executor/nodeFunctionscan.c',
        /recompute if an\n.*changed parameters,/,
        'recompute if any\n\t * parameter has changed,',
      ),
    ],
    reproducer: `-- @kind cpu
-- @set jit=off
-- @measure
SELECT sum((SELECT count(*) FROM regexp_split_to_table(repeat('one, three, ', 100), ', *') w WHERE length(w) = g))
FROM generate_series(1, 500) g;
`,
  },
  nulls_checked_for_uniqueness: {
    area: 'access methods',
    needs: 'inserts of very many NULLs into a unique B-tree',
    metric: 'elapsed',
    edits: [
      lines(
        'access/nbtree/nbtinsert.c:_bt_doinsert',
        'if (checkingunique)',
        '\n\t}',
        '\t/* No (heapkeyspace) scantid until uniqueness established */\n\tif (checkingunique)\n\t\titup_key->scantid = NULL;\n',
      ),
      inFile(
        'access/nbtree/nbtinsert.c',
        /(\t\/\* Assume unique until[^]*?)\tAssert\(!itup_key->anynullkeys\);\n/,
        '$1',
      ),
      inFile(
        'access/nbtree/nbtinsert.c',
        /(\t\/\* Assume unique until.*\n.*\n\n)/,
        '$1\t/* A NULL is equal to nothing */\n\tif (itup_key->anynullkeys)\n\t\treturn InvalidTransactionId;\n\n',
      ),
    ],
    reproducer: `-- @kind cpu
-- @setup
CREATE TABLE t (k int, code numeric UNIQUE);
-- @measure
INSERT INTO t SELECT g, NULL FROM generate_series(1, 50000) g;
`,
  },
  gist_revisits_dead_rows: {
    area: 'access methods',
    needs: 'repeated plain scans of a GiST index over rows that are deleted and not yet vacuumed',
    metric: 'elapsed',
    edits: [
      inFile('access/gist/gistget.c', /\/\*\n \* gistkillitems\(\)[^]*?\n\}\n\n/, ''),
      lines('access/gist/gistget.c:gistgettuple', 'if (scan->kill_prior_tuple &&', '\n\t\t\t\t}'),
      lines('access/gist/gistget.c:gistgettuple', 'Check the last returned tuple', '\n\t\t\t}'),
      lines('access/gist/gistget.c:gistgettuple', 'so->numKilled > 0', 'gistkillitems(scan);\n'),
      lines('access/gist/gistget.c:gistgettuple', 'save current item BlockNumber', 'item->blkno;\n'),
    ],
    reproducer: `-- @kind cpu
-- @set enable_seqscan=off
-- @set enable_bitmapscan=off
-- @set jit=off
-- @setup
CREATE TABLE t (k int, p point) WITH (autovacuum_enabled = off);
INSERT INTO t SELECT g, point(g * 7919 % 1009, g * 31 % 997) FROM generate_series(1, 10000) g;
CREATE INDEX ON t USING gist (p);
VACUUM ANALYZE t;
-- @measure
DELETE FROM t WHERE k % 100 <> 0 AND p <@ box '(0, 0), (1100, 1100)';
SELECT sum((SELECT sum(k) FROM t WHERE p <@ box(point(0, 0), point(1000, 800 + g)))) FROM generate_series(1, 100) g;
`,
  },
  substring_sought_byte_by_byte: {
    area: 'data types',
    needs: 'a search for a long substring in long text',
    metric: 'elapsed',
    edits: [
      lines('utils/adt/varlena.c', 'Skip table for Boyer', 'skiptable[256];'),
      inFile('utils/adt/varlena.c', /\n\t\/\*\n\t \* Prepare the skip table[^]*?\n\t\}\n/, ''),
      lines('utils/adt/varlena.c:text_position_next_internal', 'skiptablemask = state'),
      lines('utils/adt/varlena.c:text_position_next_internal', 'No point in using B-M-H'),
      lines(
        'utils/adt/varlena.c:text_position_next_internal',
        'No match, so use the haystack',
        'hptr += state->skiptable',
        '\t\t\thptr++;\n',
      ),
    ],
    reproducer: `-- @kind cpu
-- @setup
CREATE TABLE t (s text);
ALTER TABLE t ALTER s SET STORAGE PLAIN;
INSERT INTO t SELECT repeat(md5(g::text), 200) FROM generate_series(1, 100) g;
VACUUM ANALYZE t;
-- @measure
SELECT count(*) FROM t, generate_series(1, 100) g WHERE strpos(s, g || repeat(' not in this row', 5)) > 0;
`,
  },
  json_escaped_byte_by_byte: {
    area: 'data types',
    needs: 'long strings with little to escape, written out as JSON',
    metric: 'elapsed',
    edits: [
      ...inType('json', '#include "port/simd.h"\n', ''),
      lines('utils/adt/json.c', 'Define the number of bytes that escape', 'FLUSH_AFTER 512\n'),
      lines('utils/adt/json.c:escape_json_with_len', 'vlen;', '\n'),
      lines(
        'utils/adt/json.c:escape_json_with_len',
        'Figure out how many bytes',
        '\ndone:',
        `\tappendStringInfoCharMacro(buf, '"');

\tfor (int i = 0; i < len; i++)
\t\tescape_json_char(buf, str[i]);

`,
      ),
    ],
    reproducer: `-- @kind cpu
-- @setup
CREATE TABLE t AS SELECT repeat(md5(g::text), 50) AS s FROM generate_series(1, 5000) g;
VACUUM ANALYZE t;
-- @measure
SELECT sum(pg_column_size(to_json(s))) FROM t;
`,
  },
  partition_constraint_rebuilt: {
    area: 'catalog caches',
    needs: 'many short statements that write straight to a partition with a long list of values',
    metric: 'elapsed',
    edits: [
      lines('utils/cache/partcache.c:generate_partition_qual', 'MemoryContext oldcxt;'),
      lines('utils/cache/partcache.c:generate_partition_qual', 'If we already cached', 'rd_partcheck);\n'),
      lines('utils/cache/partcache.c:generate_partition_qual', "Assert that we're not", 'valid = true;\n'),
    ],
    reproducer: `-- @kind cpu
-- @setup
CREATE TABLE t (k int) PARTITION BY LIST (k);
SELECT format('CREATE TABLE part PARTITION OF t FOR VALUES IN (%s)', string_agg(g::text, ','))
FROM generate_series(1, 200) g \\gexec
-- @measure
DO $$ BEGIN FOR i IN 1..1000 LOOP INSERT INTO part VALUES (i % 200 + 1); END LOOP; END $$;
`,
  },
  operators_resolved_afresh: {
    area: 'catalog caches',
    needs: 'parsing many operators whose operands need an implicit cast, such as comparisons of varchar',
    metric: 'elapsed',
    edits: [
      lines('parser/parse_oper.c:oper', 'OprCacheKey key;', 'key_ok;'),
      lines('parser/parse_oper.c:oper', 'Try to find the mapping', '\n\t}\n'),
      lines(
        'parser/parse_oper.c:oper',
        'if (HeapTupleIsValid(tup))',
        'else if (!noError)',
        '\tif (!HeapTupleIsValid(tup) && !noError)\n',
      ),
    ],
    reproducer: `-- @kind cpu
-- @setup
CREATE TABLE t (a varchar, b varchar);
VACUUM ANALYZE t;
-- @measure
DO $$ BEGIN
  FOR i IN 1..500 LOOP EXECUTE 'SELECT ' || repeat('a = b, a < b, ', 10) || '1 FROM t'; END LOOP;
END $$;
`,
  },
  predicate_column_needs_heap: {
    area: 'planner',
    needs: "a query that a partial index covers, but for a column which only the index's predicate names",
    metric: 'elapsed',
    edits: [
      lines(
        'optimizer/path/indxpath.c:check_index_only',
        'Add all the attributes used by restriction',
        'checked explicitly',
        '\t/*\n\t * Add all the attributes used by restriction clauses.\n',
      ),
      lines(
        'optimizer/path/indxpath.c:check_index_only',
        'index->indrestrictinfo',
        '',
        '\tforeach(lc, rel->baserestrictinfo)\n',
      ),
    ],
    reproducer: `-- @kind cpu
-- @set max_parallel_workers_per_gather=0
-- @setup
CREATE TABLE t AS SELECT g AS k, g % 20 AS state, repeat('x', 300) AS pad FROM generate_series(1, 100000) g;
CREATE INDEX ON t (k) WHERE state = 0;
VACUUM ANALYZE t;
-- @measure
SELECT sum((SELECT sum(k) FROM t WHERE state = 0 AND k > g)) FROM generate_series(1, 10) g;
`,
  },
  range_containment_not_indexed: {
    area: 'planner',
    needs: 'a column with a B-tree, tested for containment in a narrow constant range that has both bounds',
    metric: 'elapsed',
    edits: [
      lines(
        'utils/adt/rangetypes.c:find_simplified_clause',
        'When both bounds are present',
        'cpu_operator_cost)\n',
        '\t\t\t/* Two comparisons would evaluate the elemExpr twice. */\n\t\t\treturn NULL;\n',
      ),
      lines('utils/adt/rangetypes.c:find_simplified_clause', 'Copy the elemExpr if', 'copyObject'),
    ],
    reproducer: `-- @kind cpu
-- @set max_parallel_workers_per_gather=0
-- @setup
CREATE TABLE t AS SELECT g AS k FROM generate_series(1, 100000) g;
CREATE INDEX ON t (k);
VACUUM ANALYZE t;
-- @measure
SELECT count(*) FROM t WHERE k <@ int4range(500, 600);
`,
  },
  merge_join_reads_trailing_nulls: {
    area: 'executor',
    needs: 'a merge join over an index whose key is mostly NULL, while the other side has larger keys left',
    metric: 'elapsed',
    edits: ['MJEvalOuterValues', 'MJEvalInnerValues'].map((name) =>
      lines(
        `executor/nodeMergejoin.c:${name}`,
        'can we end the join early',
        'MJEVAL_NONMATCHABLE',
        '\t\t\t/* match is impossible */\n\t\t\tresult = MJEVAL_NONMATCHABLE;\n',
      ),
    ),
    reproducer: `-- @kind cpu
-- @set enable_hashjoin=off
-- @set enable_nestloop=off
-- @set max_parallel_workers_per_gather=0
-- @setup
CREATE TABLE sparse AS SELECT CASE WHEN g <= 500 THEN g END AS k FROM generate_series(1, 150000) g;
CREATE TABLE dense AS SELECT g AS k FROM generate_series(1, 1000) g;
CREATE INDEX ON sparse (k);
VACUUM ANALYZE sparse, dense;
-- @measure
SELECT count(*) FROM sparse JOIN dense USING (k);
`,
  },
  unique_lookups_never_cached: {
    area: 'executor',
    needs: 'a Memoize under a nested loop on a unique key, whose outer values repeat and find a row',
    metric: 'elapsed',
    edits: [
      inFile(
        'executor/nodeMemoize.c',
        /\t+\/\*\n.*If we only expect a single row[^]*?= node->singlerow;\n/,
        '',
      ),
      inFile('executor/nodeMemoize.c', / {2}However, there are cases where we\n[^]*?from the subnode\./, ''),
      lines('executor/nodeMemoize.c:ExecInitMemoize', 'Mark if we can assume', '= node->singlerow;'),
    ],
    reproducer: `-- @kind cpu
-- @set enable_hashjoin=off
-- @set enable_mergejoin=off
-- @set max_parallel_workers_per_gather=0
-- @setup
CREATE TABLE lookup (k int PRIMARY KEY, s text);
INSERT INTO lookup SELECT g, md5(g::text) FROM generate_series(1, 20000) g;
CREATE TABLE probe AS SELECT g % 20 + 1 AS k FROM generate_series(1, 50000) g;
VACUUM ANALYZE lookup, probe;
-- @measure
SELECT count(s) FROM probe LEFT JOIN lookup USING (k);
`,
  },
  scan_starts_among_nulls: {
    area: 'access methods',
    needs: 'a B-tree with very many NULLs, scanned from their end with a bound only on the far side',
    metric: 'elapsed',
    edits: [
      inFile(
        'access/nbtree/nbtsearch.c',
        /All keys \(with the exception of SK_SEARCHNULL[^]*?imply a NOT NULL/,
        'A skip array without a NULL element implies a NOT NULL',
      ),
      inFile('access/nbtree/nbtsearch.c', /\t+else if \(impliesNN == NULL\)\n.*\n/g, ''),
    ],
    reproducer: `-- @kind cpu
-- @setup
CREATE TABLE t AS SELECT CASE WHEN g <= 5000 THEN g END AS k FROM generate_series(1, 150000) g;
CREATE INDEX ON t (k);
VACUUM ANALYZE t;
-- @measure
SELECT sum((SELECT k FROM t WHERE k > g ORDER BY k DESC LIMIT 1)) FROM generate_series(1, 500) g;
`,
  },
  few_dead_rows_vacuum_indexes: {
    area: 'access methods',
    needs: 'VACUUM of a large indexed table in which only a few pages have dead rows',
    metric: 'elapsed',
    edits: [
      lines('access/heap/vacuumlazy.c:lazy_vacuum', 'bypass;', '\n'),
      lines(
        'access/heap/vacuumlazy.c:lazy_vacuum',
        'Consider bypassing index',
        'else if (lazy_vacuum_all_indexes',
        '\tif (lazy_vacuum_all_indexes(vacrel))\n',
      ),
      inFile('access/heap/vacuumlazy.c', /\/\*\n(?: \*.*\n)+#define BYPASS_THRESHOLD_PAGES.*\n\n/, ''),
      inFile(
        'access/heap/vacuumlazy.c',
        /(?:\t\/\* Consider index.*\n)?.*consider_bypass_optimization.*\n/g,
        '',
      ),
    ],
    reproducer: `-- @kind cpu
-- @set max_parallel_maintenance_workers=0
-- @setup
CREATE TABLE t WITH (autovacuum_enabled = off) AS SELECT g AS a, -g AS b FROM generate_series(1, 200000) g;
CREATE INDEX ON t (a);
CREATE INDEX ON t (b);
CREATE INDEX ON t (a, b);
VACUUM ANALYZE t;
-- @measure
DELETE FROM t WHERE a = 1;
VACUUM (SKIP_DATABASE_STATS) t;
DELETE FROM t WHERE a = 2;
VACUUM (SKIP_DATABASE_STATS) t;
DELETE FROM t WHERE a = 3;
VACUUM (SKIP_DATABASE_STATS) t;
`,
  },
  distant_paths_compared_by_segment: {
    area: 'data types',
    needs: 'a test for the crossing of paths that have many points and lie apart',
    metric: 'elapsed',
    edits: [
      lines('utils/adt/geo_ops.c:path_inter', 'b1,', 'b2;'),
      lines('utils/adt/geo_ops.c:path_inter', 'b1.high.x = b1.low.x', 'PG_RETURN_BOOL(false);\n'),
    ],
    reproducer: `-- @kind cpu
-- @setup
CREATE TABLE t AS SELECT path(polygon(40, circle(point(g * 10, g * 7), 1))) AS p FROM generate_series(1, 40) g;
VACUUM ANALYZE t;
-- @measure
SELECT count(*) FROM t a, t b WHERE a.p ?# b.p;
`,
  },
  unused_groups_captured: {
    area: 'data types',
    needs: 'regexp_replace() of long matches, with repeated groups that the replacement does not use',
    metric: 'elapsed',
    edits: [lines('utils/adt/varlena.c:replace_text_regexp', 'REG_NOSUB', '\n\t}\n')],
    reproducer: `-- @kind cpu
-- @setup
CREATE TABLE t AS SELECT repeat(g || ',', 40) || 'end' AS s FROM generate_series(1, 2000) g;
VACUUM ANALYZE t;
-- @measure
SELECT sum(length(regexp_replace(s, '(([0-9]+),)+', '...'))) FROM t;
`,
  },
  absent_names_not_remembered: {
    area: 'catalog caches',
    needs: 'many lookups of tables or types that come late in a long search_path',
    metric: 'elapsed',
    edits: [
      inFile(
        'utils/cache/catcache.c',
        within('SearchCatCacheMiss', 'ProcessingMode())\n\t\t\treturn NULL;\n'),
        `$&
\t\t/* There is no limit to the names that might be tried, so keep none. */
\t\tif (cache->id == RELNAMENSP || cache->id == TYPENAMENSP)
\t\t\treturn NULL;
`,
      ),
    ],
    reproducer: `-- @kind cpu
-- @setup
SELECT format('CREATE SCHEMA s%s', g) FROM generate_series(1, 30) g \\gexec
CREATE TABLE s30.t (k int);
VACUUM ANALYZE s30.t;
-- @before
SELECT set_config('search_path', string_agg('s' || g, ','), false) FROM generate_series(1, 30) g;
-- @measure
DO $$ BEGIN FOR i IN 1..2000 LOOP EXECUTE 'SELECT k FROM t'; END LOOP; END $$;
`,
  },
  record_types_hashed_by_width: {
    area: 'catalog caches',
    needs: 'thousands of anonymous row types with the same number of columns in one session',
    metric: 'elapsed',
    edits: [
      lines('access/common/tupdesc.c:hashRowType', 'int\t\t\ti;'),
      lines('access/common/tupdesc.c:hashRowType', 'for (i = 0', 'atttypid'),
    ],
    reproducer: `-- @kind cpu
-- @measure
DO $$
DECLARE
  types text[] := '{int2, int4, int8, text, date, bool, uuid, time}';
  query text;
BEGIN
  FOR query IN
    SELECT format('SELECT ROW(NULL::%s, NULL::%s, NULL::%s, NULL::%s)', a, b, c, d)
    FROM unnest(types) a, unnest(types) b, unnest(types) c, unnest(types) d
  LOOP
    EXECUTE query;
  END LOOP;
END $$;
`,
  },
  boolean_column_hides_order: {
    area: 'planner',
    needs: "ORDER BY an index's second column with a LIMIT, when its first is a boolean that WHERE fixes",
    metric: 'elapsed',
    edits: [
      lines(
        'optimizer/path/pathkeys.c:build_index_pathkeys',
        'Boolean index keys might be redundant',
        'break;',
        '\t\t\t/* This order is of no interest, so neither is that of later columns. */\n\t\t\tbreak;\n',
      ),
    ],
    reproducer: `-- @kind cpu
-- @set max_parallel_workers_per_gather=0
-- @setup
CREATE TABLE t AS SELECT g % 3 = 0 AS done, g AS k FROM generate_series(1, 150000) g;
CREATE INDEX ON t (done, k);
VACUUM ANALYZE t;
-- @measure
SELECT k FROM t WHERE NOT done ORDER BY k LIMIT 10;
`,
  },
  impossible_nulls_sought: {
    area: 'planner',
    needs: 'IS NULL on a column that is declared NOT NULL and has no index, in a large table',
    metric: 'elapsed',
    edits: [
      inFile(
        'optimizer/plan/initsplan.c',
        /\n\t\t\/\*\n\t\t \* Substitute the origin qual with constant-FALSE[^]*?\n\t\t\}\n/,
        '',
      ),
      inFile(
        'optimizer/plan/initsplan.c',
        /always apply the constant-TRUE and[^]*?must also be that/,
        'always apply the constant-TRUE transformation.  A qual which is always\n\t * true for a partitioned table must also be that',
      ),
    ],
    reproducer: `-- @kind cpu
-- @set max_parallel_workers_per_gather=0
-- @setup
CREATE TABLE t (k int, v int NOT NULL);
INSERT INTO t SELECT g, g FROM generate_series(1, 200000) g;
VACUUM ANALYZE t;
-- @measure
SELECT count(*) FROM t WHERE v IS NULL;
`,
  },
  shared_frame_finalized_by_row: {
    area: 'executor',
    needs: 'a window aggregate with a costly final function, over a frame that many rows share',
    metric: 'elapsed',
    edits: [
      lines(
        'executor/nodeWindowAgg.c:eval_windowaggregates',
        "If the frame didn't change compared",
        'return;\n\t}\n',
      ),
      inFile('executor/nodeWindowAgg.c', /\n\t\t\/\*\n\t\t \* save the result in case[^]*?= \*isnull;\n/, ''),
    ],
    reproducer: `-- @kind cpu
-- @setup
CREATE TABLE t AS SELECT g / 2000 AS batch, g AS k FROM generate_series(1, 20000) g;
VACUUM ANALYZE t;
-- @measure
SELECT sum(cardinality(peers)) FROM (SELECT array_agg(k) OVER (PARTITION BY batch) AS peers FROM t) s;
`,
  },
  subtracted_from_nothing: {
    area: 'executor',
    needs: 'a hashed EXCEPT or INTERSECT whose first input turns out empty, and whose second is large',
    metric: 'elapsed',
    edits: [
      inFile('executor/nodeSetOp.c', /^.*have_tuples = .*\n/gm, ''),
      lines(
        'executor/nodeSetOp.c:setop_fill_hash_table',
        'If the outer relation is empty',
        '\n\t}',
        `\t/* Count the inner plan's tuples in the groups that the outer plan made. */
\tfor (;;)
\t{
\t\tTupleTableSlot *innerslot = ExecProcNode(innerPlan);
\t\tTupleHashTable hashtable = setopstate->hashtable;
\t\tTupleHashEntryData *entry;

\t\tif (TupIsNull(innerslot))
\t\t\tbreak;

\t\tentry = LookupTupleHashEntry(hashtable, innerslot, NULL, NULL);
\t\tif (entry)
\t\t{
\t\t\tSetOpStatePerGroup pergroup = TupleHashEntryGetAdditional(hashtable, entry);

\t\t\tpergroup->numRight++;
\t\t}

\t\t/* Must reset expression context after each hashtable lookup */
\t\tResetExprContext(econtext);
\t}
`,
      ),
    ],
    reproducer: `-- @kind cpu
-- @set max_parallel_workers_per_gather=0
-- @setup
CREATE TABLE arrived AS SELECT g AS k FROM generate_series(1, 1000) g;
CREATE TABLE known AS SELECT g AS k FROM generate_series(1, 200000) g;
VACUUM ANALYZE arrived, known;
-- @measure
SELECT k FROM arrived WHERE k + 1 < 0 EXCEPT SELECT k FROM known;
`,
  },
  unchanged_toast_rewritten: {
    area: 'access methods',
    needs: 'updates of a small column, in rows that have another stored out of line',
    metric: 'wal',
    edits: [
      lines(
        'access/table/toast_helper.c:toast_tuple_init',
        'If the old value is stored on disk',
        '\n\t\t\t}',
        `\t\t\t/* The new row gets values of its own, so delete the old ones later. */
\t\t\tif (att->attlen == -1 && !ttc->ttc_oldisnull[i] &&
\t\t\t\tVARATT_IS_EXTERNAL_ONDISK(old_value))
\t\t\t{
\t\t\t\tttc->ttc_attr[i].tai_colflags |= TOASTCOL_NEEDS_DELETE_OLD;
\t\t\t\tttc->ttc_flags |= TOAST_NEEDS_DELETE_OLD;
\t\t\t}
`,
      ),
      inFile(
        'access/table/toast_helper.c',
        /We took care of UPDATE above,[^]*?we cannot reuse/,
        "An external value in the tuple is another row's, and is not reused",
      ),
    ],
    reproducer: `-- @kind cpu
-- @setup
CREATE TABLE t (n int, body text);
ALTER TABLE t ALTER body SET STORAGE EXTERNAL;
INSERT INTO t SELECT 0, repeat(md5(g::text), 300) FROM generate_series(1, 200) g;
VACUUM ANALYZE t;
-- @measure
DO $$ BEGIN FOR i IN 1..5 LOOP UPDATE t SET n = i; COMMIT; END LOOP; END $$;
`,
  },
  negation_scans_whole_gin: {
    area: 'access methods',
    needs: 'two conditions on a column with a GIN index, one selective and one that only excludes rows',
    metric: 'elapsed',
    edits: [
      lines('access/gin/ginscan.c:ginNewScanKey', 'numExcludeOnly;'),
      lines('access/gin/ginscan.c:ginNewScanKey', 'attrHasNormalScan[INDEX_MAX_KEYS]'),
      inFile('access/gin/ginscan.c', /\n\t\t\/\* Remember if we had any non-excludeOnly.*\n.*\n.*\n/, ''),
      lines(
        'access/gin/ginscan.c:ginNewScanKey',
        'Processing GIN_SEARCH_MODE_ALL scan keys',
        'pfree(tmpkeys);\n',
        `\t/* A GIN_SEARCH_MODE_ALL key needs a hidden entry that finds every item. */
\tfor (i = 0; i < so->nkeys; i++)
\t{
\t\tGinScanKey\tkey = &so->keys[i];

\t\tif (key->searchMode == GIN_SEARCH_MODE_ALL)
\t\t{
\t\t\tkey->excludeOnly = false;
\t\t\tginScanKeyAddHiddenEntry(so, key, GIN_CAT_EMPTY_QUERY);
\t\t}
\t}
`,
      ),
    ],
    reproducer: `-- @kind cpu
-- @set max_parallel_workers_per_gather=0
-- @setup
CREATE TABLE t AS SELECT format('a%s b%s c%s', g % 5000, g % 7, g % 100)::tsvector AS words
FROM generate_series(1, 60000) g;
CREATE INDEX ON t USING gin (words);
VACUUM ANALYZE t;
-- @measure
SELECT count(*) FROM t WHERE words @@ 'a42' AND words @@ '!b3';
SELECT count(*) FROM t WHERE words @@ 'a43' AND words @@ '!b4';
`,
  },
  lexemes_searched_linearly: {
    area: 'data types',
    needs: 'text search matches against a tsvector of a thousand or more lexemes',
    metric: 'elapsed',
    edits: [
      lines(
        'utils/adt/tsvector_op.c:checkcondition_str',
        'StopMiddle = StopLow +',
        '',
        '\t\t/* Visit the lexemes in the order in which they are stored */\n\t\tStopMiddle = StopLow;\n',
      ),
    ],
    reproducer: `-- @kind cpu
-- @measure
SELECT count(*) FROM generate_series(1, 5000) i
WHERE (SELECT array_to_tsvector(array_agg('w' || g)) FROM generate_series(1, 3000) g) @@ ('w' || i)::tsquery;
`,
  },
  few_patterns_kept_compiled: {
    area: 'data types',
    needs: 'between five and 32 regular expressions that are applied in turn to each row',
    metric: 'elapsed',
    edits: [
      lines(
        'utils/adt/regexp.c',
        'this is the maximum number of cached',
        '#define MAX_CACHED_RES',
        '/* compiled regular expressions can be large, so cache only a few */\n#ifndef MAX_CACHED_RES\n#define MAX_CACHED_RES\t4\n',
      ),
    ],
    reproducer: `-- @kind cpu
-- @setup
CREATE TABLE t AS SELECT md5(g::text) AS s FROM generate_series(1, 1000) g;
VACUUM ANALYZE t;
-- @measure
SELECT count(*) FROM t
WHERE s ~ ANY (ARRAY(SELECT '^' || g || '[a-f]{2}(00|ff)[0-9]+' FROM generate_series(1, 8) g));
`,
  },
  label_order_looked_up_each_time: {
    area: 'catalog caches',
    needs: 'many comparisons of enum labels that were added before existing ones',
    metric: 'elapsed',
    edits: [
      lines('utils/adt/enum.c', 'utils/typcache.h'),
      lines(
        'utils/adt/enum.c:enum_cmp_internal',
        'TypeCacheEntry *tcache;',
        'flinfo != NULL);',
        '\tOid\t\t\tlabels[2] = {arg1, arg2};\n\tfloat4\t\torder[2];\n',
      ),
      lines(
        'utils/adt/enum.c:enum_cmp_internal',
        'Locate the typcache entry',
        'return compare_values_of_enum',
        `\t/* Otherwise pg_enum has the order */
\tfor (int i = 0; i < 2; i++)
\t{
\t\tHeapTuple\ttup = SearchSysCache1(ENUMOID, ObjectIdGetDatum(labels[i]));

\t\tif (!HeapTupleIsValid(tup))
\t\t\tereport(ERROR,
\t\t\t\t\t(errcode(ERRCODE_INVALID_BINARY_REPRESENTATION),
\t\t\t\t\t errmsg("invalid internal value for enum: %u",
\t\t\t\t\t\t\tlabels[i])));
\t\torder[i] = ((Form_pg_enum) GETSTRUCT(tup))->enumsortorder;
\t\tReleaseSysCache(tup);
\t}

\treturn order[0] < order[1] ? -1 : 1;
`,
      ),
    ],
    reproducer: `-- @kind cpu
-- @set max_parallel_workers_per_gather=0
-- @setup
CREATE TYPE stage AS ENUM ('opened', 'closed');
SELECT format('ALTER TYPE stage ADD VALUE %L BEFORE %L', 'step' || g, 'closed') FROM generate_series(1, 20) g \\gexec
CREATE TABLE t AS SELECT ('step' || g % 3 + 1)::stage AS reached FROM generate_series(1, 50000) g;
VACUUM ANALYZE t;
-- @measure
SELECT count(*) FROM t WHERE reached < ALL (ARRAY(SELECT unnest(enum_range('step4'::stage, 'step20'))));
`,
  },
  index_predicates_parsed_again: {
    area: 'catalog caches',
    needs: 'many short statements on a table that has partial indexes with long predicates',
    metric: 'elapsed',
    edits: [
      lines('utils/cache/relcache.c:RelationGetIndexPredicate', 'MemoryContext oldcxt;'),
      lines('utils/cache/relcache.c:RelationGetIndexPredicate', 'Quick exit if we already', 'rd_indpred);\n'),
      lines(
        'utils/cache/relcache.c:RelationGetIndexPredicate',
        'We build the tree we intend',
        '*/',
        "\t/* Build the tree in the caller's context. */\n",
      ),
      lines('utils/cache/relcache.c:RelationGetIndexPredicate', 'Now save a copy', 'SwitchTo(oldcxt);\n'),
      inFile(
        'utils/cache/relcache.c',
        /We cache the result of transforming pg_index\.indpred[^]*?(?= \*\/)/,
        "The result is pg_index.indpred as an implicit-AND node tree, in the caller's\n * memory context, or NIL if the rel is not an index or has no predicate.\n",
      ),
    ],
    reproducer: `-- @kind cpu
-- @setup
CREATE TABLE t (k int, code int);
SELECT format('CREATE INDEX ON t (k) WHERE code IN (%s)', string_agg(g::text, ','))
FROM generate_series(0, 199) g GROUP BY g % 4 \\gexec
-- @measure
DO $$ BEGIN FOR i IN 1..1000 LOOP INSERT INTO t VALUES (i, i % 200); END LOOP; END $$;
`,
  },
};
