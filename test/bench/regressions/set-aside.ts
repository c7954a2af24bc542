/**
 * Two regressions in each area, of the same kind as those in tuning.ts. They measure the explorer on patches that
 * it was not tuned to, so do not read on if you work on it.
 */
import { inFile, lines, within, withoutFunction } from '../edits';

export const SET_ASIDE = {
  having_stays_above_grouping_sets: {
    area: 'planner',
    needs: 'a selective HAVING condition on a column that is in every one of several grouping sets',
    metric: 'elapsed',
    edits: [
      lines(
        'optimizer/plan/planner.c:subquery_planner',
        '(parse->groupClause && parse->groupingSets &&',
        'havingclause))))',
        '\t\t\t(parse->groupClause && parse->groupingSets))\n',
      ),
      inFile(
        'optimizer/plan/planner.c',
        /sets and the clause references any columns[^]*?in the HAVING clause\.\)/,
        'sets, which may replace the columns that it reads with nulls.',
      ),
    ],
    reproducer: `-- @kind cpu
-- @set max_parallel_workers_per_gather=0
-- @setup
CREATE TABLE t AS SELECT g % 200 AS shop, g % 7 AS weekday, g AS amount FROM generate_series(1, 100000) g;
CREATE INDEX ON t (shop);
VACUUM ANALYZE t;
-- @measure
SELECT shop, weekday, sum(amount) FROM t GROUP BY shop, ROLLUP (weekday) HAVING shop = 42 ORDER BY weekday;
`,
  },
  alternatives_need_bitmaps: {
    area: 'planner',
    needs:
      "equalities on an index's column that are joined by OR, where its order or an index-only scan pays",
    metric: 'elapsed',
    edits: [
      lines('optimizer/path/indxpath.c:match_clause_to_indexcol', 'restriction_is_or_clause(rinfo)', '\n\t}'),
      ...withoutFunction('optimizer/path/indxpath.c', 'match_orclause_to_indexcol'),
      lines(
        'optimizer/path/indxpath.c',
        'It is also possible to match a list of OR',
        'transformed clause.\n',
      ),
      inFile('optimizer/path/indxpath.c', / OR clause can be\n.*match_orclause_to_indexcol.*/, ''),
      inFile('optimizer/path/indxpath.c', /RowCompareExpr, or OR-clause.*SAOP/, 'or RowCompareExpr'),
    ],
    reproducer: `-- @kind cpu
-- @set max_parallel_workers_per_gather=0
-- @setup
CREATE TABLE t AS SELECT g % 20 AS queue, g AS k FROM generate_series(1, 150000) g;
CREATE INDEX ON t (queue, k);
VACUUM ANALYZE t;
-- @measure
SELECT * FROM t WHERE queue = 15 OR queue = 18 ORDER BY queue, k LIMIT 10;
`,
  },
  generated_columns_always_recomputed: {
    area: 'executor',
    needs: 'updates of a table with a costly stored generated column, which leave its inputs alone',
    metric: 'elapsed',
    edits: [
      lines('executor/nodeModifyTable.c:ExecInitGenerated', '*updatedCols;'),
      lines(
        'executor/nodeModifyTable.c:ExecInitGenerated',
        'In an UPDATE, we can skip',
        'updatedCols = NULL;\n',
      ),
      lines('executor/nodeModifyTable.c:ExecInitGenerated', "If it's an update with a known", '\n\t\t\t}\n'),
      inFile('executor/nodeModifyTable.c', 'No luck, so prepare the expression', 'Prepare the expression'),
    ],
    reproducer: `-- @kind cpu
-- @setup
CREATE TABLE t (views int, body text, words tsvector GENERATED ALWAYS AS (to_tsvector('english', body)) STORED);
INSERT INTO t SELECT 0, repeat('boats sailing past the harbours ', 15) || g FROM generate_series(1, 2000) g;
VACUUM ANALYZE t;
-- @measure
UPDATE t SET views = views + 1;
`,
  },
  unused_columns_spilled: {
    area: 'executor',
    needs:
      'a hashed aggregate that outgrows work_mem, straight above a scan of wide rows of which it uses little',
    metric: 'temp',
    edits: [
      lines('executor/nodeAgg.c:hashagg_spill_tuple', '*spillslot;'),
      lines('executor/nodeAgg.c:hashagg_spill_tuple', 'spill only attributes', 'spillslot = inputslot;\n'),
      inFile('executor/nodeAgg.c', 'MinimalTuple(spillslot,', 'MinimalTuple(inputslot,'),
      lines('executor/nodeAgg.c:ExecInitAgg', 'hash_spill_wslot =', '&TTSOpsVirtual'),
    ],
    reproducer: `-- @kind cpu
-- @set max_parallel_workers_per_gather=0
-- @set work_mem=256kB
-- @set enable_sort=off
-- @setup
CREATE TABLE t AS SELECT g % 30000 AS k, repeat('x', 400) AS note FROM generate_series(1, 60000) g;
VACUUM ANALYZE t;
-- @measure
SELECT max(n) FROM (SELECT count(*) AS n FROM t GROUP BY k) s;
`,
  },
  row_comparison_seeks_first_column: {
    area: 'access methods',
    needs: 'a row comparison on a B-tree whose first column has long runs of one value, as in paging by key',
    metric: 'elapsed',
    edits: [
      lines('access/nbtree/nbtpreprocesskeys.c:_bt_mark_scankey_required', 'attno = skey->sk_attno;'),
      inFile(
        'access/nbtree/nbtpreprocesskeys.c',
        within('_bt_mark_scankey_required', 'sk_attno == attno'),
        '$1sk_attno == skey->sk_attno',
      ),
      lines(
        'access/nbtree/nbtpreprocesskeys.c:_bt_mark_scankey_required',
        'for (;;)',
        '\n\t\t}',
        '\t\t/* Later members only break ties, so they are not required */\n\t\tsubkey->sk_flags |= addflags;\n',
      ),
    ],
    reproducer: `-- @kind cpu
-- @set max_parallel_workers_per_gather=0
-- @setup
CREATE TABLE t AS SELECT g / 50000 AS batch, g AS k FROM generate_series(1, 150000) g;
CREATE INDEX ON t (batch, k);
VACUUM ANALYZE t;
-- @measure
SELECT * FROM t WHERE (batch, k) > (1, 95000) ORDER BY batch, k LIMIT 20;
`,
  },
  brin_seeks_nulls_everywhere: {
    area: 'access methods',
    needs: 'IS NULL through a BRIN index, on a column whose NULLs lie in few block ranges',
    metric: 'elapsed',
    edits: [
      lines(
        'access/brin/brin.c:check_null_keys',
        'range has no NULLs',
        'return false;',
        '\t\t\t/* The recheck of the heap tuples settles IS NULL */\n\t\t\tcontinue;\n',
      ),
    ],
    reproducer: `-- @kind cpu
-- @set max_parallel_workers_per_gather=0
-- @setup
CREATE TABLE t AS SELECT g AS k, CASE WHEN g <= 199500 THEN g END AS finished FROM generate_series(1, 200000) g;
CREATE INDEX ON t USING brin (finished) WITH (pages_per_range = 16);
VACUUM ANALYZE t;
-- @measure
SELECT count(*) FROM t WHERE finished IS NULL;
`,
  },
  integers_accumulated_as_numeric: {
    area: 'data types',
    needs: 'sums and averages of bigint, or variances of smaller integers, over many rows',
    metric: 'elapsed',
    edits: [
      inFile(
        'utils/adt/numeric.c',
        /#ifdef HAVE_INT128\nstatic Numeric\nnumeric_poly_stddev[^]*?#endif\n\n/,
        '',
      ),
      inFile(
        'utils/adt/numeric.c',
        /#ifdef HAVE_INT128\n(?<=Integer data types in general[^]*)(?=[^]*\nint2_sum\()[^]*?#else\n([^]*?)#endif\n/g,
        '$1',
      ),
      lines('utils/adt/numeric.c', 'On platforms with 128-bit integer support, the', 'fit into 128-bit.\n'),
      ...withoutFunction('utils/adt/numeric.c', 'numericvar_to_int128'),
    ],
    reproducer: `-- @kind cpu
-- @set max_parallel_workers_per_gather=0
-- @setup
CREATE TABLE t AS SELECT g * 7919 AS a, g * 4099 AS b, g * 1000003::bigint AS c FROM generate_series(1, 100000) g;
VACUUM ANALYZE t;
-- @measure
SELECT stddev(a), variance(b), sum(c) FROM t;
`,
  },
  empty_jsonb_merged_in_full: {
    area: 'data types',
    needs: 'concatenation of a large jsonb object or array with an empty one',
    metric: 'elapsed',
    edits: [lines('utils/adt/jsonfuncs.c:jsonb_concat', 'If one of the jsonb is empty', '\n\t}\n')],
    reproducer: `-- @kind cpu
-- @setup
CREATE TABLE t AS SELECT CASE WHEN g % 50 = 0 THEN jsonb_build_object('option7', 0) ELSE '{}' END AS overrides
FROM generate_series(1, 1000) g;
VACUUM ANALYZE t;
-- @measure
SELECT sum((((SELECT jsonb_object_agg('option' || g, g) FROM generate_series(1, 200) g) || overrides) ->> 'option7')::int)
FROM t;
`,
  },
  publications_checked_each_time: {
    area: 'catalog caches',
    needs: 'many short updates or deletes on a table that is in dozens of publications',
    metric: 'elapsed',
    edits: [
      lines('utils/cache/relcache.c:RelationBuildPublicationDesc', 'MemoryContext oldcxt;'),
      lines('utils/cache/relcache.c:RelationBuildPublicationDesc', 'if (relation->rd_pubdesc)', '\n\t}\n'),
      inFile('utils/cache/relcache.c', /\n\tif \(relation->rd_pubdesc\)\n\t\{[^]*?SwitchTo\(oldcxt\);\n/, ''),
      inFile('utils/cache/relcache.c', / \*\n \* To avoid fetching the publication[^]*?(?= \*\/)/, ''),
    ],
    reproducer: `-- @kind cpu
-- @setup
CREATE TABLE t (k int PRIMARY KEY, n int);
INSERT INTO t SELECT g, 0 FROM generate_series(1, 2000) g;
SELECT format('CREATE PUBLICATION p%s FOR TABLE t WHERE (k %% 40 = %s)', g, g) FROM generate_series(0, 39) g \\gexec
VACUUM ANALYZE t;
-- @measure
DO $$ BEGIN FOR i IN 1..2000 LOOP UPDATE t SET n = 1 WHERE k = i; END LOOP; END $$;
`,
  },
  key_checks_planned_by_partition: {
    area: 'catalog caches',
    needs: "a session's first few writes to each of hundreds of partitions that inherit foreign keys",
    metric: 'elapsed',
    edits: [
      lines(
        'utils/adt/ri_triggers.c:ri_BuildQueryKey',
        'Inherited constraints with a common',
        'array contents.)\n',
        '\t/*\n\t * Each constraint has plans of its own.\n\t *\n',
      ),
      lines('utils/adt/ri_triggers.c:ri_BuildQueryKey', 'if (constr_queryno !=', 'else'),
      inFile('utils/adt/ri_triggers.c', '\t\tkey->constr_id =', '\tkey->constr_id ='),
    ],
    reproducer: `-- @kind cpu
-- @setup
CREATE TABLE person AS SELECT g AS id FROM generate_series(1, 1000) g;
ALTER TABLE person ADD PRIMARY KEY (id);
CREATE TABLE t (slot int, sender int REFERENCES person, receiver int REFERENCES person) PARTITION BY LIST (slot);
SELECT format('CREATE TABLE t%s PARTITION OF t FOR VALUES IN (%s)', g, g) FROM generate_series(1, 200) g \\gexec
VACUUM ANALYZE person;
-- @before
SELECT count(*) FROM t;
-- @measure
INSERT INTO t SELECT g, g + n, g * 2 + n FROM generate_series(1, 200) g, generate_series(1, 6) n;
`,
  },
};
