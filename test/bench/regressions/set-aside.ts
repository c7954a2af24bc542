/**
 * Two regressions in each area, of the same kind as those in tuning.ts. They measure the explorer on patches that
 * it was not tuned to, so do not read on if you work on it.
 */
import { inFile, lines } from '../edits';

export const SET_ASIDE = {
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
