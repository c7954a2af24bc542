import { describe, expect, test } from 'vitest';
import { compareSides } from '../../src/measure/compare';
import { divideTime } from '../../src/measure/divide-time';
import { commitsOf } from '../../src/model/facts';
import { NO_ROWS } from '../../src/model/sample';
import { csvReport } from '../../src/report/csv';
import { detailsReport } from '../../src/report/details';
import { markdownReport } from '../../src/report/markdown';
import { replyReport } from '../../src/report/reply';
import { journalInMemory } from '../../src/store/journal';
import { hashOf } from '../../src/system/files';
import { HUNK, makeCase, makeRun, makeSide, pairsAround, resultOf } from '../support/runs';

const MB = 2 ** 20;
const CPU = { cache: 'warm', directIo: false, readDelayMs: 0 };
const ON = { caseId: 'c1', side: 'patch' };
const reachOf = (lines = { 10: 5, 11: 5 }, more = {}) => ({
  type: 'reach',
  ...ON,
  files: { 'src/scan.c': { lines, functions: { scan: 5 }, ...more } },
});
const shareOf = (share, byFunction = { scan: share * 10_000 }) => ({
  type: 'share',
  ...ON,
  looks: 10_000,
  inAny: share * 10_000,
  byFunction,
});
const diffOf = (removed, added) =>
  [
    'diff --git a/src/scan.c b/src/scan.c\n--- a/src/scan.c\n+++ b/src/scan.c',
    `@@ -10,${removed.length} +10,${added.length} @@`,
    ...removed.map((line) => `-${line}`),
    ...added.map((line) => `+${line}`),
    '',
  ].join('\n');

/** One reached case, half of whose work is in the changed function. */
function judged({ base = {}, patch = {}, facts = [], side = {}, benchCase = {}, metric, ...rest } = {}) {
  const usual = { elapsedMs: 100, backendCpuMs: 99, resultDigest: 'rows', checkDigest: NO_ROWS };
  const run = makeRun({
    cases: [makeCase({ ...CPU, ...benchCase })],
    sides: [makeSide('patch', { diff: diffOf(['\told();'], ['\tone();', '\ttwo();']), ...side })],
    pairs: () => pairsAround({ ...usual, ...base }, { ...usual, ...patch }, 8),
    facts: [reachOf(), shareOf(0.5), ...facts],
    disk: { backend: 'local' },
    ...rest,
  });
  const result = resultOf(run, metric);
  const reply = replyReport(result);
  return {
    ...result,
    ...result.comparisons[0],
    result,
    reply,
    lead: reply.split('\n\n')[0].replace(/\s+/g, ' '),
  };
}

describe('no-change', () => {
  test('says what was tried, and what would have shown, first in every report', () => {
    const { outcome, share, lead, result } = judged();
    expect({ outcome, share }).toEqual({ outcome: 'no-change', share: 0.5 });
    expect(lead).toBe(
      'Outcome: no-change. 1 input was tried, and 4.1% more time in scan() would have shown.',
    );
    expect(detailsReport(result)).toMatch(/^Outcome: no-change/);
    expect(markdownReport(result)).toMatch(/^# .*\n\n\*\*Outcome: no-change/);
    expect(csvReport(result)).toMatch(/,outcome,share,.*\n.*,no-change,0.5,/);
  });

  test('a loss at the edge of the band is neither an alarm nor an all-clear', () => {
    const { outcome, lead } = judged({ patch: { elapsedMs: 102.1 } });
    expect(outcome).toBe('unknown');
    expect(lead).toMatch(/moved by \+2\.\d%, as a harmless change of its code could make it/);
  });

  const twoFunctions = {
    changes: [
      { path: 'src/scan.c', oldPath: 'src/scan.c', hunks: [{ ...HUNK, functions: ['scan', 'rare'] }] },
    ],
  };
  test.each([
    [
      'the function is 0.1% of the work',
      { facts: [shareOf(0.001)] },
      'twice the time in scan() would not have shown',
    ],
    [
      'one of two functions is',
      { side: twoFunctions, facts: [shareOf(0.5, { scan: 5000, rare: 10 })] },
      'twice the time in rare() would not have shown',
    ],
    [
      'three lucky looks are all the evidence',
      { facts: [{ ...shareOf(0), looks: 100, inAny: 3, byFunction: { scan: 3 } }] },
      'twice the time',
    ],
    [
      'the share was not measured',
      { facts: [{ ...shareOf(0), looks: 0 }] },
      'share of the work is not known',
    ],
    [
      'a new branch was never taken',
      { facts: [reachOf({ 10: 5, 11: 0 })] },
      'nothing is known to have run scan.c:11',
    ],
    [
      'no line ran',
      { facts: [reachOf({ 10: 0 }, { functions: { scan: 0 } })] },
      'no workload ran the changed code',
    ],
    ['a shard is missing', { plan: { matrixSize: 2 } }, '1 of 2 cases were measured'],
    [
      'a lock is held longer',
      { side: { diff: diffOf(['\tLWLockRelease(l);'], ['\twork();', '\tLWLockRelease(l);']) } },
      'changes locking at scan.c:10',
    ],
  ])('is not earned if %s', (_, given, reason) => {
    const { outcome, lead } = judged(given);
    expect(outcome).toBe('unknown');
    expect(lead).toContain(reason);
  });

  test('is not the verdict of a workload that cannot tell', () => {
    const { verdict, findings } = judged({ facts: [shareOf(0.001)] });
    expect([verdict, findings.map(({ code }) => code)]).toEqual(['inconclusive', ['thin-share']]);
  });

  test('needs no error to have been raised, nor a new function to be on the base', () => {
    const diff = diffOf([], ['rare(void)', '\telog(ERROR, "no");']);
    const facts = [reachOf({ 10: 5, 11: 0 })];
    expect(judged({ side: { ...twoFunctions, diff }, facts }).outcome).toBe('no-change');
  });

  test('names a loss that is certain but within the band', () => {
    const { outcome, isSmallLoss, lead, reply } = judged({ patch: { elapsedMs: 101.3 } });
    expect([outcome, isSmallLoss]).toEqual(['no-change', true]);
    expect(lead).toContain('There is a small loss on job: slower, by under 2%.');
    expect(reply).not.toContain('makes no change');
  });
});

test('lines that are only deleted are counted on the base', () => {
  const hunks = [{ ...HUNK, oldCount: 2, newCount: 0 }];
  const side = {
    diff: diffOf(['\tif (a)', '\t\treturn;'], []),
    changes: [{ path: 'src/scan.c', oldPath: 'src/scan.c', hunks }],
  };
  const given = (lines) => judged({ side, facts: [reachOf({}, { base: { lines, diverted: [] } })] });
  expect(given({ 10: 5, 11: 2 })).toMatchObject({
    outcome: 'no-change',
    exercised: [{ linesReached: 2, linesChanged: 2 }],
  });
  const half = given({ 10: 5, 11: 0 });
  expect(half.lead).toContain(
    "unknown. This is no all-clear: nothing is known to have run the base's scan.c:11",
  );
  expect(detailsReport(half.result)).toContain('Exercised: 1 of 2 changed lines');
});

test.each([
  ['LWLockAcquire(l, LW_SHARED);', 'LWLockAcquire(l, LW_EXCLUSIVE);', 'LW_EXCLUSIVE'],
  ['LockBuffer(b, BT_READ);', 'LockBuffer(b, BT_WRITE); /* not LW_EXCLUSIVE */', 'BT_WRITE'],
  ['table_open(r, RowExclusiveLock);', 'table_open(r, AccessExclusiveLock);', 'AccessExclusiveLock'],
])('%s made %s is unknown, even with a gain, until several clients are measured', (before, after, word) => {
  const side = { diff: diffOf([`\t${before}`], [`\t${after}`, '']) };
  for (const patch of [{}, { elapsedMs: 50 }]) {
    expect(judged({ side, patch }).lead).toContain(
      `unknown. This is no all-clear: it locks more strongly (${word} at scan.c:10)`,
    );
  }
  expect(judged({ side, benchCase: { clients: 4 } }).outcome).toBe('no-change');
  expect(judged({ side, patch: { elapsedMs: 200 } }).outcome).toBe('slower');
});

test.each([
  ['slower', { sizeBytes: 10 * MB }, { sizeBytes: 18 * MB }, 'loses on job (size 10 MB→18 MB, +80%)'],
  ['slower', { walBytes: 1000 }, { walBytes: 1110 }, 'wal 1000 bytes→1.08 kB, +11%'],
  ['slower', { own: { bytes: 10 } }, { own: { bytes: 18 } }, 'bytes 10→18, +80%'],
  [
    'trade-off',
    { allocatedBytes: MB },
    { allocatedBytes: 9 * MB, elapsedMs: 50 },
    '→9 MB, 9.0x more), and gains on job (2.00x faster)',
  ],
  [
    'faster',
    { allocatedBytes: MB },
    { allocatedBytes: MB + 50_000, elapsedMs: 6 },
    'gains on job (16.7x faster)',
  ],
  ['faster', { userCpuMs: 1 }, { userCpuMs: 2, elapsedMs: 6 }, 'gains on job (16.7x faster)'],
])('a decided change in any metric counts above its floor: %s, %j', (outcome, base, patch, text) => {
  const plan = { workloads: [{ name: 'job', title: '', text: '', metrics: { bytes: 'lower' } }] };
  expect(judged({ base, patch, plan })).toMatchObject({ outcome, lead: expect.stringContaining(text) });
});

test('another metric can lead the same intervals, and the mean is its own', () => {
  const given = { base: { walBytes: 1000 }, patch: { walBytes: 2000 } };
  const { result, metrics } = judged({ ...given, metric: 'wal' });
  expect(metrics).toEqual(judged(given).metrics);
  expect(result.geometricMeans).toMatchObject([
    { metric: 'wal', gain: expect.closeTo(0.5), speedup: expect.closeTo(1) },
  ]);
});

test("a failure is the outcome only if it is the side's own", () => {
  const crash = {
    type: 'failure',
    ...ON,
    message: 'signal 6',
    kind: 'crash',
    statement: 'SELECT 1',
    reproducer: 'SELECT 1;',
  };
  const { lead, failures } = judged({ facts: [crash], patch: { elapsedMs: 50 } });
  expect(lead).toBe(
    'Outcome: crashes. The patch crashes the server on job, and the base does not. The statement: SELECT 1',
  );
  expect(failures).toMatchObject([{ kind: 'crash', reproducer: 'SELECT 1;' }]);
  expect(judged({ facts: [crash, { ...crash, side: 'base' }] }).outcome).not.toBe('crashes');
  expect(judged({ facts: [{ ...crash, kind: undefined }] }).outcome).not.toBe('crashes');
  expect(judged({ facts: [crash, { type: 'start', at: '', process: '' }] }).lead).toContain(
    'unknown. This is no all-clear: it crashed before',
  );
});

test('damage is a wrong result, unless the base has it too', () => {
  const damage = { type: 'verified', ...ON, damage: 't_pkey: item order invariant violated' };
  expect(judged({ facts: [damage] })).toMatchObject({ outcome: 'wrong-results', verdict: 'invalid' });
  expect(judged({ facts: [damage, { ...damage, side: 'base' }] }).outcome).toBe('no-change');
});

test('a gain says so if no rows were compared', () => {
  expect(NO_ROWS).toBe(hashOf([]));
  const none = { resultDigest: NO_ROWS };
  expect(judged({ base: none, patch: { ...none, elapsedMs: 50 } }).lead).toMatch(
    /faster.*Results were not compared\./,
  );
  expect(judged({ patch: { elapsedMs: 50 } }).lead).not.toContain('not compared');
});

test('in one layout, a few percent of CPU decide nothing', () => {
  const verdictOf = (elapsedMs, layouts) =>
    judged({
      patch: { elapsedMs },
      facts: [{ type: 'sampling', caseId: 'c1', sampling: { method: 'fresh', isPinned: false, layouts } }],
    }).verdict;
  expect([verdictOf(104, 'fixed'), verdictOf(104, 'varied'), verdictOf(110, 'fixed')]).toEqual([
    'inconclusive',
    'slower',
    'slower',
  ]);
});

test('lines that only a @metric query ran count for that metric alone', () => {
  const reach = { ...reachOf({ 10: 0 }, { functions: { scan: 0 } }), withMetrics: reachOf().files };
  const plan = { workloads: [{ name: 'job', title: '', text: '', metrics: { ns: 'lower' } }] };
  const { verdict, metrics } = judged({
    facts: [reach],
    plan,
    base: { own: { ns: 10 } },
    patch: { own: { ns: 5 }, elapsedMs: 50 },
  });
  expect([verdict, metrics.ns.verdict]).toEqual(['inconclusive', 'better']);
});

test('sides that are named by numbers are no series', () => {
  const commits = (names, isSeries) =>
    commitsOf({ sides: ['base', ...names].map((name) => ({ name })), isSeries });
  expect([
    commits(['2024', '2025']),
    commits(['0001', '0002'], false),
    commits(['0001', '0002', '2025'], true),
  ]).toEqual([[], [], ['0001', '0002']]);
});

test('the rows that were loaded are given, and no size that is not used', () => {
  const facts = [
    {
      type: 'server',
      caseId: 'c1',
      side: 'base',
      version: '18',
      assertions: false,
      settings: {},
      loadedRows: 50_000,
    },
  ];
  const { result } = judged({ facts, plan: { workloads: [{ name: 'job', title: '', text: 'TABLE t;' }] } });
  expect(detailsReport(result)).toMatch(/50000\s+rows\s+loaded/);
  expect(detailsReport(result) + replyReport(result)).not.toMatch(/medium|1000000/);
});

describe('when time is short', () => {
  const unsampled = (cases, timeLimitSeconds) => ({
    ...makeRun({ cases, pairs: () => [], conditions: { timeLimitSeconds } }),
    status: 'running',
  });

  test.each([
    ['166 times slower', { elapsedMs: 16_600 }, 'slower', 2],
    ['80% larger', { sizeBytes: 18 * MB }, 'slower', 2],
    ['no different', {}, 'unknown', 1],
  ])('a side that is %s gets the pairs that decide it', async (_, patch, outcome, pairs) => {
    const journal = journalInMemory(unsampled([makeCase(CPU)]));
    const sampler = {
      async *takeRound(sides, round) {
        for (const side of sides) {
          const measurement = {
            elapsedMs: 100,
            sizeBytes: 10 * MB,
            repeats: 1,
            startedAt: '',
            ...(side === 'patch' && patch),
          };
          measurement.elapsedMs *= side === 'patch' ? 1 + round / 50 : 1;
          yield [side, { measurement, server: { version: '', assertions: false, settings: {} } }];
        }
      },
    };
    const { cases, sides } = journal.run.plan;
    await compareSides(cases[0], sides.slice(1), { sampler }, journal, {
      budgetSeconds: 0,
      emit: () => undefined,
    });
    expect(resultOf({ ...journal.run, status: 'complete' })).toMatchObject({
      outcome,
      comparisons: [{ pairs }],
    });
  });

  test('the case that looks worst gets most of what the first look leaves', async () => {
    const cases = ['c1', 'c2', 'c3', 'c4'].map((id) => makeCase({ ...CPU, id }));
    const run = unsampled(cases, 120);
    const given = [];
    await divideTime(run, cases, true, async ({ id }, { budgetSeconds, isFirstLook, earlier }) => {
      if (!isFirstLook) given.push([id, Math.round(budgetSeconds - earlier.seconds)]);
      for (const side of isFirstLook ? ['base', 'patch'] : []) {
        run.samples.push({
          caseId: id,
          side,
          pair: 0,
          repeats: 1,
          elapsedMs: side === 'patch' && id === 'c3' ? 130 : 100,
        });
      }
      return { seconds: budgetSeconds / (isFirstLook ? 2 : 1), isPaused: isFirstLook };
    });
    expect(given.map(([id]) => id)).toEqual(['c3', 'c1', 'c2', 'c4']);
    expect(given[0][1]).toBeGreaterThan(5 * given[1][1]);
  });

  test.each([
    ["the review's own", true, [12.5, 98, 49]],
    [
      "the user's",
      undefined,
      [expect.toSatisfy((seconds) => seconds > 100), expect.any(Number), expect.any(Number)],
    ],
  ])(
    'what the other cases get once a loss is shown, under a limit that is %s',
    async (_, isLimitOurs, budgets) => {
      const load = { durationSeconds: 5 };
      const cases = [{}, {}, load, load].map((more, at) => makeCase({ ...CPU, ...more, id: `c${at + 1}` }));
      const run = unsampled(cases, 1200);
      Object.assign(run.plan, { isLimitOurs });
      const given = [];
      await divideTime(run, cases, false, async ({ id }, { budgetSeconds }) => {
        given.push(budgetSeconds);
        const pairs = () => pairsAround({ elapsedMs: 100 }, { elapsedMs: id === 'c2' ? 100 : 200 });
        run.samples.push(...makeRun({ cases: cases.filter((each) => each.id === id), pairs }).samples);
        run.facts.push({ type: 'case-done', caseId: id, seconds: 5 });
        return { seconds: 5 };
      });
      expect(given.slice(1)).toEqual(budgets);
    },
  );
});
