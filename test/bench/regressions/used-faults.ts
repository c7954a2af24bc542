/** Crashes and wrong results that were once set aside. Their results have been seen, so the explorer may be tuned to them. */
import { inFile, lines, within } from '../edits';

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
};
