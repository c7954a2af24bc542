/**
 * Regressions that read like clean-ups. Each undoes an optimisation or a fix, and loses only on the input that
 * it `needs`, which its reproducer gives. The explorer may be tuned to these.
 */
import { inFile, lines, within } from '../edits';

export const TUNING = {
  proofs_over_long_lists: {
    area: 'planner',
    needs: 'a long IN list, and a partial index whose predicate is another',
    metric: 'planning',
    edits: [
      lines(
        'optimizer/util/predtest.c',
        'Proof attempts involving large',
        '#define MAX_SAOP_ARRAY_SIZE\t\t100\n',
      ),
      inFile('optimizer/util/predtest.c', / \*\n \* This function also implements enf[^]*?(?= \*\/)/, ''),
      lines(
        'optimizer/util/predtest.c:predicate_classify',
        '*arrayval;',
        '\n\t\t\t}',
        '\t\t\tinfo->startup_fn = arrayconst_startup_fn;\n\t\t\tinfo->next_fn = arrayconst_next_fn;\n\t\t\tinfo->cleanup_fn = arrayconst_cleanup_fn;\n\t\t\treturn saop->useOr ? CLASS_OR : CLASS_AND;\n',
      ),
      inFile('optimizer/util/predtest.c', / &&\n.*<= MAX_SAOP_ARRAY_SIZE/, ''),
    ],
    reproducer: `-- @kind cpu
-- @setup
CREATE TABLE t AS SELECT g AS k FROM generate_series(1, 1000) g;
SELECT string_agg(g::text, ',') AS list FROM generate_series(1, 1000) g \\gset
CREATE INDEX ON t (k) WHERE k IN (:list);
VACUUM ANALYZE t;
-- @measure
SELECT count(*) FROM t WHERE k IN (:list, 0);
`,
  },
  unused_grouped_join_kept: {
    area: 'planner',
    needs: 'a left join to a grouped subquery, none of whose columns is used',
    metric: 'elapsed',
    edits: [lines('optimizer/plan/analyzejoins.c:rel_supports_distinctness', '== RTE_SUBQUERY', '\n\t}')],
    reproducer: `-- @kind cpu
-- @setup
CREATE TABLE customer AS SELECT g AS id FROM generate_series(1, 10000) g;
CREATE TABLE sale AS SELECT g % 10000 AS id, g AS amount FROM generate_series(1, 200000) g;
VACUUM ANALYZE customer, sale;
-- @measure
SELECT count(*) FROM customer LEFT JOIN (SELECT id, sum(amount) FROM sale GROUP BY id) s USING (id);
`,
  },
  union_all_starts_slowly: {
    area: 'planner',
    needs: 'a small LIMIT on a UNION ALL of joins that have a plan with a fast start',
    metric: 'elapsed',
    edits: [
      lines(
        'optimizer/path/allpaths.c:add_paths_to_append_rel',
        '*startup_subpaths = NIL',
        'startup_subpaths_valid',
      ),
      lines(
        'optimizer/path/allpaths.c:add_paths_to_append_rel',
        'When the planner is considering cheap',
        'startup_subpaths_valid = false;\n\n',
      ),
      lines('optimizer/path/allpaths.c:add_paths_to_append_rel', 'for the cheap startup paths', '-1));\n'),
    ],
    reproducer: `-- @kind cpu
-- @set max_parallel_workers_per_gather=0
-- @setup
CREATE TABLE a AS SELECT g AS k FROM generate_series(1, 100000) g;
CREATE TABLE b AS TABLE a;
CREATE INDEX ON b (k);
VACUUM ANALYZE a, b;
-- @measure
SELECT count(*) FROM (SELECT k FROM a JOIN b USING (k) UNION ALL SELECT k + 1 FROM a JOIN b USING (k) LIMIT 5) s;
`,
  },
  limit_stops_at_merge_append: {
    area: 'executor',
    needs: 'ORDER BY with a LIMIT over partitions, of which only some have an index for the order',
    metric: 'elapsed',
    edits: [lines('executor/execProcnode.c:ExecSetTupleBound', 'MergeAppendState))', '\n\t}')],
    reproducer: `-- @kind cpu
-- @set max_parallel_workers_per_gather=0
-- @setup
CREATE TABLE t (k int, v float8) PARTITION BY LIST (k);
CREATE TABLE indexed PARTITION OF t FOR VALUES IN (0);
CREATE TABLE plain PARTITION OF t FOR VALUES IN (1);
INSERT INTO t SELECT g % 2, random() FROM generate_series(1, 400000) g;
CREATE INDEX ON indexed (v);
VACUUM ANALYZE t;
-- @measure
SELECT * FROM t ORDER BY v LIMIT 10;
`,
  },
  outer_hash_join_rebuilt: {
    area: 'executor',
    needs: 'a right or full hash join that is rescanned many times while its hashed side stays the same',
    metric: 'elapsed',
    edits: [
      inFile(
        'executor/nodeHashjoin.c',
        within('ExecReScanHashJoin', 'innerPlan->chgParam == NULL)'),
        '$1innerPlan->chgParam == NULL &&\n\t\t\t!HJ_FILL_INNER(node) && node->js.jointype != JOIN_RIGHT_SEMI)',
      ),
      lines(
        'executor/nodeHashjoin.c:ExecReScanHashJoin',
        'Okay to reuse',
        'ResetMatchFlags',
        '\t\t\t/* No match flags are in use, so the table is good as it is. */\n',
      ),
    ],
    reproducer: `-- @kind cpu
-- @set enable_mergejoin=off
-- @setup
CREATE TABLE hashed AS SELECT g AS k, repeat('x', 200) || g AS s FROM generate_series(1, 1000) g;
CREATE TABLE probe AS SELECT g AS k FROM generate_series(1, 4000) g;
VACUUM ANALYZE hashed, probe;
-- @measure
SELECT sum((
  SELECT count(*) FROM (SELECT k FROM probe WHERE k < g) p
  FULL JOIN (SELECT k FROM hashed WHERE md5(s) < '1') h USING (k)
)) FROM generate_series(1, 200) g;
`,
  },
  tuplestore_slides_every_row: {
    area: 'executor',
    needs: 'a window function that looks tens of thousands of rows back, within work_mem',
    metric: 'elapsed',
    edits: [lines('utils/sort/tuplestore.c:tuplestore_trim', 'If nremove is less than', 'return;\n')],
    reproducer: `-- @kind cpu
-- @set work_mem=64MB
-- @setup
CREATE TABLE t AS SELECT g AS k FROM generate_series(1, 80000) g;
VACUUM ANALYZE t;
-- @measure
SELECT sum(earlier) FROM (SELECT lag(k, 40000) OVER () AS earlier FROM t) s;
`,
  },
  bitmap_and_scans_all: {
    area: 'executor',
    needs: 'a BitmapAnd whose first index finds nothing, and whose second finds much',
    metric: 'elapsed',
    edits: [inFile('executor/nodeBitmapAnd.c', /\n\t\t\/\*\n\t\t \* If at any stage[^]*?break;\n/, '')],
    reproducer: `-- @kind cpu
-- @set max_parallel_workers_per_gather=0
-- @setup
CREATE TABLE t AS SELECT (random() * 40)::int AS a, (random() * 30)::int AS b, repeat('x', 100) AS pad
FROM generate_series(1, 200000);
CREATE INDEX ON t (a);
CREATE INDEX ON t (b);
VACUUM ANALYZE t;
-- @measure
SELECT sum((SELECT count(*) FROM t WHERE a = -g AND b = g % 30)) FROM generate_series(1, 500) g;
`,
  },
  grouped_inserts_split_in_half: {
    area: 'access methods',
    needs: 'a B-tree of several narrow columns, with inserts that ascend within each value of the first',
    metric: 'size',
    edits: [
      lines('access/nbtree/nbtsplitloc.c', 'static bool _bt_afternewitemoff', '_bt_adjacenthtid'),
      lines('access/nbtree/nbtsplitloc.c', 'else if (_bt_afternewitemoff', '\n\t}'),
      inFile(
        'access/nbtree/nbtsplitloc.c',
        /\/\*\n(?: \*.*\n)+static bool\n_bt_afternewitemoff[^]*?\n_bt_adjacenthtid[^]*?\n\}\n\n/,
        '',
      ),
    ],
    reproducer: `-- @kind cpu
-- @setup
CREATE TABLE t (a int, b int, c int, d int);
CREATE INDEX ON t (a, b, c, d);
CREATE INDEX ON t (a, b, d, c);
CREATE INDEX ON t (a, c, b, d);
CREATE INDEX ON t (a, c, d, b);
CREATE INDEX ON t (a, d, b, c);
CREATE INDEX ON t (a, d, c, b);
-- @measure
INSERT INTO t SELECT a, b, b, b FROM generate_series(1, 10) a, generate_series(1, 6000) b ORDER BY a DESC, b;
`,
  },
  update_logs_row_tail: {
    area: 'access methods',
    needs: 'updates of an early column of wide rows, with room on their page',
    metric: 'wal',
    edits: [
      inFile('access/heap/heapam.c', /\n\t\t\/\* Same for suffix[^]*?suffixlen < 3\)\n.*\n/, ''),
      inFile(
        'access/heap/heapam.c',
        /the beginning and end of the tuple\.[^]*?is updated\./,
        'the beginning of the tuple, which is quick to check.',
      ),
    ],
    reproducer: `-- @kind cpu
-- @setup
CREATE TABLE t (n int, pad text) WITH (fillfactor = 30);
INSERT INTO t SELECT 0, repeat('x', 1000) FROM generate_series(1, 20);
VACUUM ANALYZE t;
-- @measure
DO $$ BEGIN FOR i IN 1..500 LOOP UPDATE t SET n = n + 1; COMMIT; END LOOP; END $$;
`,
  },
  own_subtransactions_searched_linearly: {
    area: 'access methods',
    needs: 'reading rows that thousands of subtransactions of the same transaction wrote',
    metric: 'elapsed',
    edits: [
      lines(
        'access/transam/xact.c:TransactionIdIsCurrentTransactionId',
        'As the childXids array',
        '\n\t\t}',
        '\t\tfor (int i = 0; i < s->nChildXids; i++)\n\t\t{\n\t\t\tif (TransactionIdEquals(s->childXids[i], xid))\n\t\t\t\treturn true;\n\t\t}\n',
      ),
      inFile('access/transam/xact.c', /\t\tint\t+low,\n\t+high;\n\n(?=\t\tif \(s->state == TRANS_ABORT)/, ''),
    ],
    reproducer: `-- @kind cpu
-- @setup
CREATE TABLE t (k int);
-- @measure
DO $$ BEGIN
  FOR i IN 1..8000 LOOP
    BEGIN INSERT INTO t VALUES (i); EXCEPTION WHEN unique_violation THEN END;
  END LOOP;
  FOR i IN 1..20 LOOP PERFORM count(*) FROM t; END LOOP;
END $$;
`,
  },
  text_equality_detoasts: {
    area: 'data types',
    needs: 'equality on TOASTed text values of unequal length',
    metric: 'elapsed',
    edits: [
      lines(
        'utils/adt/varlena.c:texteq',
        'PG_GETARG_DATUM(0)',
        '\n\t\t}',
        `\t\ttext\t   *left = PG_GETARG_TEXT_PP(0);
\t\ttext\t   *right = PG_GETARG_TEXT_PP(1);
\t\tSize\t\tlen = VARSIZE_ANY_EXHDR(left);

\t\t/* Equal strings are equal bit for bit, so strcoll() is not needed. */
\t\tresult = len == VARSIZE_ANY_EXHDR(right) &&
\t\t\tmemcmp(VARDATA_ANY(left), VARDATA_ANY(right), len) == 0;

\t\tPG_FREE_IF_COPY(left, 0);
\t\tPG_FREE_IF_COPY(right, 1);
`,
      ),
    ],
    reproducer: `-- @kind cpu
-- @setup
CREATE TABLE t AS SELECT repeat(md5(g::text), 500) AS s FROM generate_series(1, 3000) g;
VACUUM ANALYZE t;
-- @measure
SELECT count(*) FROM t WHERE s = 'absent';
`,
  },
  jsonb_arrays_without_offsets: {
    area: 'data types',
    needs: 'subscripts far into a long jsonb array that the patched server built',
    metric: 'elapsed',
    edits: [
      lines('utils/adt/jsonb_util.c:convertJsonbArray', 'Convert each JB_OFFSET_STRIDE', 'JENTRY_HAS_OFF;\n'),
    ],
    reproducer: `-- @kind cpu
-- @measure
SELECT sum((j ->> i)::int)
FROM (SELECT jsonb_agg(g) AS j FROM generate_series(1, 20000) g) s, generate_series(0, 19999) i;
`,
  },
  multirange_searched_linearly: {
    area: 'data types',
    needs: 'containment in a multirange of thousands of ranges',
    metric: 'elapsed',
    edits: [
      lines('utils/adt/multirangetypes.c:multirange_bsearch_match', 'uint32\t\tl,', 'idx;'),
      lines(
        'utils/adt/multirangetypes.c:multirange_bsearch_match',
        'l = 0;',
        'while (l < u)',
        '\tfor (uint32 idx = 0; idx < mr->rangeCount; idx++)\n',
      ),
      lines('utils/adt/multirangetypes.c:multirange_bsearch_match', 'idx = (l + u)'),
      lines(
        'utils/adt/multirangetypes.c:multirange_bsearch_match',
        'u = idx;',
        '\n\t\telse\n',
        '\t\t\tbreak;\t\t\t\t/* the ranges are sorted */\n\t\tif (comparison == 0)\n\t\t\treturn match;\n',
      ),
    ],
    reproducer: `-- @kind cpu
-- @measure
SELECT count(*) FROM generate_series(1, 6000) i
WHERE (SELECT range_agg(int4range(g * 3, g * 3 + 1)) FROM generate_series(1, 2000) g) @> i;
`,
  },
  role_list_searched_linearly: {
    area: 'catalog caches',
    needs: 'privilege checks that alternate between roles which are members of thousands of others',
    metric: 'elapsed',
    edits: [
      lines('utils/adt/acl.c', 'lib/bloomfilter.h'),
      inFile('utils/adt/acl.c', /\/\*\n(?: \*.*\n)+#define ROLES_LIST_BLOOM.*\n\n/, ''),
      lines('utils/adt/acl.c', 'A helper function for roles_is_member_of()', '\n}\n'),
      lines('utils/adt/acl.c:roles_is_member_of', 'bloom_filter *bf'),
      inFile('utils/adt/acl.c', /roles_list_append\(roles_list, &bf,/g, 'list_append_unique_oid(roles_list,'),
      lines('utils/adt/acl.c:roles_is_member_of', 'Free the Bloom filter', 'bloom_free(bf);\n'),
    ],
    reproducer: `-- @kind cpu
-- @setup
CREATE ROLE staff;
CREATE ROLE ann IN ROLE staff;
CREATE ROLE bob IN ROLE staff;
DO $$ BEGIN FOR i IN 1..8000 LOOP EXECUTE format('CREATE ROLE r%s ROLE staff', i); END LOOP; END $$;
VACUUM ANALYZE pg_authid, pg_auth_members;
-- @before
SELECT pg_has_role('ann', 'r1', 'usage');
-- @measure
SELECT count(*) FROM generate_series(1, 20) g
WHERE pg_has_role(CASE g % 2 WHEN 0 THEN 'ann' ELSE 'bob' END::name, 'r1', 'usage');
`,
  },
  catcache_lists_never_rehashed: {
    area: 'catalog caches',
    needs: 'tens of thousands of different function names looked up in one session',
    metric: 'elapsed',
    edits: [
      lines('utils/cache/catcache.c', 'static void RehashCatCacheLists'),
      lines('utils/cache/catcache.c', "Enlarge a catcache's list storage", '\n}\n'),
      inFile('utils/cache/catcache.c', /\telse\n\t\{\n(?:\t\t.*\n)+?\t+RehashCatCacheLists.*\n\t\}\n/, ''),
      inFile('utils/cache/catcache.c', /; otherwise, consider whether it's time to enlarge\n.*/, '.'),
    ],
    reproducer: `-- @kind cpu
-- @measure
SELECT count(to_regproc('f' || g)) FROM generate_series(1, 20000) g;
`,
  },
  type_invalidation_scans_cache: {
    area: 'catalog caches',
    needs: 'DDL on types in a session that has used thousands of types',
    metric: 'elapsed',
    edits: [
      lines(
        'utils/cache/typcache.c:TypeCacheTypCallback',
        'if (hashvalue == 0)',
        'with_hash_value',
        '\thash_seq_init(&status, TypeCacheHash);\n',
      ),
      lines(
        'utils/cache/typcache.c:TypeCacheTypCallback',
        'Assert(hashvalue == 0',
        '',
        '\t\tif (hashvalue != 0 && typentry->type_id_hash != hashvalue)\n\t\t\tcontinue;\n',
      ),
    ],
    reproducer: `-- @kind cpu
-- @setup
DO $$ BEGIN FOR i IN 1..5000 LOOP EXECUTE format('CREATE DOMAIN d%s AS int', i); END LOOP; END $$;
VACUUM ANALYZE pg_type;
-- @before
DO $$ BEGIN FOR i IN 1..5000 LOOP EXECUTE format('SELECT 1::d%s', i); END LOOP; END $$;
-- @measure
DO $$ BEGIN FOR i IN 1..500 LOOP EXECUTE format('CREATE TYPE e%s AS ENUM ()', i); END LOOP; END $$;
`,
  },
};
