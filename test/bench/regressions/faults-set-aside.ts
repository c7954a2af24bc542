/**
 * Five crashes and then five wrong results, of the same kind as those in special-faults.ts. They measure the explorer
 * on patches that it was not tuned to, so do not read on if you work on it.
 */
import { inFile, inNode, inType, lines, within } from '../edits';

export const FAULTS_SET_ASIDE = {
  moved_cache_entry_sought_by_evicted_key: {
    needs: 'a Memoize cache that outgrows work_mem while it stores the rows for a key',
    edits: [
      lines('executor/nodeMemoize.c:cache_store_tuple', 'We need to repopulate', 'slot(mstate, key);\n'),
    ],
    reproducer: `-- @kind cpu
-- @set work_mem=64kB
-- @set enable_hashjoin=off
-- @set enable_mergejoin=off
-- @set max_parallel_workers_per_gather=0
-- @setup
CREATE TABLE lookup AS SELECT g % 1000 AS k, md5(g::text) AS s FROM generate_series(1, 3000) g;
CREATE INDEX ON lookup (k);
CREATE TABLE probe AS SELECT abs(hashint4(g) % 1000) AS k FROM generate_series(1, 30000) g;
VACUUM ANALYZE lookup, probe;
-- @measure
SELECT count(s) FROM probe LEFT JOIN lookup USING (k);
`,
  },
  distance_to_null_key: {
    needs: 'a nearest-neighbour search of a GiST index that reaches a NULL',
    edits: [
      inFile('access/gist/gistget.c', '(key->sk_flags & SK_ISNULL) || isNull', 'key->sk_flags & SK_ISNULL'),
    ],
    reproducer: `-- @kind cpu
-- @set enable_seqscan=off
-- @setup
CREATE TABLE t AS SELECT g, CASE WHEN g <> 50 THEN point(g, g) END AS p FROM generate_series(1, 100) g;
CREATE INDEX ON t USING gist (p);
VACUUM ANALYZE t;
-- @measure
SELECT g FROM t ORDER BY p <-> point(0, 0) LIMIT 5;
`,
  },
  key_list_enlarged_in_bytes: {
    needs: 'json_object_keys() of an object with more than 256 keys',
    edits: inType('jsonfuncs', within('okeys_object_field_start', 'sizeof(char *) * '), '$1'),
    reproducer: `-- @kind cpu
-- @setup
CREATE TABLE t AS SELECT json_object_agg('key' || g, g) AS j FROM generate_series(1, 5000) g;
VACUUM ANALYZE t;
-- @measure
SELECT sum(length(k)) FROM t, json_object_keys(j) k;
`,
  },
  statistics_of_only_wide_rows: {
    needs: 'ANALYZE with extended statistics on a column whose values are all over a kilobyte',
    edits: [lines('statistics/mcv.c:statext_mcv_build', 'if (!items)', 'return NULL;\n')],
    reproducer: `-- @kind cpu
-- @setup
CREATE TABLE t (k int, s text) WITH (autovacuum_enabled = off);
INSERT INTO t SELECT g % 10, repeat(md5(g::text), 40) FROM generate_series(1, 200) g;
-- @measure
CREATE STATISTICS both_columns (mcv) ON k, s FROM t;
ANALYZE t;
`,
  },
  previous_null_freed: {
    needs: 'a DISTINCT aggregate over presorted text, in which a NULL comes before other values',
    edits: [inFile('executor/execExprInterp.c', / &&\n\t+!pertrans->lastisnull(?=\)\n\t+pfree)/, '')],
    reproducer: `-- @kind cpu
-- @setup
CREATE TABLE t AS SELECT nullif(g % 20, 0)::text AS s FROM generate_series(1, 1000) g;
VACUUM ANALYZE t;
-- @measure
SELECT array_agg(DISTINCT s ORDER BY s DESC) FROM t;
`,
  },
  frame_head_misplaces_nulls: {
    needs: 'a RANGE frame with an offset, over NULLs that are ordered against the default',
    edits: inNode(
      'WindowAgg',
      within('update_frameheadpos', 'winstate->inRangeNullsFirst'),
      '$1!winstate->inRangeAsc',
    ),
    reproducer: `-- @kind cpu
-- @setup
CREATE TABLE t AS SELECT nullif(g % 100, 0) AS k FROM generate_series(1, 1000) g;
VACUUM ANALYZE t;
-- @measure
SELECT sum(n) FROM (SELECT count(*) OVER (ORDER BY k NULLS FIRST RANGE 2 PRECEDING) AS n FROM t) s;
`,
  },
  pending_row_split_across_pages: {
    needs: "a GIN search for several keys of a row that takes more than a page of the index's pending list",
    edits: [
      lines('access/gin/ginfast.c:writeListPage', 'GinPageSetFullRow(page);'),
      inFile(
        'access/gin/ginfast.c',
        within('writeListPage', '->rightlink = rightlink;\n'),
        '$&\tGinPageSetFullRow(page);\n',
      ),
    ],
    reproducer: `-- @kind cpu
-- @set enable_seqscan=off
-- @setup
CREATE TABLE t (tags int[]) WITH (autovacuum_enabled = off);
CREATE INDEX ON t USING gin (tags);
-- @measure
INSERT INTO t SELECT ARRAY(SELECT generate_series(1, 1000 + g)) FROM generate_series(1, 10) g;
-- @check
SELECT count(*) FROM t WHERE tags @> ARRAY[1, 1000];
`,
  },
  equal_intervals_hash_apart: {
    needs: 'hashing of equal intervals, of which one counts in days what the other counts in hours',
    edits: [
      lines(
        'utils/adt/timestamp.c:interval_hash',
        'interval_cmp_value(interval)',
        'Int64GetDatumFast(span64)',
        `\tint64\t\tdays = (int64) interval->month * DAYS_PER_MONTH + interval->day;

\t/* A month equals 30 days, so the two fields are hashed as one. */
\tPG_RETURN_UINT32(DatumGetUInt32(DirectFunctionCall1(hashint8, Int64GetDatumFast(days))) ^
\t\t\t\t\t DatumGetUInt32(DirectFunctionCall1(hashint8, Int64GetDatumFast(interval->time))));
`,
      ),
    ],
    reproducer: `-- @kind cpu
-- @set enable_sort=off
-- @setup
CREATE TABLE t AS SELECT g * unit AS span
FROM generate_series(1, 500) g, unnest('{1 day, 24 hours}'::interval[]) unit;
VACUUM ANALYZE t;
-- @measure
SELECT count(*) FROM (SELECT DISTINCT span FROM t) s;
`,
  },
  cached_numbers_ignore_increment: {
    needs: 'a sequence with a CACHE and an increment other than one',
    edits: [
      inFile(
        'commands/sequence.c',
        'elm->last += elm->increment;',
        'elm->last += (elm->increment > 0) ? 1 : -1;',
      ),
    ],
    reproducer: `-- @kind cpu
-- @setup
CREATE TABLE t (id int GENERATED ALWAYS AS IDENTITY (INCREMENT 10 CACHE 20), k int);
-- @measure
INSERT INTO t (k) SELECT generate_series(1, 1000);
-- @check
SELECT sum(id) FROM t;
`,
  },
  idle_reader_loses_place_in_spill: {
    needs: 'a CTE that one scan makes spill while another is part of the way through it',
    edits: [
      lines(
        'utils/sort/tuplestore.c:dumptuples',
        '*readptr = state->readptrs;',
        '\n\t\t}',
        `\t\tTSReadPointer *readptr = &state->readptrs[state->activeptr];

\t\tif (i == readptr->current && !readptr->eof_reached)
\t\t\tBufFileTell(state->myfile, &readptr->file, &readptr->offset);
`,
      ),
    ],
    reproducer: `-- @kind cpu
-- @set work_mem=64kB
-- @setup
CREATE TABLE t AS SELECT g AS k FROM generate_series(1, 20000) g;
VACUUM ANALYZE t;
-- @measure
WITH c AS (SELECT k FROM t) SELECT count(*) FROM c WHERE k < (SELECT avg(k) FROM c);
`,
  },
};
