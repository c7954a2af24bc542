/** Differences that prove nothing as they stand. test/integration/stress.test.ts puts their SQL to a server. */
import { expect, test } from 'vitest';
import { losesCheck, withErrorCaught } from '../../src/explore/audit/doubts';
import { filled, steps } from '../../src/explore/script';

const scriptOf = (sql) => ({ variables: {}, setup: [], before: [], timed: steps(sql) });
const error = (code) => ({ kind: 'error', code });

test.each([
  ['takes bad data', true, "SELECT 'x'::int", error('22P02')],
  ['lets a constraint be broken', true, 'INSERT INTO t VALUES (1)', error('23505')],
  ['crashes where the base meets a limit', true, 'SELECT deep()', { kind: 'over' }, { kind: 'crash' }],
  ['has a new feature', false, 'SELECT novel()', error('42883')],
  ['lifts a limit', false, 'SELECT large()', error('54000')],
  ['passes over a bad row', false, 'SELECT 1 / a FROM t', error('22012')],
  ['words its error otherwise', false, "SELECT 'x'::int", error('22P02'), error('22003')],
  ['crashes as the base does', false, 'SELECT 1', { kind: 'crash' }, { kind: 'crash' }],
  ['says in its tests that it takes more', false, "SELECT '1_0'::int", error('22P02'), undefined, true],
])('a patch that %s has lost a check: %s', (_, isLost, sql, base, patch, changesResults = false) => {
  const trial = { script: scriptOf(sql), timed: [{ ending: base }, { ending: patch }] };
  expect(losesCheck(trial, changesResults)).toBe(isLost);
});

test('a statement whose error is caught keeps its quotes and variables', () => {
  const { timed } = withErrorCaught(scriptOf("SELECT f('a', :'long', :length)"));
  expect(filled(timed[0].sql, { long: 'b', length: '3' })).toBe(
    "SELECT refuses('SELECT f(''a'', ' || quote_literal('b') || ', ' || '3' || ')')",
  );
});
