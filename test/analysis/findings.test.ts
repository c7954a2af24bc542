import { describe, expect, test } from 'vitest';
import { needsAnotherPair } from '../../src/analysis/stopping';
import { HUNK, makeCase, makeRun, makeSide, pairsAround, resultOf } from '../support/runs';

function compare(pairs, { benchCase = {}, ...rest } = {}) {
  const [comparison] = resultOf(
    makeRun({ cases: [makeCase(benchCase)], pairs: () => pairs, ...rest }),
  ).comparisons;
  return {
    ...comparison,
    codes: comparison.findings.map(({ code }) => code),
    finding: (code) => comparison.findings.find((each) => each.code === code),
  };
}

const reach = (lines, functions) => ({
  type: 'reach',
  caseId: 'c1',
  side: 'patch',
  files: { 'src/scan.c': { lines, functions } },
});
const level = (base = {}, patch = base) =>
  pairsAround({ elapsedMs: 1000, ...base }, { elapsedMs: 1000, ...patch });

describe('the figures published on pgsql-hackers', () => {
  test('bloom VACUUM at 1.27x is at its ceiling, held by delayed writes', () => {
    const { finding } = compare(
      [
        [
          { elapsedMs: 21827, reads: 485, ioTimeMs: 4773 },
          { elapsedMs: 21827 / 1.27, reads: 117, ioTimeMs: 271 },
        ],
      ],
      { benchCase: { readDelayMs: 5, writeDelayMs: 5 } },
    );
    expect(finding('at-ceiling').message).toMatch(/could give 1\.28x.* has 1\.27x.*writes delayed by 5 ms/);
    expect(finding('at-ceiling').next.conditions).toEqual({ writeDelaysMs: [0] });
  });

  test('pgstattuple at 1.04x has moved its bottleneck', () => {
    const { codes, finding } = compare([
      [
        { elapsedMs: 12429, ioTimeMs: 6502 },
        { elapsedMs: 11917, ioTimeMs: 32 },
      ],
    ]);
    expect(codes).toEqual(['too-few-samples', 'bottleneck-moved']);
    expect(finding('bottleneck-moved').next.conditions).toEqual({ profile: true });
  });

  test('wal_logging at 1.00x never waited for reads', () => {
    const { finding } = compare([
      [
        { elapsedMs: 7779, reads: 2857, ioTimeMs: 12 },
        { elapsedMs: 7779, reads: 2845, ioTimeMs: 11 },
      ],
    ]);
    expect(finding('no-read-wait').message).toContain('12 ms for reads in 7779 ms');
  });

  test('VACUUM at scale 4000 saved CPU and no time', () => {
    const { finding } = compare([
      [
        { elapsedMs: 3017e3, userCpuMs: 282e3 },
        { elapsedMs: 3017e3, userCpuMs: 228e3 },
      ],
    ]);
    expect(finding('cpu-changed').message).toContain('from 282 s to 228 s');
  });

  test('a single run, as at scale 400, decides nothing', () => {
    const { verdict, speedup, codes } = compare([[{ elapsedMs: 200e3 }, { elapsedMs: 220e3 }]]);
    expect([verdict, speedup.low, codes]).toEqual(['inconclusive', null, ['too-few-samples']]);
  });

  test('pgstatindex at 145x raises nothing', () => {
    const { verdict, codes } = compare(
      pairsAround(
        { elapsedMs: 5491, reads: 2745, ioTimeMs: 5482 },
        { elapsedMs: 37.9, reads: 173, ioTimeMs: 8 },
      ),
    );
    expect([verdict, codes]).toEqual(['faster', []]);
  });
});

test.each([
  ['plans-differ', level({ planShape: 'Seq Scan' }, { planShape: 'Index Scan' })],
  ['order-differs', level({ orderDigest: 'a' }, { orderDigest: 'b' })],
  [
    'results-unstable',
    level().map((pair, index) => pair.map((sample) => ({ ...sample, resultDigest: String(index) }))),
  ],
  [
    'unequal-work',
    level().map(([base, patch], index) => [
      { ...base, readBytes: 1e7 * (1 + index), deviceReadBytes: 1e7 },
      patch,
    ]),
  ],
  ['cache-not-cold', level({ readBytes: 1e8, deviceReadBytes: 0 })],
  ['cache-not-cold', level({ readBytes: 1e8, deviceReadBytes: 1e8 }, { readBytes: 1e8, deviceReadBytes: 0 })],
  ['cache-not-cold', level({ cachedBlocks: 50 })],
  ['cache-not-cold', level({ readBytes: 1e8 }), { disk: { isInMemory: true } }],
  ['cold-unchecked', level({ readBytes: 1e8 })],
  [
    'prefetch-off',
    level(),
    { sides: [makeSide('patch', { diff: '+\tPrefetchBuffer(rel, MAIN_FORKNUM, n);' })] },
  ],
  [
    'prefetch-off',
    level(),
    { sides: [makeSide('patch', { diff: '+read_stream_end(s);' })], benchCase: { ioMethod: 'sync' } },
  ],
  ['delay-off-target', level(), { disk: { backend: 'dm-delay', readLatencyMs: 3.9 } }],
  ['delay-off-target', level(), { disk: { backend: 'workroot', writeLatencyMs: 2.1 } }],
  [
    'readahead-hides-gain',
    level({ reads: 17000, readBytes: 17000 * 8192, deviceReadBytes: 17000 * 8192, ioTimeMs: 100 }),
    { benchCase: { directIo: false } },
  ],
  ['cpu-changed', level({ userCpuMs: 400 }, { userCpuMs: 250 })],
  ['noisy-machine', level({ foreignCpuMs: 800 })],
  ['checkpoint-during-sample', level({ checkpoints: 1 })],
  [
    'assert-build',
    level(),
    {
      facts: [{ type: 'server', caseId: 'c1', side: 'patch', version: '18', assertions: true, settings: {} }],
    },
  ],
  ['layout-noise', level({ backendCpuMs: 990 }, { elapsedMs: 970 })],
  ['too-short', level({ elapsedMs: 0.5 })],
])('%s is raised alone', (code, pairs, options) => {
  const { codes, verdict } = compare(pairs, options);
  expect(codes).toEqual([code]);
  expect(verdict).not.toBe('invalid');
});

describe('different results', () => {
  test.each(['resultDigest', 'checkDigest'])('in %s make the verdict invalid, however fast', (field) => {
    const run = makeRun({
      pairs: () => pairsAround({ elapsedMs: 1000, [field]: 'a' }, { elapsedMs: 10, [field]: 'b' }, 4),
    });
    const { comparisons, geometricMeans } = resultOf(run);
    expect(comparisons).toMatchObject([{ verdict: 'invalid', findings: [{ code: 'results-differ' }] }]);
    expect(geometricMeans).toEqual([]);
    expect(needsAnotherPair(run, 'c1', run.plan.sides[1])).toBe(false);
  });

  test('that may be chance are neither invalid nor a gain, until untimed executions settle it', () => {
    const pairs = pairsAround(
      { elapsedMs: 1000, resultDigest: 'a' },
      { elapsedMs: 10, resultDigest: 'b' },
      2,
    );
    const after = (base) => {
      const facts = [
        ...[...base].map((digest) => ['base', digest]),
        ...[...base].map(() => ['patch', 'b']),
      ].map(([side, resultDigest]) => ({ type: 'recheck', caseId: 'c1', side, resultDigest }));
      const { verdict, codes } = compare(pairs, { facts });
      return [verdict, ...codes];
    };
    expect(after('')).toEqual(['inconclusive', 'results-differ']);
    expect(after('aa')).toEqual(['invalid', 'results-differ']);
    expect(after('ab')).toEqual(['faster', 'results-unstable']);
  });
});

describe('reach', () => {
  const unreached = { facts: [reach({ 10: 0, 11: 0 }, { scan: 0 })], plan: { reachingWorkloads: ['other'] } };

  test('a patch that never ran is not called unchanged, and a workload that would reach it is named', () => {
    const { verdict, reach, finding } = compare(level(), unreached);
    expect([verdict, reach]).toEqual(['inconclusive', 'not-reached']);
    expect(finding('not-reached').next.workloads).toEqual(['other']);
  });

  test('it gets no credit for a gain, in the verdict or in the mean, but a loss stands', () => {
    const run = (patchMs) => makeRun({ pairs: () => level({}, { elapsedMs: patchMs }), ...unreached });
    expect(resultOf(run(500))).toMatchObject({
      comparisons: [{ verdict: 'inconclusive' }],
      geometricMeans: [],
    });
    expect(resultOf(run(2000)).comparisons).toMatchObject([{ verdict: 'slower', reach: 'not-reached' }]);
  });

  test('sampling goes on while a loss is possible', () => {
    const goesOn = (times) => {
      const run = makeRun({
        pairs: () => times.map((elapsedMs) => [{ elapsedMs: 100 }, { elapsedMs }]),
        ...unreached,
      });
      return needsAnotherPair(run, 'c1', run.plan.sides[1]);
    };
    expect([goesOn([110, 250, 130, 300]), goesOn([90, 110, 80, 120])]).toEqual([true, false]);
  });

  test.each([
    ['reached', 'a line ran', { lines: { 10: 0, 11: 3 }, functions: { scan: 1 } }],
    ['reached', 'the line that it replaces ran', { base: { lines: { 10: 9 }, diverted: [] } }],
    ['reached', 'other lines ran than in the base', { base: { lines: {}, diverted: ['scan'] } }],
    ['not-reached', 'its function ran as in the base', { base: { lines: { 10: 0 }, diverted: [] } }],
    ['unknown', "its function ran, and the base's counts are missing", {}],
  ])('is %s when %s', (expected, _, file) => {
    const files = { 'src/scan.c': { lines: { 10: 0, 11: 0 }, functions: { scan: 5 }, ...file } };
    expect(compare(level(), { facts: [{ ...reach(), files }] }).reach).toBe(expected);
  });

  test.each([
    [true, 'not-reached'],
    [false, 'unknown'],
  ])('of a side whose own data is the same (%s) is %s', (hasSameData, expected) => {
    const facts = [{ ...unreached.facts[0], hasSameData }];
    expect(compare(level(), { facts, sides: [makeSide('patch', { ownData: 'why' })] }).reach).toBe(expected);
  });

  test.each([
    ['there are no counts', {}],
    [
      'the side has a setting of its own',
      { ...unreached, sides: [makeSide('patch', { settings: { jit: 'off' } })] },
    ],
    [
      'a macro changed too',
      {
        ...unreached,
        sides: [
          makeSide('patch', {
            changes: [{ path: 'src/scan.c', hunks: [HUNK, { ...HUNK, newStart: 1, kind: 'opaque' }] }],
          }),
        ],
      },
    ],
    [
      'lines were removed from a function that ran',
      {
        facts: [reach({}, { scan: 5 })],
        sides: [makeSide('patch', { changes: [{ path: 'src/scan.c', hunks: [{ ...HUNK, newCount: 0 }] }] })],
      },
    ],
  ])('is unknown when %s', (_, options) => {
    expect(compare(level(), options)).toMatchObject({ verdict: 'no-change', reach: 'unknown', codes: [] });
  });
});

test('waiting is never more than the time off the CPU', () => {
  const { base } = compare([[{ elapsedMs: 70, backendCpuMs: 14, backendReadMs: 77 }, { elapsedMs: 70 }]]);
  expect(base.breakdown.readWaitMs).toBeCloseTo(56);
  expect(base.breakdown.otherMs).toBeCloseTo(0);
});

test('a sample without its partner counts for nothing', () => {
  const run = makeRun({ pairs: () => pairsAround({ elapsedMs: 200 }, { elapsedMs: 100 }) });
  run.samples.push({ ...run.samples[0], pair: 9, elapsedMs: 1e6 });
  const [{ pairs, base, patch, speedup }] = resultOf(run).comparisons;
  expect(pairs).toBe(4);
  expect(base.elapsedMs / patch.elapsedMs).toBeCloseTo(speedup.estimate, 10);
});

describe('a run that is cancelled', () => {
  const cancelled = (count, options) => {
    const run = makeRun({
      pairs: () => pairsAround({ elapsedMs: 200 }, { elapsedMs: 100 }, count),
      ...options,
    });
    return { ...run, status: 'interrupted' };
  };

  test('does not show the plain interval of its --reps as final', () => {
    const [{ final, confidence }] = resultOf(cancelled(3, { conditions: { reps: 10 } })).comparisons;
    expect(final).toBe(false);
    expect(confidence).toBeGreaterThan(0.998);
  });

  test.each([
    ['--reps', { reps: 10 }],
    ['sampling until decided', {}],
  ])('and then added to still owes what %s asks', (_, conditions) => {
    const run = cancelled(3, { conditions, facts: [{ type: 'extend', caseId: 'c1', pairs: 3 }] });
    expect(needsAnotherPair(run, 'c1', run.plan.sides[1])).toBe(true);
  });
});
