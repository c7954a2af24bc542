import { analyse } from '../../src/analysis/analyse';
import { published } from '../../src/report/published';

/** As --format json has it. */
export const resultOf = (run, metric) => published(analyse(run, metric));

const TREE = 'a'.repeat(40);

export const HUNK = {
  oldStart: 10,
  oldCount: 1,
  newStart: 10,
  newCount: 2,
  functions: ['scan'],
  kind: 'body',
};

export function makeCase(overrides = {}) {
  return {
    id: 'c1',
    workload: 'job',
    size: 'medium',
    rows: 1e6,
    ioMethod: 'io_uring',
    directIo: true,
    readDelayMs: 2,
    writeDelayMs: 0,
    cache: 'cold',
    checksums: true,
    settings: {},
    ...overrides,
  };
}

export function makeSide(name, overrides = {}) {
  const changes = name === 'base' ? [] : [{ path: 'src/scan.c', oldPath: 'src/scan.c', hunks: [HUNK] }];
  return {
    name,
    tree: name === 'base' ? TREE : 'b'.repeat(40),
    commit: TREE,
    subject: `The ${name}`,
    settings: {},
    diff: name === 'base' ? '' : 'a diff',
    changes,
    ...overrides,
  };
}

/** A finished run. `pairs` gives, for a case and side, a list of [the base's sample, the side's]. */
export function makeRun({
  cases = [makeCase()],
  sides = [makeSide('patch')],
  pairs,
  facts = [],
  conditions = {},
  disk = {},
  plan = {},
}) {
  const sample = (benchCase, side, pair, metrics) => ({
    caseId: benchCase.id,
    side,
    pair,
    startedAt: '2026-01-01T00:00:00.000Z',
    repeats: 1,
    ...metrics,
  });
  const samples = cases.flatMap((benchCase) =>
    sides.flatMap((side, index) =>
      pairs(benchCase, side).flatMap(([base, patch], pair) => [
        ...(index === 0 ? [sample(benchCase, 'base', pair, base)] : []),
        sample(benchCase, side.name, pair, patch),
      ]),
    ),
  );
  const workloads = [...new Set(cases.map(({ workload }) => workload))].map((name) => ({
    name,
    title: name,
    text: '-- @measure\nSELECT :rows;\n',
  }));
  return {
    formatVersion: 1,
    id: 'made-up',
    createdAt: '2026-01-01T00:00:00.000Z',
    status: 'complete',
    plan: {
      repo: '/nowhere',
      sides: [makeSide('base'), ...sides],
      workloads,
      cases,
      matrixSize: cases.length,
      conditions,
      disk: 'auto',
      reachingWorkloads: [],
      notes: [],
      ...plan,
    },
    samples,
    facts: [
      ...cases.map(({ id, readDelayMs, writeDelayMs }) => ({
        type: 'disk',
        caseId: id,
        host: 'host',
        disk: {
          backend: 'fuse',
          readLatencyMs: readDelayMs + 0.1,
          writeLatencyMs: writeDelayMs + 0.1,
          ...disk,
        },
      })),
      ...facts,
      { type: 'end', at: '2026-01-01T00:01:00.000Z', status: 'complete' },
    ],
  };
}

/** `count` pairs around these two samples, with a scatter of about 1%. */
export function pairsAround(base, patch, count = 4) {
  const vary = (sample, factor) => ({ ...sample, elapsedMs: sample.elapsedMs * factor });
  return Array.from({ length: count }, (_, index) => [
    vary(base, 1 + 0.002 * Math.sin(index * 5)),
    vary(patch, 1 + 0.002 * Math.cos(index * 3)),
  ]);
}

/** Made-up figures for a matrix of 48 comparisons, to exercise reports and the page. */
export function makeLargeRun(pairCount = 6) {
  const workloads = {
    pgstatindex: 30,
    pgstattuple_dense: 6,
    bloom_vacuum: 3,
    early_limit: -0.05,
    wal_logging: 0,
    hash_vacuum: 1.5,
  };
  const cases = Object.keys(workloads)
    .flatMap((workload) =>
      ['worker', 'io_uring'].flatMap((ioMethod) =>
        [0, 0.1, 0.5, 2].map((readDelayMs) => ({ workload, ioMethod, readDelayMs })),
      ),
    )
    .map((axes, index) => makeCase({ id: `c${index + 1}`, ...axes }));
  const metrics = (elapsedMs, reads) => ({
    elapsedMs,
    reads,
    readBytes: 22e6,
    deviceReadBytes: 22e6,
    ioTimeMs: elapsedMs * 0.7,
    backendCpuMs: elapsedMs * 0.2,
    backendReadMs: elapsedMs * 0.7,
    userCpuMs: 50,
    systemCpuMs: 40,
  });
  const pairs = ({ workload, readDelayMs, ioMethod }) => {
    const baseMs = 300 + 2700 * readDelayMs;
    return pairsAround(
      metrics(baseMs, 2745),
      metrics(
        baseMs / (1 + workloads[workload] * (readDelayMs + 0.05) * (ioMethod === 'worker' ? 0.5 : 1)),
        173,
      ),
      pairCount,
    );
  };
  return makeRun({ cases, pairs });
}

/** A real run of one pair, made long by repeating that pair. */
export function withSampleCount(run, count) {
  const samples = Array.from({ length: count }, (_, index) => ({
    ...run.samples[index % 2],
    pair: index >> 1,
  }));
  return { ...run, samples };
}

export function makeProgress(overrides = {}) {
  const counts = {
    seconds: 120,
    candidates: 4000,
    leads: 2,
    branchesChanged: 6,
    branchesTaken: 5,
    crashes: 0,
  };
  return {
    type: 'explored',
    side: 'patch',
    ...counts,
    seeding: { seconds: 20, candidates: 3000 },
    best: [],
    ...overrides,
  };
}

export function makeFind(workload, overrides = {}) {
  const points = [1, 2, 4].map((n) => ({ value: n * 100, base: n * 1e6, patch: n * n * 1.5e6 }));
  return {
    type: 'found',
    side: 'patch',
    kind: 'loss',
    workload,
    text: '-- @kind cpu\n-- @measure\nSELECT 1;',
    reproducer: `-- Elapsed: 10 ms on the base, 60 ms with the patch.\n\\timing on\nSELECT '${workload}';\n`,
    metric: 'elapsed',
    ratio: 6,
    cause: { function: 'hash_search', path: 'src/scan.c', line: 10, isRemoved: false, within: 'scan' },
    growth: { variable: 'partitions', base: 1, patch: 1.9, points },
    ...overrides,
  };
}

/** The side crashes at n=100. At n=10 it does not come to its changed line. */
export function makeCrashedRun(side = makeSide('patch')) {
  const run = makeRun({
    cases: ['10', '100'].map((n, index) => makeCase({ id: `c${index + 1}`, variables: { n } })),
    sides: [side],
    pairs: ({ id }) => (id === 'c1' ? pairsAround({ elapsedMs: 100 }, { elapsedMs: 100 }) : []),
    plan: { reachingWorkloads: ['job'], sources: {} },
    facts: [
      {
        ...{ type: 'reach', caseId: 'c1', side: 'patch' },
        files: { 'src/scan.c': { lines: { 10: 0 }, functions: { scan: 0 } } },
      },
      {
        ...{ type: 'failure', caseId: 'c2', side: 'patch', kind: 'crash', statement: 'SELECT scan(100);' },
        message:
          '"patch" failed on job: Connection terminated\nServer log:\n  LOG:  client backend (PID 7) was terminated by signal 11: Segmentation fault',
        reproducer: '\\set n 100\nSELECT scan(:n);\n',
      },
    ],
  });
  run.facts.at(-1).status = run.status = 'failed';
  return run;
}
