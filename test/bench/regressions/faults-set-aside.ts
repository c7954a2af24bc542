/**
 * Five crashes and then five wrong results, of the same kind as those in special-faults.ts. They measure the explorer
 * on patches that it was not tuned to, so do not read on if you work on it.
 */
import { inFile, inType, lines, within } from '../edits';

export const FAULTS_SET_ASIDE = {
  inner_partition_list_not_enlarged: {
    needs: 'a statement that routes rows through many partitions which are themselves partitioned',
    edits: [
      inFile('executor/execPartition.c', /\t+proute->nonleaf_partitions = .*\n\t+repalloc\([^;]*;\n/, ''),
    ],
    reproducer: `-- @kind cpu
-- @setup
CREATE TABLE t (a int, b int) PARTITION BY LIST (a);
DO $$ BEGIN
  FOR i IN 0..79 LOOP
    EXECUTE format('CREATE TABLE t%s PARTITION OF t FOR VALUES IN (%s) PARTITION BY RANGE (b)', i, i);
    EXECUTE format('CREATE TABLE leaf%s PARTITION OF t%s DEFAULT', i, i);
  END LOOP;
END $$;
CREATE TABLE staged AS SELECT g % 80 AS a, g AS b FROM generate_series(1, 1000) g;
VACUUM ANALYZE staged;
-- @measure
INSERT INTO t SELECT a, b FROM staged;
`,
  },
  two_null_gin_keys_compared: {
    needs: 'a GIN index on arrays of text, one of which has two NULLs in it',
    edits: [
      lines(
        'access/gin/ginutil.c:cmpEntries',
        'if (aa->isnull)',
        'res = -1;',
        '\tif (aa->isnull != bb->isnull)\n\t\tres = aa->isnull ? 1 : -1;\t/* NULL ">" not-NULL */\n',
      ),
    ],
    reproducer: `-- @kind cpu
-- @setup
CREATE TABLE t (tags text[]);
CREATE INDEX ON t USING gin (tags);
-- @measure
INSERT INTO t SELECT ARRAY['a', nullif(g % 20, 0)::text, nullif(g % 25, 0)::text] FROM generate_series(1, 1000) g;
`,
  },
  missing_upper_bound_hashed: {
    needs: 'hashing of a range of numerics that has no upper bound',
    edits: inType('rangetypes', within('hash_range', 'if (RANGE_HAS_UBOUND(flags))'), '$1if (!empty)'),
    reproducer: `-- @kind cpu
-- @set enable_sort=off
-- @setup
CREATE TABLE t AS SELECT numrange(g % 100, CASE WHEN g <> 500 THEN 200 END) AS r FROM generate_series(1, 1000) g;
VACUUM ANALYZE t;
-- @measure
SELECT count(*) FROM (SELECT DISTINCT r FROM t) s;
`,
  },
  buckets_not_enlarged_with_batches: {
    needs: 'a hash join that was planned for few rows in one batch, and gets so many that it spills',
    edits: [
      inFile(
        'executor/nodeHash.c',
        /^(ExecHashIncreaseNumBatches\([^]*?)\n\t+hashtable->buckets\.unshared =\n[^;]*;\n/m,
        '$1',
      ),
    ],
    reproducer: `-- @kind cpu
-- @set work_mem=1MB
-- @set enable_mergejoin=off
-- @set max_parallel_workers_per_gather=0
-- @setup
CREATE TABLE hashed AS SELECT g AS k FROM generate_series(1, 150000) g;
CREATE TABLE probe AS SELECT g AS k FROM generate_series(1, 20000) g;
VACUUM ANALYZE hashed, probe;
-- @measure
SELECT count(*) FROM probe JOIN hashed USING (k) WHERE sign(hashed.k) = 1;
`,
  },
  null_index_expression_sampled: {
    needs: 'ANALYZE of a table with an index on a text expression, such as nullif(), that yields a NULL',
    edits: [
      lines(
        'commands/analyze.c:compute_index_stats',
        'if (isnull[attnum - 1])',
        'exprnulls[tcnt] = false;\n',
        `\t\t\t\t\texprvals[tcnt] = datumCopy(values[attnum - 1],
\t\t\t\t\t\t\t\t\t\t\t   stats->attrtype->typbyval,
\t\t\t\t\t\t\t\t\t\t\t   stats->attrtype->typlen);
\t\t\t\t\texprnulls[tcnt] = isnull[attnum - 1];
`,
      ),
    ],
    reproducer: `-- @kind cpu
-- @setup
CREATE TABLE t (s text) WITH (autovacuum_enabled = off);
INSERT INTO t SELECT repeat('x', g % 50) FROM generate_series(1, 1000) g;
CREATE INDEX ON t (nullif(s, ''));
-- @measure
ANALYZE t;
`,
  },
  anti_join_remembers_earlier_matches: {
    needs: 'a hash right anti join that is rescanned with other outer rows and the same hash table',
    edits: [
      lines(
        'executor/nodeHashjoin.c:ExecReScanHashJoin',
        'if (HJ_FILL_INNER(node) ||',
        '',
        `\t\t\tif (node->js.jointype == JOIN_RIGHT ||
\t\t\t\tnode->js.jointype == JOIN_RIGHT_SEMI ||
\t\t\t\tnode->js.jointype == JOIN_FULL)
`,
      ),
    ],
    reproducer: `-- @kind cpu
-- @set enable_mergejoin=off
-- @set enable_nestloop=off
-- @setup
CREATE TABLE items AS SELECT g AS k FROM generate_series(0, 99) g;
CREATE UNIQUE INDEX ON items (k);
CREATE TABLE sales AS SELECT g AS k, g % 4 AS shop FROM generate_series(1, 40000) g;
VACUUM ANALYZE items, sales;
-- @measure
SELECT g, (SELECT count(*) FROM items WHERE NOT EXISTS (SELECT FROM sales WHERE k = items.k AND shop = g))
FROM generate_series(0, 3) g;
`,
  },
  long_posting_gap_decoded_short: {
    needs: 'a GIN search for a key whose rows lie more than 1,024 pages apart',
    edits: [inFile('access/gin/ginpostinglist.c', '(c & 0x7F) << 21;', '(c & 0x7F) << 20;')],
    reproducer: `-- @kind cpu
-- @set enable_seqscan=off
-- @setup
CREATE TABLE t WITH (fillfactor = 10) AS SELECT g AS k, ARRAY[g % 20000] AS tags FROM generate_series(1, 21000) g;
CREATE INDEX ON t USING gin (tags);
VACUUM ANALYZE t;
-- @measure
SELECT sum(k) FROM t WHERE tags @> ARRAY[500];
`,
  },
  february_measured_in_starting_year: {
    needs:
      "months added to a timestamp at a month's end, which take it to February and into or out of a leap year",
    edits: [
      inFile(
        'utils/adt/timestamp.c',
        within('timestamp_pl_interval', '\t\t\tfsec_t\t\tfsec;\n'),
        '$&\t\t\tconst int  *month_days;\n',
      ),
      inFile(
        'utils/adt/timestamp.c',
        within('timestamp_pl_interval', '\t\t\tif (pg_add_s32_overflow(tm->tm_mon'),
        '$1\t\t\tmonth_days = day_tab[isleap(tm->tm_year)];\n\n\t\t\tif (pg_add_s32_overflow(tm->tm_mon',
      ),
      lines(
        'utils/adt/timestamp.c:timestamp_pl_interval',
        'if (tm->tm_mday > day_tab',
        'tm->tm_mday = (',
        '\t\t\ttm->tm_mday = Min(tm->tm_mday, month_days[tm->tm_mon - 1]);\n',
      ),
    ],
    reproducer: `-- @kind cpu
-- @setup
CREATE TABLE t AS SELECT timestamp '2023-01-01' + g * interval '1 day' AS at FROM generate_series(0, 364) g;
VACUUM ANALYZE t;
-- @measure
SELECT count(DISTINCT at + interval '3 months') FROM t;
`,
  },
  bounded_sort_keeps_nulls: {
    needs: 'a sort with a small LIMIT, over a key that has NULLs',
    edits: [lines('utils/sort/tuplesort.c:reversedirection', 'ssup_nulls_first')],
    reproducer: `-- @kind cpu
-- @setup
CREATE TABLE t AS SELECT nullif(g, 5000) AS k FROM generate_series(1, 10000) g;
VACUUM ANALYZE t;
-- @measure
SELECT sum(k) FROM (SELECT k FROM t ORDER BY k LIMIT 10) s;
`,
  },
  refresh_skips_equal_values: {
    needs:
      'a concurrent refresh of a materialized view, after a value changed to an equal one, as 1.5 to 1.50',
    edits: [inFile('commands/matview.c', 'OPERATOR(pg_catalog.*=) mv.*', 'OPERATOR(pg_catalog.=) mv.*')],
    reproducer: `-- @kind cpu
-- @setup
CREATE TABLE t AS SELECT g AS k, g + 0.5 AS price FROM generate_series(1, 1000) g;
CREATE MATERIALIZED VIEW prices AS SELECT k, price FROM t;
CREATE UNIQUE INDEX ON prices (k);
UPDATE t SET price = round(price, 2) WHERE k % 10 = 0;
VACUUM ANALYZE t, prices;
-- @measure
REFRESH MATERIALIZED VIEW CONCURRENTLY prices;
-- @check
SELECT sum(scale(price)) FROM prices;
`,
  },
};
