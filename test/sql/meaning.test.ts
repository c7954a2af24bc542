import { expect, test } from 'vitest';
import { describe, splitExplain } from '../../src/sql/meaning';
import { lex } from '../../src/workload/lexer';
import { meaningOf } from '../../src/workload/statements';

test.each([
  [
    '(SELECT count(*) FROM s.T) ORDER BY 1',
    { verb: 'select', writes: 'no', relations: ['t'], isOrdered: true },
  ],
  ["SELECT 'insert into t', rank() OVER (ORDER BY 1)", { writes: 'no', isOrdered: false, maySpill: true }],
  ['SELECT count(s.fill(1))', { writes: 'maybe', calls: ['count', 'fill'] }],
  ["SELECT gin_clean_pending_list('i')", { verb: 'select', writes: 'yes' }],
  [
    'SELECT 1 INTO TEMP t UNION SELECT 2',
    { verb: 'create', writes: 'yes', subjects: ['t'], isTemporary: true },
  ],
  ['WITH d AS (/**/ DELETE FROM t RETURNING *) TABLE d', { verb: 'select', writes: 'yes', subjects: ['t'] }],
  ['WITH s AS (SELECT 1) INSERT INTO t TABLE s', { verb: 'insert', writes: 'yes', subjects: ['t'] }],
  ['COPY (UPDATE t SET n = 1 RETURNING n) TO STDOUT', { verb: 'copy', writes: 'yes' }],
  ['COPY t TO STDOUT', { writes: 'no', subjects: [] }],
  ['EXPLAIN (ANALYZE off, SUMMARY) DELETE FROM t', { verb: 'explain', writes: 'no', timesItself: true }],
  ['EXPLAIN ANALYSE DELETE FROM t', { writes: 'yes', timesItself: true }],
  ['EXPLAIN (ANALYZE 0) TABLE t', { timesItself: false }],
  ['CREATE UNIQUE INDEX i ON s.t (n)', { verb: 'create', subjects: ['i', 't'] }],
  ['DROP FUNCTION IF EXISTS s.f(int), g', { verb: 'drop', subjects: ['f', 'g'], isMissingOk: true }],
  ['DROP CAST (a AS b)', { subjects: [] }],
  ["SET LOCAL A.b TO 'x', 0, -1.5", { setting: { name: 'a.b', value: 'x, 0, -1.5', isLocal: true } }],
  ['SET jit TO DEFAULT', { setting: { name: 'jit', value: undefined } }],
  ['ANALYSE t', { verb: 'analyze' }],
  ['ABORT', { verb: 'rollback' }],
  ['SELECT n FROM t QUALIFY n > 1', { verb: 'unknown', writes: 'yes', hasPlan: true }],
  ['EXPLAIN (ANALYZE) SELECT n FROM t QUALIFY n > 1', { verb: 'explain', writes: 'yes', timesItself: true }],
  ['SELECT 1; DELETE FROM t', { writes: 'yes', hasPlan: false }],
])('%s', (sql, expected) => {
  expect(describe(sql)).toMatchObject(expected);
});

test.each([
  'SELECT :a FROM :"t" WHERE s = :\'s\'',
  'SELECT a[1:n] FROM t_:n',
  'VALUES :list',
  'TABLE t :limit;',
])('%s reads, whatever its variables hold', (sql) => {
  expect(meaningOf(lex(sql, '')[0])).toMatchObject({ verb: 'select', writes: 'no' });
});

test('an EXPLAIN is cut after its options', () => {
  expect(splitExplain('/* é */ explain (format /* ) */ json) (table t)')[1]).toBe(' (table t)');
  expect(splitExplain('explain (select 1)')[1]).toBe(' (select 1)');
});

test('a statement that is too deep for the parser is assumed to write, and the next is read', () => {
  expect(describe(`SELECT ${'1+'.repeat(100_000)}1`).writes).toBe('yes');
  expect(describe('SELECT 1').writes).toBe('no');
});
