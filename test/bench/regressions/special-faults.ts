/** Bugs that show only on a special input, with a workload that gives it. The explorer may be tuned to them. */
import { inFile, inNode, inType, lines, within } from '../edits';

export const CRASHES = {
  spilled_column_not_nulled: {
    needs: 'a hash aggregate that spills rows with a text column which it does not use',
    edits: inNode('Agg', /\t+else\n\t+spillslot->tts_isnull\[i\] = true;\n/, ''),
    reproducer: `-- @kind cpu
-- @set work_mem=64kB
-- @set enable_sort=off
-- @setup
CREATE TABLE t AS SELECT md5(g::text) AS unused, g AS k FROM generate_series(1, 20000) g;
VACUUM ANALYZE t;
-- @measure
SELECT count(*) FROM (SELECT k FROM t GROUP BY k) s;
`,
  },
  null_bitmap_not_enlarged: {
    needs: 'array_agg() of very many arrays with NULLs in them',
    edits: inType('arrayfuncs', 'else if (newnitems > astate->aitems)', 'else if (nitems > astate->aitems)'),
    reproducer: `-- @kind cpu
-- @measure
SELECT cardinality(array_agg(array_fill(NULL::int, ARRAY[200]))) FROM generate_series(1, 100000);
`,
  },
  like_overflows_stack: {
    needs: 'a LIKE pattern with hundreds of thousands of %',
    edits: [lines('utils/adt/like_match.c', 'Since this function recurses', 'check_stack_depth();\n')],
    reproducer: `-- @kind cpu
-- @measure
DO $$ BEGIN
  PERFORM repeat('a', 2000000) LIKE repeat('%a', 2000000);
EXCEPTION WHEN statement_too_complex THEN END $$;
`,
  },
  skew_table_used_after_free: {
    needs:
      "a hash join in batches, whose outer side's only common value is also very common on the inner side",
    edits: [lines('executor/nodeHash.c:ExecHashRemoveNextSkewBucket', 'skewEnabled = false')],
    reproducer: `-- @kind cpu
-- @set work_mem=256kB
-- @set enable_mergejoin=off
-- @set max_parallel_workers_per_gather=0
-- @setup
CREATE TABLE probe AS SELECT CASE WHEN g <= 2000 THEN 0 ELSE g END AS k FROM generate_series(1, 30000) g;
CREATE TABLE hashed AS SELECT CASE WHEN g <= 400 THEN 0 ELSE g END AS k FROM generate_series(1, 20000) g;
VACUUM ANALYZE probe, hashed;
-- @measure
SELECT count(*) FROM probe JOIN hashed USING (k);
`,
  },
  null_element_hashed: {
    needs: 'a hash partition key that is an array of text with a NULL in it',
    edits: [
      inFile(
        'utils/adt/arrayfuncs.c',
        within('hash_array_extended', 'if (isnull)'),
        '$1if (isnull && typbyval)',
      ),
    ],
    reproducer: `-- @kind cpu
-- @setup
CREATE TABLE t (tags text[]) PARTITION BY HASH (tags);
CREATE TABLE t0 PARTITION OF t FOR VALUES WITH (MODULUS 2, REMAINDER 0);
CREATE TABLE t1 PARTITION OF t FOR VALUES WITH (MODULUS 2, REMAINDER 1);
-- @measure
INSERT INTO t SELECT ARRAY['a', nullif(g, 500)::text] FROM generate_series(1, 1000) g;
`,
  },
};

export const WRONG_RESULTS = {
  lossy_intersection_not_rechecked: {
    needs: 'a BitmapAnd of an exact bitmap with one that has outgrown work_mem',
    edits: [
      lines(
        'nodes/tidbitmap.c:tbm_intersect_page',
        "Some of the tuples in 'a'",
        'recheck = true;',
        '\t\t/* A lossy page rules out none of the tuples. */\n',
      ),
    ],
    reproducer: `-- @kind cpu
-- @set work_mem=64kB
-- @set enable_indexscan=off
-- @set max_parallel_workers_per_gather=0
-- @setup
CREATE TABLE t WITH (fillfactor = 30) AS
SELECT (random() * 600)::int AS a, (random() * 50)::int AS b FROM generate_series(1, 300000);
CREATE INDEX ON t (a);
CREATE INDEX ON t (b);
VACUUM ANALYZE t;
-- @measure
SELECT count(*) FROM t WHERE a = 1 AND b = 1;
`,
  },
  spilled_groups_lost_on_rescan: {
    needs: 'a hash aggregate that spills and is then rescanned',
    edits: inNode('Agg', within('ExecReScanAgg', ' && !node->hash_ever_spilled'), '$1'),
    reproducer: `-- @kind cpu
-- @set work_mem=64kB
-- @set enable_sort=off
-- @setup
CREATE TABLE t AS SELECT g AS k FROM generate_series(1, 20000) g;
VACUUM ANALYZE t;
-- @measure
SELECT g, (SELECT sum(k + g) FROM (SELECT k FROM t GROUP BY k) s) FROM generate_series(1, 3) g;
`,
  },
  brin_minimum_not_saved: {
    needs: 'an insert into a summarised BRIN range, of a value below its minimum',
    edits: [lines('access/brin/brin_minmax.c:brin_minmax_add_value', 'updated = true;')],
    reproducer: `-- @kind cpu
-- @set enable_seqscan=off
-- @setup
CREATE TABLE t AS SELECT g AS k FROM generate_series(1, 1000) g;
CREATE INDEX ON t USING brin (k);
VACUUM ANALYZE t;
-- @measure
INSERT INTO t SELECT -g FROM generate_series(1, 100) g;
-- @check
SELECT count(*) FROM t WHERE k < 0;
`,
  },
  huge_numerics_missorted: {
    needs: 'a sort of numerics, some of which have between 337 and 512 digits',
    edits: inType('numeric', 'else if (weight > 83)', 'else if (weight > PG_INT8_MAX)'),
    reproducer: `-- @kind cpu
-- @setup
CREATE TABLE t AS SELECT g, 10::numeric ^ g AS n FROM generate_series(1, 400) g;
VACUUM ANALYZE t;
-- @measure
SELECT array_agg(g) FROM (SELECT g FROM t ORDER BY n) s;
`,
  },
  slice_misreads_nulls: {
    needs: 'a slice of a two-dimensional array with NULLs past its eighth element',
    edits: [lines('utils/adt/arrayfuncs.c:array_seek', 'nullbitmap += offset / 8;')],
    reproducer: `-- @kind cpu
-- @setup
CREATE TABLE t AS SELECT array_agg(ARRAY[g, g + 100, CASE WHEN g < 5 THEN g END, g + 200]) AS a
FROM generate_series(1, 8) g;
VACUUM ANALYZE t;
-- @measure
SELECT a[1:6][1:2] FROM t;
`,
  },
};
