import { expect, test } from 'vitest';
import {
  errorRatioOf,
  excerpts,
  firstDifference,
  isSamePlan,
  kindOfChange,
  readPlan,
  withActualRows,
} from '../../src/analysis/plan-lines';
import { HASHED, NESTED } from '../support/plans';

const plan = (...lines) =>
  readPlan(lines.map((line) => (line.includes(': ') ? line : `${line}  (cost=0.00..1.00 rows=1 width=4)`)));

test("a node's time is kept with its actual rows", () => {
  const node = 'Seq Scan on t  (cost=0.00..5.00 rows=30 width=4)';
  const executed = readPlan([`${node} (actual time=0.010..2.500 rows=40.00 loops=1)`]);
  expect(withActualRows(readPlan([node]), executed)).toEqual([
    { text: 'Seq Scan on t', cost: 5, rows: 30, actual: 40, ms: 2.5 },
  ]);
});

test('the first node that differs is found past a condition that does', () => {
  const [base, patch] = ['a', 'b'].map((name) =>
    plan('Sort', `  Sort Key: ${name}`, `  ->  Seq Scan on ${name}`),
  );
  expect(firstDifference([base, patch])).toEqual([2, 2]);
  expect(firstDifference([HASHED, NESTED])).toEqual([1, 1]);
});

test.each([
  ['Hash Left Join', 'Nested Loop Left Join', 'hash join became nested loop'],
  ['Hash Right Join', 'Hash Join', 'another order of joins'],
  ['HashAggregate', 'GroupAggregate', 'hash aggregate became group aggregate'],
  ['Index Scan Backward using a on t', 'Seq Scan on t', 'index scan became seq scan'],
  ['Index Scan using a on t', 'Index Scan using b on t', 'another index'],
  ['Bitmap Index Scan on a', 'Bitmap Index Scan on b', 'another index'],
  ['Parallel Seq Scan on t', 'Index Scan using a on t', 'seq scan became index scan'],
  ['Hash Join', 'Seq Scan on t', 'hash join is gone'],
  ['Seq Scan on t', 'Seq Scan on u', 'another order of joins'],
])('%s against %s is "%s"', (before, after, kind) => {
  expect(kindOfChange([plan('Limit', `  ->  ${before}`), plan('Limit', `  ->  ${after}`)])).toBe(kind);
});

test('another filter is another plan, and another number of planned partitions is not', () => {
  const filtered = [plan('Seq Scan on t'), plan('Seq Scan on t', '  Filter: (a IS NOT NULL)')];
  expect([isSamePlan(filtered), kindOfChange(filtered)]).toEqual([false, 'other conditions or keys']);
  expect(isSamePlan([plan('HashAggregate'), plan('HashAggregate', '  Planned Partitions: 4')])).toBe(true);
});

test('a change is named by its joins, whatever differs above them', () => {
  expect(kindOfChange([plan('Sort', '  ->  Hash Join'), plan('Gather Merge', '  ->  Merge Join')])).toBe(
    'hash join became merge join',
  );
});

test('estimates are compared where both plans compute the same, and not below a limit', () => {
  // Of four nodes, the join misses by 80 for 2, and one scan by 40 for 1.
  expect(errorRatioOf([HASHED, NESTED])).toBeCloseTo((40 * 40) ** (1 / 4));
  const limited = (rows) =>
    readPlan([
      'Limit  (cost=0.00..1.00 rows=5 width=4) (actual rows=5 loops=1)',
      `  ->  Seq Scan on t  (cost=0.00..9.00 rows=${rows} width=4) (actual rows=5 loops=1)`,
    ]);
  expect([errorRatioOf([limited(900), limited(5)]), errorRatioOf([HASHED, plan('Result')])]).toEqual([1, 1]);
});

test('actual rows are taken over, without the lines that an execution adds', () => {
  const executed = readPlan([
    'Seq Scan on t  (cost=0.00..1.00 rows=1 width=4) (actual rows=7.00 loops=1)',
    '  Buffers: shared hit=1',
  ]);
  expect(withActualRows(plan('Seq Scan on t'), executed)).toEqual([
    { text: 'Seq Scan on t', cost: 1, rows: 1, actual: 7 },
  ]);
});

test('an excerpt of a long plan has its first difference', () => {
  const scans = Array.from({ length: 100 }, (_, index) => `  ->  Seq Scan on t${index}`);
  const plans = [plan('Append', ...scans), plan('Append', ...scans.with(70, '  ->  Result'))];
  const [base, patch] = excerpts(plans, 9);
  expect([base.length, base[0].text, base.at(-1).text]).toEqual([11, '…', '…']);
  expect(patch[firstDifference([base, patch])[1]].text).toBe('  ->  Result');
});
