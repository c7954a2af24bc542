/**
 * Two regressions in each area, of the same kind as those in tuning.ts. They measure the explorer on patches that
 * it was not tuned to, so do not read on if you work on it.
 */
import { inFile, lines, within } from '../edits';

export const SET_ASIDE = {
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
};
