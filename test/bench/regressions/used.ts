/** Regressions that were once set aside. Their results have been seen, so the explorer may be tuned to them. */
import { inFile, lines } from '../edits';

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
};
