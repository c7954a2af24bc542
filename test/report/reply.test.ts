import { expect, test } from 'vitest';
import { analyse } from '../../src/analysis/analyse';
import { csvReport } from '../../src/report/csv';
import { replyReport } from '../../src/report/reply';
import { makeCase, makeRun, makeSide, pairsAround } from '../support/runs';

const CPU = { cache: 'warm', directIo: false, readDelayMs: 0 };
const casesOf = (list) => list.map((axes, index) => makeCase({ id: `c${index + 1}`, ...CPU, ...axes }));
const taking = (patchMs, base = {}, patch = {}) =>
  pairsAround({ elapsedMs: 100, ...base }, { elapsedMs: patchMs, ...patch }, 8);
const replyTo = (run) => replyReport(analyse(makeRun({ disk: { backend: 'local' }, ...run })));
const topOf = (reply) => reply.slice(0, reply.search(/^\w+\.sql:$/m)).trimEnd();
const flat = (text) => text.replace(/\s+/g, ' ');

test('one CPU case: the outcome, a row, what else moved, the SQL, the command and the conditions', () => {
  const reply = replyTo({
    cases: casesOf([{ settings: { work_mem: '1GB' } }]),
    pairs: () => taking(157, { walBytes: 31e6 }, { walBytes: 1e6 }),
    conditions: { reps: 8 },
  });
  expect(reply).toMatchInlineSnapshot(`
    "Outcome: trade-off. The patch loses on job (1.57x slower), and gains on
    job (wal 29.6 MB→977 kB, 31.0x less). Results were not compared.

         base ms  patch ms  time          95% interval
    job      100       157  1.57x slower  1.568..1.574x

    wal better: 29.6 MB→977 kB, 31.0x less (31.0x to 31.0x)

    Caveats: whether the changed code ran is not known.

    job.sql:
      -- @measure
      SELECT :rows;

    To repeat it:
      patchbench run PATCH --base aaaaaaaaaa --workload job.sql --reps 8

    patch: The patch
    Conditions: size medium, work_mem=1GB, warm cache, 8 pairs, a fresh
      server for each sample.
    "
  `);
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
  expect(topOf(reply)).toMatchInlineSnapshot(`
    "Outcome: slower. "0004" loses on job (1.10x slower).
    The whole series: 1.14x faster. The largest step is 0007: 1.25x faster
    (95% interval 1.25x to 1.25x).

            ms  vs base, 95% interval     vs the one before
    job (base 100 ms):
     0001  100  no-change -0.43..+0.52%
     0002  100  no-change -0.43..+0.52%   no-change +0.00..+0.00%
     0003  100  no-change -0.43..+0.52%   no-change +0.00..+0.00%
     0004  110  1.10x slower 1.10..1.11x  1.10x slower 1.10..1.10x
     0005  110  1.10x slower 1.10..1.11x  no-change +0.00..+0.00%
     0006  110  1.10x slower 1.10..1.11x  no-change +0.00..+0.00%
     0007   88  1.14x faster 1.13..1.14x  1.25x faster 1.25..1.25x
     0008   88  1.14x faster 1.13..1.14x  no-change +0.00..+0.00%

    Caveats: assertions are on."
  `);
  expect(reply).toContain('PATCH --base aaaaaaaaaa --each-commit');
});

test('versions are set against each other, and each is named with its file', () => {
  const sides = ['v1', 'v2'].map((name, index) =>
    makeSide(name, { tree: String(index).repeat(40), origin: { files: [`${name}-0001-x.patch`] } }),
  );
  const pairs = (_, { name }) =>
    name === 'v1' ? taking(80, { walBytes: 100 }, { walBytes: 300 }) : taking(88);
  const reply = replyTo({ cases: casesOf([{}]), sides, pairs });
  expect(reply).toMatchInlineSnapshot(`
    "Outcome: trade-off. "v1" loses on job (wal 100 bytes→300 bytes, 3.00x
    more), and gains on job (1.25x faster). Results were not compared.
    "v2" is 1.10x slower than "v1" (95% interval 1.10x to 1.10x).

         ms  vs base, 95% interval     vs the one before
    job (base 100 ms):
     v1  80  1.25x faster 1.24..1.25x
     v2  88  1.14x faster 1.13..1.14x  1.10x slower 1.10..1.10x

    v1: wal worse: 100 bytes→300 bytes, 3.00x more (3.00x to 3.00x)

    Caveats: whether the changed code ran is not known.

    job.sql:
      -- @measure
      SELECT :rows;

    To repeat it:
      patchbench run --base aaaaaaaaaa --side v1=v1-0001-x.patch \\
        --side v2=v2-0001-x.patch --workload job.sql

    v1: v1-0001-x.patch
    v2: v2-0001-x.patch
    Conditions: size medium, warm cache, 8 pairs, a fresh server for each
      sample.
    "
  `);
  expect(flat(replyTo({ cases: casesOf([{}, { workload: 'other' }]), sides, pairs }))).toContain(
    'Against "v1", "v2" is slower in 2 (up to 1.10x) of 2 cases.',
  );
});

test('a swept setting is a curve, and is repeated as a list beside a setting that is one', () => {
  const sides = ['0.01', '1'].map((cost) =>
    makeSide(`cost=${cost}`, { settings: { search_path: 'a,b', mine: 'c,d', cost } }),
  );
  const reply = replyTo({
    cases: casesOf([{}]),
    sides,
    pairs: (_, { settings }) => taking(settings.cost === '1' ? 50 : 120),
  });
  expect(reply).toMatch(
    /^job, by cost \(base 100 ms\):\n 0\.01 +120 +1\.20x slower .*\n 1 +50 +2\.00x faster \S+ +2\.40x faster/m,
  );
  expect(flat(reply.replaceAll('\\\n', ''))).toContain(
    `run PATCH --base aaaaaaaaaa --patch-set search_path=a,b --patch-set 'mine="c,d"' --patch-set cost=0.01,1 --workload`,
  );
});

test("the user's scripts and the worst case's are printed once, and other workloads are only named", () => {
  const workloads = [
    { name: 'mine', path: '/mine.sql' },
    { name: 'worst' },
    { name: 'built_in' },
    { name: 'of_test', origin: 'a.sql:1' },
  ];
  const reply = replyTo({
    cases: casesOf(
      workloads.flatMap(({ name }) => [1, 2].map((n) => ({ workload: name, variables: { n } }))),
    ),
    pairs: ({ workload }) => taking(workload === 'worst' ? 200 : 90),
    plan: { workloads: workloads.map((each) => ({ ...each, text: `SELECT '${each.name}';` })) },
  });
  expect(reply.match(/(?<=SELECT ')\w+/g)).toEqual(['mine', 'worst']);
  expect(reply.match(/(?<=--workload )\S+/g)).toEqual(['mine.sql', 'worst.sql', 'built_in']);
});

test("the thread's line is given for each of a few I/O cases, and for the largest change among many", () => {
  const linesFor = (delays) =>
    replyTo({
      cases: delays.map((readDelayMs, index) => makeCase({ id: `c${index + 1}`, readDelayMs })),
      pairs: ({ readDelayMs }) => taking(50 / readDelayMs),
    }).match(/(?<=^job_medium .*)\S+x/gm);
  expect([linesFor([1, 2]), linesFor([1, 5, 2, 3])]).toEqual([['2.00x', '4.00x'], ['10.00x']]);
});

test('the rows that differ are in the finding and in the mail', () => {
  const diff = [' the statement at line 2:', '-1 | one', '+1 | uno'];
  const run = makeRun({
    pairs: () => taking(50, { resultDigest: 'a' }, { resultDigest: 'b' }),
    facts: [{ type: 'differing-rows', caseId: 'c1', side: 'patch', diff }],
  });
  expect(analyse(run).comparisons[0].findings[0]).toMatchObject({ code: 'results-differ', diff });
  expect(replyReport(analyse(run))).toContain('from the statement at line 2:\n  -1 | one\n  +1 | uno\n');
  expect(replyReport(analyse(run))).not.toMatch(/faster|\dx/);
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
  expect(reply.split('\n\n')[1]).toMatchInlineSnapshot(`
    "a \\ b  x             y          z
    1      2.00x slower  no-change  2.00x slower
    10     2.00x faster  no-change  2.00x faster"
  `);
});

test('bounds that say nothing are not printed, and a failed run says why', () => {
  const pairs = () => [
    [{ elapsedMs: 100 }, { elapsedMs: 60 }],
    [{ elapsedMs: 100 }, { elapsedMs: 170 }],
  ];
  const run = makeRun({ cases: casesOf([{}]), pairs });
  expect(flat(replyReport(analyse(run)))).toMatch(/^Outcome: unknown.* job 100 101 inconclusive none /);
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
  expect(replyReport(result)).toMatch(/speed +95% interval\njob +10 +20 +2.00x better/);
});

test('a later version that still loses is named in the outcome', () => {
  const sides = ['v1', 'v2'].map((name, index) => makeSide(name, { tree: String(index).repeat(40) }));
  const reply = replyTo({
    cases: casesOf([{}]),
    sides,
    pairs: (_, { name }) => taking(name === 'v1' ? 150 : 700),
  });
  expect(flat(reply)).toContain('"v1" loses on job (1.50x slower). "v2" loses too.');
});
