import { expect, test } from 'vitest';
import { changedCodeOf } from '../../src/explore/changed-code';
import { oldFilesToCount, withinHunks } from '../../src/measure/changed-lines';

/** A line is deleted from a file that another includes, and that names its function anew each time. */
const users = [{ path: 'like.c', functions: ['textlike'], lines: [] }];
const hunk = {
  oldStart: 9,
  oldCount: 1,
  newStart: 8,
  newCount: 0,
  functions: ['Match'],
  kind: 'body',
  users,
};
const changes = [{ path: 'match.c', oldPath: 'match.c', oldBlob: 'a', hunks: [hunk] }];

test('what is deleted from a template is counted on the base, in the file that includes it', () => {
  const counts = {
    'match.c': { lines: { 8: 5 }, functions: { UTF8_Match: 5, escape: 1 }, functionOfLine: {} },
  };
  const files = withinHunks(changes, counts);
  expect(files['match.c'].functions).toEqual({ UTF8_Match: 5 });
  expect(oldFilesToCount(changes, files)).toEqual(['match.c', 'like.c']);
});

test('the explorer watches it under the names that it is compiled with', () => {
  const buildWith = (line) => ({
    value: [{ sites: [{ functions: ['UTF8_Match'], lines: [`match.c:${line}`] }] }],
  });
  const { blockCount, watched } = changedCodeOf(changes, [buildWith(9), buildWith(8)]);
  expect([blockCount, watched[1].size]).toEqual([1, 1]);
});
