/**
 * Five crashes and then five wrong results, of the same kind as those in special-faults.ts. They measure the explorer
 * on patches that it was not tuned to, so do not read on if you work on it.
 */
import { inFile, inNode, inType, lines, within } from '../edits';

export const FAULTS_SET_ASIDE = {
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
};
