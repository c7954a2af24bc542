/** A mail is at most 25 lines for one case and 45 for ten, without its script's lines, however much went amiss. */
import { describe, expect, test } from 'vitest';
import { analyse } from '../../src/analysis/analyse';
import { sustainFor } from '../../src/measure/sustained/scaling';
import { PRESETS } from '../../src/model/disk-profile';
import { replyReport } from '../../src/report/reply';
import { HASHED, makeChange, makeComparison, NESTED } from '../support/plans';
import { HUNK, makeCase, makeFind, makeProgress, makeRun, makeSide, pairsAround } from '../support/runs';

const SCRIPT = Array.from({ length: 18 }, (_, line) => `SELECT 'script', ${line};\n`).join('');
const CPU = { cache: 'warm', directIo: false, readDelayMs: 0 };
const MACHINE = {
  host: 'h',
  cpu: '13th Gen Intel(R) Core(TM) i7-1370P',
  cores: 2,
  memoryBytes: 1e10,
  kernel: 'Linux 6.1.0-18-amd64 x86_64',
};
const BUILD = {
  compiler: 'cc (Debian 12.2.0-14) 12.2.0 -fuse-ld=lld',
  mesonOptions: ['-Dbuildtype=debugoptimized'],
};
const LOCKING = [
  {
    path: 'src/backend/storage/ipc/procarray.c',
    oldPath: 'src/backend/storage/ipc/procarray.c',
    hunks: [HUNK],
  },
];
const each = (cases, make) => cases.flatMap(({ id }) => make(id));
const explained = (caseId) =>
  Object.entries({ base: HASHED, patch: NESTED }).map(([side, plans]) => ({
    type: 'explained',
    caseId,
    side,
    plans,
  }));
const finds = (cases) => cases.slice(0, 4).map(({ workload }) => makeFind(workload, { reproducer: SCRIPT }));
const columns = { tableBytes: [1e7], indexBytes: [1e6], deadRows: [500], vacuums: [1], checkpoints: [1] };

/** Each with what its cases are like, the rest of its run, and what its mail must still say. */
const KINDS = {
  ordinary: [CPU, () => ({}), /work_mem=64MB/],
  'I/O': [{}, () => ({ disk: { backend: 'fuse' } }), /simulated latency \(reads 2.1 ms\)/],
  'replayed disk': [
    { diskProfile: PRESETS[0] },
    () => ({ disk: { backend: 'fuse' } }),
    /simulated nvme disk/,
  ],
  explored: [
    CPU,
    (cases) => ({ facts: [makeProgress(), ...finds(cases)] }),
    /^Outcome[^:]*: [^:]*: Work grew .* SELECT 'script', 0/,
  ],
  plans: [
    CPU,
    (cases) => ({
      facts: [
        makeComparison([1, 2, 3, 4, 5, 6].map((n) => makeChange(n, 9, { timed: 6, kind: `kind ${n}` }))),
        ...finds(cases),
        ...each(cases, explained),
      ],
      plan: { queryPlans: { isAlone: true, isOfWorkloads: false, isDone: true } },
    }),
    /Plans: 6 of 1000 queries changed/,
  ],
  'two versions': [
    CPU,
    () => ({ sides: ['v1', 'v2'].map((name) => makeSide(name)) }),
    /"v2" .*"v1"|"v1", "v2"/,
  ],
  'four versions': [
    CPU,
    () => ({ sides: [1, 2, 3, 4].map((n) => makeSide(`spin-in-pagescan-v${n}`)) }),
    /vs the one before/,
  ],
  sustained: [
    { ...CPU, clients: 16, durationSeconds: 60, age: 'aged' },
    (cases) => ({
      sides: [makeSide('patch', { changes: LOCKING })],
      conditions: { durationsSeconds: [60], clients: [16] },
      facts: each(cases, (caseId) => [
        {
          type: 'sampling',
          caseId,
          sampling: {
            method: 'fresh',
            sustain: sustainFor({ tps: 3000, walBytes: 500, turnover: 1e-6 }, 60, 16, {}),
          },
        },
        ...['base', 'patch'].map((side) => ({ type: 'series', caseId, side, seriesId: 's', columns })),
      ]),
    }),
    /upkeep was scaled to fit the run \(vacuum at 3.6%, naptime 3s, .*checkpoints at 30s or 33MB\).* pile-up on many/,
  ],
  failed: [
    CPU,
    (cases) => ({
      facts: each(cases, (caseId) => ({
        ...{ type: 'failure', caseId, side: 'patch', kind: 'crash', statement: 'SELECT 1,\n'.repeat(30) },
        message: `"patch" failed on ${caseId}: ${'the server was terminated by signal 11 '.repeat(4)}${'\nLOG: a line'.repeat(20)}`,
      })),
    }),
    /^Outcome: crashes.* FAILED: "patch" failed on c1/,
  ],
};

function mailOf([axes, restOf], count) {
  const cases = Array.from({ length: count }, (_, index) =>
    makeCase({
      id: `c${index + 1}`,
      workload: `test_create_function_${index}_size_small`,
      settings: { work_mem: '64MB' },
      ...axes,
    }),
  );
  const rest = restOf(cases);
  const base = {
    elapsedMs: 12_345,
    foreignCpuMs: 9e4,
    reads: 1000,
    userCpuMs: 50,
    walBytes: 1e6,
    allocatedBytes: 1e7,
    tps: 3000,
    seriesId: 's',
  };
  const pairs = ({ id }, { name }) =>
    pairsAround(
      base,
      {
        ...base,
        elapsedMs:
          (id === 'c1' ? 20_000 : id === 'c2' ? 12_345 : 6000) + 100 * name.charCodeAt(name.length - 1),
        reads: 90,
        walBytes: 3e6,
        allocatedBytes: 4e7,
      },
      8,
    );
  const workloads = cases.map(({ workload: name }) => ({ name, title: name, text: SCRIPT }));
  const facts = [
    { type: 'machine', machine: MACHINE },
    { type: 'build', side: 'base', build: BUILD },
    ...each(cases, (caseId) => ({
      type: 'server',
      caseId,
      side: 'base',
      version: '18.6',
      assertions: true,
      settings: { autovacuum: 'off' },
      loadedRows: 1e6,
    })),
    ...(rest.facts ?? []),
  ];
  return replyReport(
    analyse(
      makeRun({
        disk: { backend: 'local' },
        ...rest,
        cases,
        pairs,
        facts,
        plan: { workloads, ...rest.plan },
      }),
    ),
  );
}

describe.each([
  [1, 25],
  [10, 45],
])('a mail of %i cases', (count, most) => {
  test.each(Object.keys(KINDS))(`is at most ${most} lines of 72 columns: %s`, (kind) => {
    const mail = mailOf(KINDS[kind], count);
    const lines = mail.trimEnd().split('\n');
    const rest = lines.filter((line) => !line.includes("SELECT 'script'"));
    expect(rest.length, mail).toBeLessThanOrEqual(most);
    expect(lines.length - rest.length, 'the script is there once').toBe(18);
    expect(lines.filter((line) => line.length > 72)).toEqual([]);
    const flat = mail.replace(/\s+/g, ' ');
    for (const said of [KINDS[kind][2], /assertions are on/, /work_mem=64MB/, /memory/, /\bwal\b/]) {
      expect(flat).toMatch(said);
    }
  });
});

test('long names keep to their rows, and stay apart', () => {
  const rows = mailOf(KINDS.ordinary, 10).split('\n\n')[1].split('\n').slice(1);
  expect(new Set(rows.map((row) => row.split(' ')[0])).size).toBe(10);
  expect(rows.filter((row) => !/\d\.\.[+\d]/.test(row))).toEqual([]);
});

test('a loss that a review found is repeated by a review, and not by naming its other workloads', () => {
  const cases = ['found_loss_1', 'sort'].map((workload, at) => makeCase({ id: `c${at}`, workload, ...CPU }));
  const mailWith = (facts) =>
    replyReport(
      analyse(
        makeRun({
          cases,
          facts,
          pairs: () => pairsAround({ elapsedMs: 10 }, { elapsedMs: 60 }),
          plan: { conditions: { timeLimitSeconds: 50 } },
        }),
      ),
    );
  expect(mailWith([makeFind('found_loss_1')])).toMatch(/^ {2}patchbench run \S+ --base \w+$/m);
  expect(mailWith([])).toMatch(/--workload sort[^]*--time-limit 50/);
});
