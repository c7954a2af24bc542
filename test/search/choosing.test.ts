import { expect, test } from 'vitest';
import { analyse } from '../../src/analysis/analyse';
import { expandMatrix } from '../../src/plan/matrix';
import { summaryLines } from '../../src/report/summary';
import { fitted } from '../../src/search/fitting';
import { cover, isWanted, rank, weighedCounts } from '../../src/search/ranking';
import { byCalls, byInput, byTopic } from '../../src/search/shortlist';
import { fitRepeats } from '../../src/search/test-workload';
import { variationsOf } from '../../src/search/variations';
import { parseWorkload } from '../../src/workload/parse';
import { makeCase, makeRun, pairsAround } from '../support/runs';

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

test('a hunt varies shapes, then sizes, then settings, and each variation is a file that says so', () => {
  const variations = variationsOf([parseWorkload({ name: 'sort', text: SORT })], {});
  const files = variations.map(({ workload: { name, text } }) => parseWorkload({ name, text }));
  const cases = expandMatrix(files, {}, { serverIoMethod: 'sync', canDelay: false, directIoFor: () => [] });
  expect(
    cases.map(({ workload, rows, settings }, index) => [
      workload,
      /\\set width (.*)/.exec(files[index].setup.script)[1],
      rows,
      settings.work_mem,
    ]),
  ).toEqual([
    ['sort_width_2', '2', 1e6, '1GB'],
    ['sort_width_it_s', "'it''s'", 1e6, '1GB'],
    ['sort_size_20000', '32', 20_000, '1GB'],
    ['sort_size_small', '32', 100_000, '1GB'],
    ['sort_work_mem_64kB', '32', 1e6, '64kB'],
  ]);
  const given = { sizes: ['small'], settings: { work_mem: ['1MB'] } };
  expect(variationsOf([parseWorkload({ name: 'sort', text: SORT })], given)).toHaveLength(2);
});

test('every variation has a name of its own, which keeps signs and accents', () => {
  const text = '-- @kind cpu\n-- @hunt x=-1,1,é,<,>\n\\set x 0\n-- @measure\nSELECT 1;';
  expect(variationsOf([parseWorkload({ name: 'w', text })], {}).map(({ workload }) => workload.name)).toEqual(
    ['w_x_-1', 'w_x_1', 'w_x_é', 'w_x_', 'w_x_+1'],
  );
});

test.each([
  ['-- @hunt depth=1,2', /:1: depth has no usual value/],
  ['-- @hunt width', /:1: write @hunt NAME=LIST/],
  ['-- @size huge', /:1: "huge" is not small/],
])('%s is refused with its line', (marker, message) => {
  expect(() => parseWorkload({ name: 'sort', text: `${marker}\n${SORT}` })).toThrow(message);
});

test.each([
  [110, /^on fresh samples it loses on short \(0\.91x\); "patchbench workloads short --run made-up"/],
  [100, /^no loss found; .* the largest not ruled out is \d\.\d%, on short$/],
])(
  "a hunt's outcome rests on the fresh samples, here of %i ms, whatever the screening showed",
  (elapsedMs, outcome) => {
    const hunt = {
      tried: [
        { workload: 'sort', variation: 'width=2', gain: 0.5 },
        { workload: 'sort', variation: 'width=9' },
      ],
      untried: 3,
    };
    const pairs = () => pairsAround({ elapsedMs: 100 }, { elapsedMs });
    const lines = Object.fromEntries(
      summaryLines(analyse(makeRun({ cases: [makeCase({ workload: 'short' })], pairs, plan: { hunt } }))),
    );
    expect(lines.Hunt).toMatch(outcome);
    expect(lines.Screened).toBe(
      'sort with width=2; these failed to run: sort with width=9; 3 more did not fit in the time limit',
    );
  },
);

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
