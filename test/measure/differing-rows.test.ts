import { expect, test } from 'vitest';
import { openTally } from '../../src/measure/differing-rows';

function diffOf(base, side, mostKept) {
  const tally = openTally(mostKept);
  for (const row of base) tally.add(3, row, -1);
  for (const row of side) tally.add(3, row, 1);
  return tally.diff();
}

test('order does not count, and repeats do', () => {
  expect(diffOf(['a', 'b'], ['b', 'a'])).toEqual([]);
  expect(diffOf(['a', 'b'], ['c', 'b', 'b', 'b'])).toEqual([
    ' the statement at line 3:',
    '-a',
    '+b (2 times)',
    '+c',
  ]);
});

test('only the first rows are given, and long ones are told apart by the whole of them', () => {
  expect(diffOf([...'abcde'], []).slice(1)).toEqual(['-a', '-b', '-c', '-… and 2 more']);
  const long = 'x'.repeat(500);
  expect(diffOf([`${long}1`], [`${long}2`]).map(({ length }) => length)).toEqual([25, 201, 201]);
});

test('rows that there was no room for are never taken to differ', () => {
  expect(diffOf([...'abcd'], [...'dcba'], 2)).toEqual([]);
  expect(diffOf([...'abcd'], [...'dcb'], 2)).toEqual([
    ' the statement at line 3, among the first 2 distinct rows:',
    '-a',
  ]);
});
