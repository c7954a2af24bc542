import { expect, test } from 'vitest';
import { fitted } from '../../src/search/fitting';
import { cover, isWanted, rank, weighedCounts } from '../../src/search/ranking';
import { byCalls, byInput, byTopic } from '../../src/search/shortlist';
import { fitRepeats } from '../../src/search/test-workload';
import { parseWorkload } from '../../src/workload/parse';

const tried = (table) => Object.entries(table).map(([name, rates]) => ({ name, rates }));
const names = (list) => list.map(({ name }) => name);

test('workloads are ranked by the lines that they run and by how often, and a few cover the patch', () => {
  const all = tried({
    none: [[0, 0], [0]],
    thin: [[0.01, 0.01], [0]],
    other: [[0, 0], [5]],
    warm: [[50, 50], [0]],
    hot: [[9000, 9000], [0]],
  });
  expect(names(rank(all))).toEqual(['hot', 'warm', 'other', 'thin']);
  expect(names(cover(all))).toEqual(['hot', 'other']);
  expect([0, 1].map((hunk) => isWanted(all.slice(0, 3), hunk))).toEqual([true, false]);
});

test('the passes of a loop count for less than the calls of its function', () => {
  const changes = [{ path: 'a.c', hunks: [{ newStart: 5, newCount: 3, functions: ['f'] }] }];
  const files = { 'a.c': { lines: { 5: 2, 6: 1002, 7: 1 }, functions: { f: 2 } } };
  expect(weighedCounts(changes, files)).toEqual([[2, 4, 1]]);
});

test('the shortlist gives each hunk its best workload before any gets a second', () => {
  const surveyed = [
    { name: 'slow', calls: { f: 1000 }, elapsedMs: 100 },
    { name: 'quick', calls: { f: 100 }, elapsedMs: 1 },
    { name: 'rare', calls: { g: 1 }, elapsedMs: 100 },
    { name: 'idle', calls: {}, elapsedMs: 1 },
  ];
  expect(byCalls(surveyed, [['f'], ['g', 'constructor']])).toEqual(['quick', 'rare', 'slow']);
});

const SORT = `-- @kind cpu
-- @set work_mem=1GB
\\set width 32
-- @hunt width=2,"it's"
-- @setup
CREATE TABLE t AS SELECT repeat('x', :width) FROM generate_series(1, :rows);
-- @measure
SELECT * FROM t ORDER BY 1;
`;

test.each([
  ['-- @hunt depth=1,2', /:1: depth has no usual value/],
  ['-- @hunt width', /:1: write @hunt NAME=LIST/],
  ['-- @size huge', /:1: "huge" is not small/],
])('%s is refused with its line', (marker, message) => {
  expect(() => parseWorkload({ name: 'sort', text: `${marker}\n${SORT}` })).toThrow(message);
});

test("a test's statement is repeated less where the patch makes it far slower, and never more", () => {
  const workload = parseWorkload({ name: 't', text: '-- @repeat 5000\n-- @measure\nSELECT 1;' });
  expect([0.1, 10, 5000].map((ms) => fitRepeats(workload, ms).repeat)).toEqual([5000, 100, 2]);
});

test.each([
  ['runs for each row', 1e5, 20, undefined],
  ['runs once', 1, 20, 'small'],
  ['makes it take seconds', 1e5, 5000, 'small'],
])('the size of a workload that was found, where the patch %s', (_, runs, elapsedMs, size) => {
  expect(fitted(parseWorkload({ name: 'sort', text: SORT }), runs, elapsedMs).size).toBe(size);
});

test('the tests that are about a changed file come before those that only call its function often', () => {
  const scripts = [
    { name: 'join.sql', elapsedMs: 1, calls: { int4mod: 9000 } },
    { name: 'int4.sql', elapsedMs: 1, calls: { int4mod: 5, int4div: 5, int4abs: 5 } },
    { name: 'int2.sql', elapsedMs: 1, calls: { int2mod: 5, int2div: 5, int2abs: 5, int4div: 1 } },
  ];
  const inFile = ['int4mod', 'int4div', 'int4abs', 'int2mod', 'int2div', 'int2abs'];
  expect(byTopic(scripts, [['int4mod']], [inFile])).toEqual(['int4.sql', 'join.sql']);
});

test('a function that is called once on many rows is tried there, although that comes last by its calls', () => {
  const workloads = [
    { name: 'many_small', elapsedMs: 1, calls: { sort: 1000, put: 3000 } },
    { name: 'one_large', elapsedMs: 1, calls: { sort: 1, put: 50_000 } },
    { name: 'no_sort', elapsedMs: 1, calls: { put: 90_000 } },
  ];
  expect(byCalls(workloads, [['sort']])).toEqual(['many_small', 'one_large']);
  expect(byInput(workloads, [['sort']], [['sort', 'put']])).toEqual(['one_large', 'many_small']);
});
