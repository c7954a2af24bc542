/** Crashes and wrong results that were once set aside. Their results have been seen, so the explorer may be tuned to them. */
import { inFile, inNode, inType, lines, within } from '../edits';

export const USED_FAULTS = {
  wide_tuple_overruns_slab: {
    needs: 'a sort that spills rows of more than a kilobyte',
    edits: [inFile('utils/sort/tuplesort.c', 'tuplen > SLAB_SLOT_SIZE || ', '')],
    reproducer: `-- @kind cpu
-- @set work_mem=256kB
-- @set max_parallel_workers_per_gather=0
-- @setup
CREATE TABLE t AS SELECT hashint4(g) AS k, repeat(md5(g::text), 50) AS s FROM generate_series(1, 2000) g;
VACUUM ANALYZE t;
-- @measure
SELECT sum(length(s)) FROM (SELECT s FROM t ORDER BY k OFFSET 0) sorted;
`,
  },
  empty_multirange_merged: {
    needs: 'range_merge() of an empty multirange',
    edits: [
      lines(
        'utils/adt/multirangetypes.c:range_merge_from_multirange',
        'MultirangeIsEmpty(mr)',
        'rangeCount == 1',
        '\tif (mr->rangeCount == 1)\n',
      ),
    ],
    reproducer: `-- @kind cpu
-- @setup
CREATE TABLE t AS SELECT int4multirange(int4range(0, g % 100)) AS m FROM generate_series(1, 1000) g;
VACUUM ANALYZE t;
-- @measure
SELECT sum(upper(range_merge(m))) FROM t;
`,
  },
  gin_entries_enlarged_late: {
    needs: 'a GIN search for more than 32 keys',
    edits: [inFile('access/gin/ginscan.c', /(\t\tso->allocentries \*= 2;\n)([^;]*;\n)/, '$2$1')],
    reproducer: `-- @kind cpu
-- @set enable_seqscan=off
-- @setup
CREATE TABLE t AS SELECT ARRAY[g, g + 1] AS tags FROM generate_series(1, 5000) g;
CREATE INDEX ON t USING gin (tags);
VACUUM ANALYZE t;
-- @measure
SELECT count(*) FROM t WHERE tags && ARRAY(SELECT generate_series(1, 2000));
`,
  },
  null_key_meets_cached_partition: {
    needs: 'a NULL in a range partition key of text, after a run of rows that went to one partition',
    edits: [
      inFile(
        'executor/execPartition.c',
        /(\t+\/\* NULLs belong in the DEFAULT[^]*?break;\n\n)([^]*?)(?=\t+bound_offset = partition_range_datum)/,
        '$2$1',
      ),
    ],
    reproducer: `-- @kind cpu
-- @setup
CREATE TABLE t (name text) PARTITION BY RANGE (name);
CREATE TABLE early PARTITION OF t FOR VALUES FROM ('a') TO ('n');
CREATE TABLE rest PARTITION OF t DEFAULT;
-- @measure
INSERT INTO t SELECT CASE WHEN g <> 500 THEN 'b' || g END FROM generate_series(1, 1000) g;
`,
  },
  translation_outgrows_result: {
    needs: 'translate() of a long string, to characters that take more bytes than those they replace',
    edits: [
      lines(
        'utils/adt/oracle_compat.c:translate',
        'The worst-case expansion',
        'too large',
        '\t/* Characters are replaced one for one, or dropped. */\n\tbytelen = m + VARHDRSZ;\n',
      ),
    ],
    reproducer: `-- @kind cpu
-- @setup
CREATE TABLE t AS SELECT repeat('e', 1000000) AS s;
VACUUM ANALYZE t;
-- @measure
SELECT octet_length(translate(s, 'e', chr(8364))) FROM t;
`,
  },
  unmatched_batch_skipped: {
    needs: 'a right or full hash join in batches, some of which get no row of the outer side',
    edits: [
      inFile(
        'executor/nodeHashjoin.c',
        /\t\tif \(hashtable->innerBatchFile\[curbatch\] &&\n\t+HJ_FILL_INNER.*\n.*\n/,
        '',
      ),
    ],
    reproducer: `-- @kind cpu
-- @set work_mem=128kB
-- @set enable_mergejoin=off
-- @set max_parallel_workers_per_gather=0
-- @setup
CREATE TABLE hashed AS SELECT g AS k FROM generate_series(1, 25000) g;
CREATE TABLE probe AS SELECT g % 2 + 1 AS k FROM generate_series(1, 100000) g;
VACUUM ANALYZE hashed, probe;
-- @measure
SELECT count(*) FROM hashed LEFT JOIN probe USING (k);
`,
  },
  list_sorted_like_first_column: {
    needs: 'an IN list on a later column of a B-tree, whose direction is not that of the first column',
    edits: [
      inFile(
        'access/nbtree/nbtpreprocesskeys.c',
        'reverse = (indoption[cur->sk_attno - 1] &',
        'reverse = (*indoption &',
      ),
    ],
    reproducer: `-- @kind cpu
-- @set enable_seqscan=off
-- @setup
CREATE TABLE t AS SELECT g % 5 AS a, g / 5 AS b FROM generate_series(1, 20000) g;
CREATE INDEX ON t (a, b DESC);
VACUUM ANALYZE t;
-- @measure
SELECT count(*) FROM t WHERE a = 2 AND b IN (10, 1000, 2000, 3000);
`,
  },
  long_sum_not_carried: {
    needs: 'a sum or average of several hundred thousand numerics in one group',
    edits: [lines('utils/adt/numeric.c:accum_sum_add', 'If we have accumulated too many', 'carry(accum);\n')],
    reproducer: `-- @kind cpu
-- @measure
SELECT sum(n) FROM (SELECT 9999::numeric AS n FROM generate_series(1, 500000)) s;
`,
  },
  hashed_list_forgets_null: {
    needs: 'NOT IN with nine or more constants, one of which is NULL',
    edits: [
      inFile(
        'executor/execExprInterp.c',
        within('ExecEvalHashedScalarArrayOp', '.has_nulls = has_nulls;'),
        '$1.has_nulls = has_nulls && !strictfunc;',
      ),
    ],
    reproducer: `-- @kind cpu
-- @setup
CREATE TABLE t AS SELECT g AS k FROM generate_series(1, 1000) g;
VACUUM ANALYZE t;
-- @measure
SELECT count(*) FILTER (WHERE k NOT IN (1, 2, 3, 4, 5, 6, 7, 8, 9, 10, NULL)) FROM t;
`,
  },
  added_default_lost_in_rewrite: {
    needs: 'VACUUM FULL or CLUSTER of rows that are older than a column which was added with a default',
    edits: [
      lines(
        'access/common/heaptuple.c:heap_deform_tuple',
        "If tuple doesn't have all the atts",
        'getmissingattr',
        `\t/* Attributes past the end of the tuple are null. */
\tfor (; attnum < tdesc_natts; attnum++)
\t{
\t\tvalues[attnum] = (Datum) 0;
\t\tisnull[attnum] = true;
\t}
`,
      ),
    ],
    reproducer: `-- @kind cpu
-- @setup
CREATE TABLE t AS SELECT g AS k FROM generate_series(1, 1000) g;
ALTER TABLE t ADD COLUMN added int DEFAULT 7;
VACUUM ANALYZE t;
-- @measure
VACUUM FULL t;
-- @check
SELECT count(added) FROM t;
`,
  },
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
  huge_row_overruns_hash_chunk: {
    needs: 'a hash join that hashes rows of more than 32 kilobytes, which are not toasted',
    edits: inNode(
      'Hash',
      within('dense_alloc', 'HASH_CHUNK_HEADER_SIZE + size'),
      '$1HASH_CHUNK_HEADER_SIZE + HASH_CHUNK_SIZE',
    ),
    reproducer: `-- @kind cpu
-- @set enable_mergejoin=off
-- @set enable_nestloop=off
-- @setup
CREATE TABLE t AS SELECT g AS k FROM generate_series(1, 20) g;
CREATE TABLE probe AS SELECT g AS k FROM generate_series(1, 5000) g;
VACUUM ANALYZE t, probe;
-- @measure
SELECT sum(length(s)) FROM probe JOIN (SELECT k, repeat(md5(k::text), 4000) AS s FROM t OFFSET 0) wide USING (k);
`,
  },
  null_keys_compared_in_split: {
    needs: 'inserts that fill a B-tree page on which two entries have a NULL in a text key',
    edits: [inFile('access/nbtree/nbtutils.c', /!isNull1 &&\n\t+(?=!datum_image_eq)/, '')],
    reproducer: `-- @kind cpu
-- @setup
CREATE TABLE t (s text);
CREATE INDEX ON t (s);
-- @measure
INSERT INTO t SELECT CASE WHEN g % 10 <> 0 THEN md5(g::text) END FROM generate_series(1, 2000) g;
`,
  },
  bits_shifted_past_end: {
    needs: 'a bit string shifted right by far more than its length',
    edits: inType('varbit', within('bitshiftright', 'shft >= VARBITLEN(arg)'), '$1shft == VARBITLEN(arg)'),
    reproducer: `-- @kind cpu
-- @setup
CREATE TABLE t AS SELECT g, g::bit(32) AS b FROM generate_series(1, 100) g;
VACUUM ANALYZE t;
-- @measure
SELECT sum(bit_count(b >> (g * 1000))) FROM t;
`,
  },
  evicted_copy_buffer_reused: {
    needs: 'a COPY of thousands of rows that keeps returning to more than 32 partitions',
    edits: [
      lines('commands/copyfrom.c:CopyMultiInsertBufferCleanup', 'Remove back-link', 'Buffer = NULL;\n'),
    ],
    reproducer: `-- @kind cpu
-- @setup
CREATE TABLE t (k int) PARTITION BY HASH (k);
DO $$ BEGIN
  FOR i IN 0..39 LOOP
    EXECUTE format('CREATE TABLE t%s PARTITION OF t FOR VALUES WITH (MODULUS 40, REMAINDER %s)', i, i);
  END LOOP;
END $$;
-- @measure
COPY t FROM PROGRAM 'seq 10000';
`,
  },
  null_row_expanded_by_unknown_type: {
    needs: 'a function in FROM whose first result is a NULL of a composite type',
    edits: [inFile('executor/execSRF.c', 'tupstore, expectedDesc, NULL', 'tupstore, tupdesc, NULL')],
    reproducer: `-- @kind cpu
-- @setup
CREATE TYPE pair AS (a int, b int);
CREATE TABLE t AS SELECT ARRAY[CASE WHEN g <> 50 THEN (g, 1)::pair END, (g, 2)::pair] AS pairs
FROM generate_series(1, 100) g;
VACUUM ANALYZE t;
-- @measure
SELECT sum(p.a) FROM t, unnest(pairs) p;
`,
  },
  partly_null_row_not_in_subquery: {
    needs: 'a hashed NOT IN of several columns, with a NULL in only some of those on its left',
    edits: inNode('Subplan', /\telse if \(node->havehashrows &&\n\t+ findPartialMatch.*\n.*\n/, ''),
    reproducer: `-- @kind cpu
-- @setup
CREATE TABLE t AS SELECT g AS a, nullif(g % 10, 0) AS b FROM generate_series(1, 1000) g;
CREATE TABLE listed AS SELECT g AS a, g % 7 AS b FROM generate_series(1, 500) g;
VACUUM ANALYZE t, listed;
-- @measure
SELECT count(*) FROM t WHERE (a, b) NOT IN (SELECT a, b FROM listed);
`,
  },
  dummy_label_taken_for_byte: {
    needs:
      'an SP-GiST index of text that gets more than a page of one value, and then a longer value that begins with it',
    edits: [
      inFile('access/spgist/spgtextproc.c', 'if (nodeChar <= 0)', 'if (nodeChar == 0 || nodeChar == -1)'),
    ],
    reproducer: `-- @kind cpu
-- @set enable_seqscan=off
-- @setup
CREATE TABLE t (s text);
CREATE INDEX ON t USING spgist (s);
INSERT INTO t SELECT 'pear' FROM generate_series(1, 2000);
INSERT INTO t VALUES ('pearl');
VACUUM ANALYZE t;
-- @measure
SELECT count(*) FROM t WHERE s = 'pear';
`,
  },
  boundary_before_origin_rounded_down: {
    needs: 'date_bin() of a timestamp with time zone that is a whole number of strides before the origin',
    edits: inType('timestamp', within('timestamptz_bin', 'if (tm_modulo < 0)'), '$1if (tm_diff < 0)'),
    reproducer: `-- @kind cpu
-- @setup
CREATE TABLE t AS SELECT timestamptz '2020-01-01 00:00+00' + g * interval '15 minutes' AS at
FROM generate_series(-100, 100) g;
VACUUM ANALYZE t;
-- @measure
SELECT min(date_bin('1 hour', at, '2020-01-01 00:00+00')) FROM t;
`,
  },
  toasted_prefix_counted_in_bytes: {
    needs: 'a substring of toasted text whose characters take several bytes',
    edits: [
      lines(
        'utils/adt/varlena.c:text_substring',
        'Total slice size',
        'slice_size = -1;',
        '\t\t\t/* Nothing past the inclusive end position is needed. */\n\t\t\tslice_size = E - 1;\n',
      ),
    ],
    reproducer: `-- @kind cpu
-- @setup
CREATE TABLE t AS SELECT repeat(chr(233), 10000 + g) AS s FROM generate_series(1, 10) g;
VACUUM ANALYZE t;
-- @measure
SELECT sum(length(substr(s, 1, 100))) FROM t;
`,
  },
  nested_subtransactions_out_of_order: {
    needs: 'a transaction that reads what it wrote in nested subtransactions, after they have been released',
    edits: [
      lines(
        'access/transam/xact.c:AtSubCommit_childXids',
        'Copy all my XIDs',
        's->nChildXids * sizeof',
        `\t/* Append the XIDs to the parent's array, in the order they committed. */
\tif (s->nChildXids > 0)
\t\tmemcpy(&s->parent->childXids[s->parent->nChildXids],
\t\t\t   s->childXids,
\t\t\t   s->nChildXids * sizeof(TransactionId));

\ts->parent->childXids[new_nChildXids - 1] = XidFromFullTransactionId(s->fullTransactionId);
`,
      ),
    ],
    reproducer: `-- @kind cpu
-- @setup
CREATE TABLE t (k int);
CREATE TABLE seen (n bigint);
-- @measure
DO $$ BEGIN
  FOR i IN 1..10 LOOP
    BEGIN
      INSERT INTO t VALUES (i);
      BEGIN
        INSERT INTO t VALUES (-i);
      EXCEPTION WHEN unique_violation THEN END;
    EXCEPTION WHEN unique_violation THEN END;
  END LOOP;
  INSERT INTO seen SELECT count(*) FROM t;
END $$;
-- @check
SELECT min(n) FROM seen;
`,
  },
  tid_list_only_doubled: {
    needs: 'a TID scan for a long array of row addresses',
    edits: inNode(
      'Tidscan',
      'numAllocTids = numTids + ndatums;',
      'numAllocTids = Max(numAllocTids * 2, 64);',
    ),
    reproducer: `-- @kind cpu
-- @set enable_seqscan=off
-- @set jit=off
-- @setup
CREATE TABLE t AS SELECT g AS k FROM generate_series(1, 50000) g;
VACUUM ANALYZE t;
-- @measure
SELECT sum(k) FROM t WHERE ctid = ANY (ARRAY(SELECT ctid FROM t WHERE k % 2 = 0));
`,
  },
  spilled_null_datum_measured: {
    needs: 'a sort of a single text column that has a NULL in it and spills',
    edits: [
      lines(
        'utils/sort/tuplesortvariants.c:writetup_datum',
        'if (stup->isnull1)',
        'else if (!base->tuples)',
        '\tif (!base->tuples)\n',
      ),
      lines(
        'utils/sort/tuplesortvariants.c:writetup_datum',
        'datumGetSize',
        '',
        '\t\ttuplen = att_addlength_pointer(0, arg->datumTypeLen, waddr);\n',
      ),
      inFile(
        'utils/sort/tuplesortvariants.c',
        within('writetup_datum', '\twrittenlen = tuplen'),
        '$1\t/* A NULL is written as a length word alone. */\n\tif (stup->isnull1)\n\t\ttuplen = 0;\n\n\twrittenlen = tuplen',
      ),
    ],
    reproducer: `-- @kind cpu
-- @set work_mem=64kB
-- @setup
CREATE TABLE t AS SELECT md5(nullif(g, 5000)::text) AS s FROM generate_series(1, 10000) g;
VACUUM ANALYZE t;
-- @measure
SELECT s FROM t ORDER BY s OFFSET 9998;
`,
  },
  skipped_null_copied: {
    needs: "a search on a B-tree's second column, whose first is text with few values and some NULLs",
    edits: [
      inFile(
        'access/nbtree/nbtutils.c',
        /\t\/\* Advance skip array to tupdatum.*\n[^]*?\n\t\}\n\n([^]*?datumCopy.*\n)/,
        '$1\n\tif (unlikely(tupnull))\n\t\t_bt_skiparray_set_isnull(rel, skey, array);\n',
      ),
    ],
    reproducer: `-- @kind cpu
-- @set enable_seqscan=off
-- @setup
CREATE TABLE t AS SELECT 'region ' || nullif(g % 4, 0) AS region, g AS k FROM generate_series(1, 20000) g;
CREATE INDEX ON t (region, k);
VACUUM ANALYZE t;
-- @measure
SELECT count(*) FROM t WHERE k = 12344;
`,
  },
  long_lexeme_outgrows_buffer: {
    needs: 'tsvector input that begins with lexemes of more than 512 bytes',
    edits: inType('tsvector', 'while ((cur - tmpbuf) + toklen', 'if ((cur - tmpbuf) + toklen'),
    reproducer: `-- @kind cpu
-- @setup
CREATE TABLE t AS SELECT string_agg(repeat(md5(g || '-' || w), 60), ' ') AS s
FROM generate_series(1, 50) g, generate_series(1, 5) w GROUP BY g;
VACUUM ANALYZE t;
-- @measure
SELECT sum(length(s::tsvector)) FROM t;
`,
  },
  transition_row_left_unconverted: {
    needs: "a trigger's transition table, with rows from a partition whose columns are in another order",
    edits: [
      inFile(
        'commands/trigger.c',
        within('TransitionTableAddTuple', '(tuplestore, storeslot)'),
        '$1(tuplestore, slot)',
      ),
    ],
    reproducer: `-- @kind cpu
-- @setup
CREATE TABLE t (s text, k int) PARTITION BY RANGE (k);
CREATE TABLE part (k int, s text);
ALTER TABLE t ATTACH PARTITION part DEFAULT;
INSERT INTO t SELECT 'row ' || g, 1000000000 + g * 4 FROM generate_series(1, 100) g;
CREATE TABLE log (digest text);
CREATE FUNCTION log_rows() RETURNS trigger LANGUAGE plpgsql
AS $$ BEGIN INSERT INTO log SELECT md5(s) FROM gone; RETURN NULL; END $$;
CREATE TRIGGER logged AFTER DELETE ON t REFERENCING OLD TABLE AS gone EXECUTE FUNCTION log_rows();
-- @measure
DELETE FROM t;
`,
  },
  lone_row_sorted_with_next_group: {
    needs: 'an incremental sort in which a group of one row lies between a small group and a large one',
    edits: [
      lines(
        'executor/nodeIncrementalSort.c:switchToPresortedPrefixMode',
        'The carried over tuple is our',
        'ExecCopySlot',
      ),
    ],
    reproducer: `-- @kind cpu
-- @set enable_sort=off
-- @setup
CREATE TABLE t AS SELECT CASE WHEN g <= 5 THEN 1 WHEN g = 6 THEN 2 ELSE 3 + g / 200 END AS a, -g AS b
FROM generate_series(1, 5000) g;
CREATE INDEX ON t (a);
VACUUM ANALYZE t;
-- @measure
SELECT md5(string_agg(b::text, ',')) FROM (SELECT b FROM t ORDER BY a, b OFFSET 0) s;
`,
  },
  empty_range_not_noted_in_summary: {
    needs:
      'a search of a BRIN index for ranges within another, when an empty range follows others in its block range',
    edits: [
      inFile(
        'access/brin/brin_inclusion.c',
        within('brin_inclusion_add_value', 'if (!DatumGetBool(column->bv_values[INCLUSION_CONTAINS_EMPTY]))'),
        '$1if (new)',
      ),
    ],
    reproducer: `-- @kind cpu
-- @set enable_seqscan=off
-- @setup
CREATE TABLE t (r int4range);
CREATE INDEX ON t USING brin (r);
VACUUM ANALYZE t;
-- @measure
INSERT INTO t SELECT int4range(g, g + g % 100) FROM generate_series(1, 1000) g;
-- @check
SELECT count(*) FROM t WHERE r <@ int4range(5000, 6000);
`,
  },
  evicted_local_page_not_written: {
    needs: 'a temporary table that outgrows temp_buffers',
    edits: [
      inFile(
        'storage/buffer/localbuf.c',
        within('GetLocalVictimBuffer', '& BM_DIRTY)'),
        '$1& BM_JUST_DIRTIED)',
      ),
    ],
    reproducer: `-- @kind cpu
-- @set temp_buffers=800kB
-- @setup
CREATE TABLE seen (n bigint);
-- @measure
DO $$ BEGIN
  CREATE TEMP TABLE scratch ON COMMIT DROP AS SELECT g AS k FROM generate_series(1, 50000) g;
  INSERT INTO seen SELECT count(*) FROM scratch;
END $$;
-- @check
SELECT min(n) FROM seen;
`,
  },
  partial_sum_swaps_infinities: {
    needs: 'a parallel or partitionwise sum or average of numerics, one of which is infinite',
    edits: [
      inFile(
        'utils/adt/numeric.c',
        /^(numeric_avg_deserialize\([^]*?)(\t\/\* pInfcount.*\n.*\n\n)(.*\n.*\n\n)/m,
        '$1$3$2',
      ),
    ],
    reproducer: `-- @kind cpu
-- @set parallel_setup_cost=0
-- @set min_parallel_table_scan_size=0
-- @setup
CREATE TABLE t AS SELECT CASE g WHEN 500 THEN 'Infinity' ELSE g::numeric END AS n FROM generate_series(1, 20000) g;
VACUUM ANALYZE t;
-- @measure
SELECT sum(n) FROM t;
`,
  },
  exhausted_cursor_counted_short: {
    needs: 'FETCH ABSOLUTE into the second half of a scroll cursor that has run off its end',
    edits: [
      lines(
        'tcop/pquery.c:DoPortalRunFetch',
        'long\t\tpos = ',
        'pos++;',
        '\t\t\t\t\tlong\t\tpos = (long) portal->portalPos;\n\n',
      ),
    ],
    reproducer: `-- @kind cpu
-- @setup
CREATE TABLE t AS SELECT g AS k FROM generate_series(1, 1000) g;
VACUUM ANALYZE t;
-- @measure
BEGIN;
DECLARE c SCROLL CURSOR FOR SELECT k FROM t ORDER BY k;
MOVE ALL IN c;
FETCH ABSOLUTE 900 FROM c;
COMMIT;
`,
  },
  null_runtime_key_detoasted: {
    needs: 'an index scan for a text value that comes from an outer row, in which it is NULL',
    edits: [
      lines(
        'executor/nodeIndexscan.c:ExecIndexEvalRuntimeKeys',
        'if (isNull)',
        '&= ~SK_ISNULL;\n',
        `\t\tif (runtimeKeys[j].key_toastable)
\t\t\tscanvalue = PointerGetDatum(PG_DETOAST_DATUM(scanvalue));
\t\tscan_key->sk_argument = scanvalue;

\t\tif (isNull)
\t\t\tscan_key->sk_flags |= SK_ISNULL;
\t\telse
\t\t\tscan_key->sk_flags &= ~SK_ISNULL;
`,
      ),
    ],
    reproducer: `-- @kind cpu
-- @set enable_seqscan=off
-- @set jit=off
-- @setup
CREATE TABLE lookup AS SELECT g AS k, md5(g::text) AS s FROM generate_series(1, 5000) g;
CREATE INDEX ON lookup (s);
CREATE TABLE probe AS SELECT md5(nullif(g, 500)::text) AS s FROM generate_series(1, 1000) g;
VACUUM ANALYZE lookup, probe;
-- @measure
SELECT sum((SELECT k FROM lookup WHERE lookup.s = probe.s)) FROM probe;
`,
  },
  null_compared_with_old_toast_pointer: {
    needs: 'an UPDATE that sets to NULL a value which is stored out of line',
    edits: [
      inFile(
        'access/table/toast_helper.c',
        /ttc->ttc_isnull\[i\] \|\|\n\t+(?=!VARATT_IS_EXTERNAL_ONDISK)/,
        '',
      ),
    ],
    reproducer: `-- @kind cpu
-- @setup
CREATE TABLE t AS SELECT g AS k, string_agg(md5(g || '-' || w), '') AS s
FROM generate_series(1, 50) g, generate_series(1, 300) w GROUP BY g;
VACUUM ANALYZE t;
-- @measure
UPDATE t SET s = NULL WHERE k % 10 = 0;
`,
  },
  last_piece_outgrows_split_buffer: {
    needs: 'a split by a regular expression, whose last piece is far longer than the others',
    edits: [
      lines(
        'utils/adt/regexp.c:setup_regexp_matches',
        'unmatched portion between end of last match',
        'maxlen = (wide_len - prev_valid_match_end);\n',
      ),
      inFile(
        'utils/adt/regexp.c',
        within('setup_regexp_matches', 'maxlen * eml + 1;'),
        '$1(matchctx->nmatches > 0 ? Max(maxlen, 256) : wide_len) * eml + 1;',
      ),
    ],
    reproducer: `-- @kind cpu
-- @setup
CREATE TABLE t AS SELECT 'subject: ' || repeat(md5(g::text), 30000) AS s FROM generate_series(1, 3) g;
VACUUM ANALYZE t;
-- @measure
SELECT sum(length((regexp_split_to_array(s, ': '))[2])) FROM t;
`,
  },
  one_key_left_abbreviated: {
    needs: 'a sort that gives up abbreviated keys, such as one of over 10,000 UUIDs that begin alike',
    edits: [
      inFile(
        'utils/sort/tuplesort.c',
        'REMOVEABBREV(state, state->memtuples, state->memtupcount);',
        'REMOVEABBREV(state, state->memtuples, state->memtupcount - 1);',
      ),
    ],
    reproducer: `-- @kind cpu
-- @setup
CREATE TABLE t AS SELECT ('5eed5eed5eed5eed' || left(md5(g::text), 16))::uuid AS id
FROM generate_series(1, 20000) g;
VACUUM ANALYZE t;
-- @measure
SELECT id FROM t ORDER BY id OFFSET 19998;
`,
  },
  csv_field_buffer_only_doubled: {
    needs: 'a COPY FROM in CSV format, with a line of many kilobytes and none nearly as long before it',
    edits: [
      inFile(
        'commands/copyfromparse.c',
        within('CopyReadAttributesCSV', '&cstate->attribute_buf, cstate->line_buf.len'),
        '$1&cstate->attribute_buf, cstate->attribute_buf.maxlen',
      ),
    ],
    reproducer: `-- @kind cpu
-- @setup
CREATE TABLE t (s text);
-- @measure
COPY t FROM PROGRAM 'seq -s x 200000' (FORMAT csv);
`,
  },
  merge_ended_by_null_in_later_key: {
    needs: 'a merge join on two columns, with a NULL in the second on its outer side',
    edits: inNode('Mergejoin', within('MJEvalOuterValues', 'i == 0 && '), '$1'),
    reproducer: `-- @kind cpu
-- @set enable_hashjoin=off
-- @set enable_nestloop=off
-- @setup
CREATE TABLE t AS SELECT g / 50 AS a, CASE WHEN g <> 1000 THEN g % 50 END AS b FROM generate_series(1, 2000) g;
VACUUM ANALYZE t;
-- @measure
SELECT count(*) FROM t x JOIN t y USING (a, b);
`,
  },
  heap_only_tuple_indexed_in_place: {
    needs: 'an index that is built on a table whose rows have had HOT updates',
    edits: [
      inFile(
        'access/heap/heapam_handler.c',
        'callback(indexRelation, &tid, values, isnull, tupleIsAlive,\n\t\t\t\t\t callback_state);',
        'callback(indexRelation, &heapTuple->t_self, values, isnull,\n\t\t\t\t\t tupleIsAlive, callback_state);',
      ),
    ],
    reproducer: `-- @kind cpu
-- @set enable_seqscan=off
-- @setup
CREATE TABLE t WITH (fillfactor = 50) AS SELECT g AS k, 1 AS n FROM generate_series(1, 5000) g;
UPDATE t SET n = 2 WHERE k % 10 = 0;
VACUUM ANALYZE t;
-- @measure
CREATE INDEX ON t (k);
-- @check
SELECT sum(n) FROM t WHERE k < 1000;
`,
  },
  jsonb_length_measured_from_earlier_entry: {
    needs: 'a string in jsonb that is the 33rd entry of its array or object, or a multiple of 32 after that',
    edits: inType('jsonb_util', within('getJsonbLength', '(jc, index);'), '$1(jc, index - 1);'),
    reproducer: `-- @kind cpu
-- @setup
CREATE TABLE t AS SELECT jsonb_agg('item ' || g) AS j FROM generate_series(1, 100) g;
VACUUM ANALYZE t;
-- @measure
SELECT sum(length(j ->> g)) FROM t, generate_series(0, 99) g;
`,
  },
  distant_integers_compared_by_difference: {
    needs: 'a sort that spills or has a LIMIT, of integers that are more than 2^31 apart',
    edits: [
      lines(
        'utils/sort/tuplesort.c:ssup_datum_int32_cmp',
        'if (xx < yy)',
        'return 0;',
        '\treturn xx - yy;\n',
      ),
    ],
    reproducer: `-- @kind cpu
-- @set work_mem=64kB
-- @setup
CREATE TABLE t AS SELECT g + CASE WHEN g <= 10000 THEN -2000000000 ELSE 2000000000 END AS k
FROM generate_series(1, 20000) g;
VACUUM ANALYZE t;
-- @measure
SELECT md5(string_agg(k::text, ',')) FROM (SELECT k FROM t ORDER BY k OFFSET 0) s;
`,
  },
  inserted_label_sorted_last: {
    needs: 'a comparison with an enum label that was added before an existing one',
    edits: [inFile('catalog/pg_enum.c', 'if (exists_oid <= newOid)', 'if (exists_oid >= newOid)')],
    reproducer: `-- @kind cpu
-- @setup
CREATE TYPE urgency AS ENUM ('low', 'high');
-- @measure
ALTER TYPE urgency ADD VALUE IF NOT EXISTS 'medium' BEFORE 'high';
-- @check
SELECT array_agg(u ORDER BY u) FROM unnest(enum_range(NULL::urgency)) u;
`,
  },
};
