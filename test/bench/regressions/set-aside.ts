/**
 * Two regressions in each area, of the same kind as those in tuning.ts. They measure the explorer on patches that
 * it was not tuned to, so do not read on if you work on it.
 */
import { inFile, inType, lines } from '../edits';

export const SET_ASIDE = {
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
};
