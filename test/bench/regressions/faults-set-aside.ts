/**
 * Five crashes and then five wrong results, of the same kind as those in special-faults.ts. They measure the explorer
 * on patches that it was not tuned to, so do not read on if you work on it.
 */
import { inFile, inNode, inType, lines, within } from '../edits';

export const FAULTS_SET_ASIDE = {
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
};
