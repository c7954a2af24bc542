import { expect, test } from 'vitest';
import { analyse } from '../../src/analysis/analyse';
import { csvReport } from '../../src/report/csv';
import { replyReport } from '../../src/report/reply';
import { makeCase, makeLargeRun, makeRun, makeSide, pairsAround } from '../support/runs';

const CPU = { cache: 'warm', directIo: false, readDelayMs: 0 };
const casesOf = (list) => list.map((axes, index) => makeCase({ id: `c${index + 1}`, ...CPU, ...axes }));
const taking = (patchMs, base = {}, patch = {}) =>
  pairsAround({ elapsedMs: 100, ...base }, { elapsedMs: patchMs, ...patch }, 8);
const replyTo = (run) => replyReport(analyse(makeRun({ disk: { backend: 'local' }, ...run })));
const topOf = (reply) =>
  reply
    .slice(0, reply.search(/^\w+\.sql:$/m))
    .split('\n')
    .slice(0, -1);
const flat = (text) => text.replace(/\s+/g, ' ');

test('one CPU case: a sentence, a row, what else moved, the SQL and the command', () => {
  const reply = replyTo({
    cases: casesOf([{}]),
    pairs: () => taking(80, { walBytes: 31e6 }, { walBytes: 1e6 }),
    conditions: { reps: 8 },
  });
  expect(topOf(reply).join('\n')).toMatchInlineSnapshot(`
    "Outcome: faster. The patch gains on job (1.25x; wal 29.6 MB→977 kB,
    0.032x). Results were not compared.

    The patch is faster on job: 1.25x (95% interval 1.247x to 1.252x, 8
    pairs).

         base ms  patch ms  speedup  95% interval  verdict
    job      100        80    1.25x  1.247..1.252  faster

    wal better: 29.6 MB→977 kB, 0.032x (0.032x to 0.032x)

    reach: unknown (1 hunk not counted)
    "
  `);
  expect(reply).toContain(
    'job.sql:\n  -- @measure\n  SELECT :rows;\n\nTo repeat it:\n  patchbench run PATCH --base aaaaaaaaaa --workload job.sql --reps 8\n',
  );
  expect(reply).not.toMatch(/made-up|reads=/);
});

test('commits come in their order, each also against the one before, with a shared finding once', () => {
  const times = [100, 100, 100, 110, 110, 110, 88, 88];
  const sides = times.map((_, index) => makeSide(`000${index + 1}`));
  const facts = [
    { type: 'server', caseId: 'c1', side: 'base', version: '18', assertions: true, settings: {} },
  ];
  const reply = replyTo({
    cases: casesOf([{}]),
    sides,
    facts,
    pairs: (_, side) => taking(times[sides.indexOf(side)]),
  });
  expect(topOf(reply).join('\n')).toMatchInlineSnapshot(`
    "Outcome: slower. "0004" loses on job (0.91x).

    The whole series is faster on job: 1.14x; the largest step is 0007
    (1.25x faster).

          base ms  patch ms  speedup  95% interval  verdict    to previous
    0001      100       100   1.000x  0.995..1.004  no-change
    0002      100       100   1.000x  0.995..1.004  no-change  (1.000x)
    0003      100       100   1.000x  0.995..1.004  no-change  (1.000x)
    0004      100       110    0.91x  0.90..0.91    slower     0.91x slower
    0005      100       110    0.91x  0.90..0.91    slower     (1.000x)
    0006      100       110    0.91x  0.90..0.91    slower     (1.000x)
    0007      100        88    1.14x  1.13..1.14    faster     1.25x faster
    0008      100        88    1.14x  1.13..1.14    faster     (1.000x)
    A step in brackets is no proven change.

    reach: unknown (1 hunk not counted)

    ! assert-build: Assertions are on in base, and their checks can outweigh
      the patch; build with -Dcassert=false.
    "
  `);
  expect(reply).toContain('PATCH --base aaaaaaaaaa --each-commit');
});

test('one variable has its crossing, and clients keep their order', () => {
  const widths = { 2: 200, 8: 125, 32: 80, 128: 50 };
  const cases = casesOf(Object.keys(widths).map((width) => ({ variables: { width } })));
  const run = { cases, pairs: ({ variables }) => taking(widths[variables.width]) };
  expect(flat(replyTo(run))).toContain(
    'Crossing: it loses at width=8 and wins at width=32; by interpolation it crosses near width=16',
  );
  expect(csvReport(analyse(makeRun(run)))).toMatch(/,variables\.width,outcome,.*\n.*,2,trade-off,/);
  const reply = replyTo({
    cases: casesOf([1, 4, 16].map((clients) => ({ clients }))),
    pairs: ({ clients }) => taking(clients === 4 ? 120 : 90),
  });
  expect(reply.match(/^\d+(?= client)/gm)).toEqual(['1', '4', '16']);
});

test('two variables make a grid', () => {
  const cases = casesOf(['1', '10'].flatMap((a) => ['x', 'y', 'z'].map((b) => ({ variables: { a, b } }))));
  const reply = replyTo({
    cases,
    pairs: ({ variables: { a, b } }) => taking(b === 'y' ? 100 : a === '1' ? 200 : 50),
  });
  expect(topOf(reply).slice(-7, -3).join('\n')).toMatchInlineSnapshot(`
    "a \\ b      x         y        z
    1      0.50x -  1.000x =  0.50x -
    10     2.00x +  1.000x =  2.00x +
    Speedup: + gain, - loss, = no change, ? undecided, ! other results"
  `);
});

test.each([
  ['I/O cases', makeLargeRun().plan.cases.slice(0, 12)],
  [
    'long names',
    casesOf(
      Array.from({ length: 12 }, (_, index) => ({ workload: `test_create_function_${index}_size_small` })),
    ),
  ],
])('twelve %s with many findings fit in 45 lines, the first of which say what happened', (_, cases) => {
  const noisy = {
    checkpoints: 1,
    foreignCpuMs: 900,
    cachedBlocks: 3,
    reads: 100,
    readBytes: 1e7,
    userCpuMs: 50,
  };
  const pairs = ({ id }) =>
    taking(
      id === 'c2' ? 120 : id === 'c3' ? 100 : 50,
      { ...noisy, planShape: 'Seq Scan' },
      { ...noisy, reads: 9, userCpuMs: 20, planShape: 'Index Scan' },
    );
  const reply = replyReport(analyse(makeRun({ cases, pairs })));
  const top = topOf(reply);
  expect(top.length).toBeLessThanOrEqual(45);
  const [outcome, lead] = reply.split('\n\n').map(flat);
  expect(outcome).toMatch(
    /^Outcome: trade-off. The patch loses on .*\(0.83x\), and gains on .*\(2.00x\) and in 11 more cases/,
  );
  expect(lead).toBe(
    'In elapsed time, of 12 cases, the patch is slower in 1 (0.83x), is faster in 10 (up to 2.00x) and makes no change in 1.',
  );
  expect(reply.split('\n').filter((line) => line.length > 72)).toEqual([]);
  expect(reply.match(/^! checkpoint-during-sample/gm)).toHaveLength(1);
  expect(reply.match(/\(reads=100→9,/g)?.length).toBe(cases[0].cache === 'cold' ? 12 : undefined);
});

test('bounds that say nothing are not printed, and a failed run says why', () => {
  const pairs = () => [
    [{ elapsedMs: 100 }, { elapsedMs: 60 }],
    [{ elapsedMs: 100 }, { elapsedMs: 170 }],
  ];
  const run = makeRun({ cases: casesOf([{}]), pairs });
  expect(flat(replyReport(analyse(run)))).toMatch(
    /^Outcome: unknown.* The patch is undecided on job: 0.990x \(no useful interval from 2 pairs\)/,
  );
  expect(replyReport(analyse(run))).not.toMatch(/e[+-]\d/);
  run.facts.push({ type: 'end', at: '', status: 'failed', message: 'the disk is full' });
  expect(replyReport(analyse({ ...run, status: 'failed' }))).toMatch(
    /^Outcome: unknown[^]*^FAILED: the disk is full\n/m,
  );
});

test('plans that differ deep down are shown as a diff', () => {
  const plan = (last) =>
    [
      'Append',
      ...Array.from({ length: 40 }, (_, index) => `  ->  Seq Scan on p${index}`),
      `  ->  ${last}`,
    ].join('\n');
  const facts = [
    ['base', 'Seq Scan on z'],
    ['patch', 'Index Scan on z'],
  ].map(([side, last]) => ({
    type: 'server',
    caseId: 'c1',
    side,
    version: '18',
    assertions: false,
    settings: {},
    plans: plan(last),
  }));
  const { comparisons } = analyse(
    makeRun({ facts, pairs: () => taking(50, { planShape: 'a' }, { planShape: 'b' }) }),
  );
  expect(comparisons[0].findings.find(({ code }) => code === 'plans-differ').diff).toEqual([
    ' …',
    '   ->  Seq Scan on p38',
    '   ->  Seq Scan on p39',
    '-  ->  Seq Scan on z',
    '+  ->  Index Scan on z',
  ]);
});

test("a workload's own metric is judged by its direction, and can lead", () => {
  const workloads = [{ name: 'job', title: 'job', text: '', metrics: { speed: 'higher', size: 'lower' } }];
  const pairs = () => taking(100, { own: { speed: 10, size: 10 } }, { own: { speed: 20, size: 20 } });
  const result = analyse(
    makeRun({ cases: casesOf([{}]), pairs, plan: { workloads }, conditions: { metric: 'speed' } }),
  );
  expect(result.comparisons[0].metrics).toMatchObject({
    speed: { verdict: 'better', patch: expect.closeTo(20) },
    size: { verdict: 'worse' },
  });
  expect(replyReport(result)).toMatch(/^The patch is better on job: speed 2.00x/m);
});
