import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { afterAll, afterEach, expect, test } from 'vitest';
import { expectNothingLeft, patchbenchIn, said } from '../support/cli';
import { QUICK } from '../support/flags';
import { temporaryFolders } from '../support/folders';
import { fingerprint, git } from '../support/git';
import { example, IS_PINNED, PATCH, POSTGRES } from '../support/places';

const makeFolder = temporaryFolders();
const cli = patchbenchIn(makeFolder());
const pristine = fingerprint(POSTGRES);
const onPinned = test.runIf(IS_PINNED);
afterEach(expectNothingLeft);
afterAll(() => expect(fingerprint(POSTGRES)).toBe(pristine));

onPinned('the example patch is found faster on the delayed disk, within four pairs', async () => {
  const result = await cli.json([
    'run',
    '--example',
    '--size',
    'small',
    '--io-method',
    'io_uring',
    '--reps',
    '4',
  ]);
  expect(result).toMatchObject({
    formatVersion: 1,
    status: 'complete',
    sides: [{ name: 'base', tree: git(POSTGRES, 'rev-parse', 'HEAD^{tree}') }, { name: 'patch' }],
  });
  const [realistic, comparison] = result.comparisons;
  expect(realistic).toMatchObject({ directIo: false, diskProfile: { name: 'cloud' }, reach: 'reached' });
  const taken = result.samples.filter(({ caseId }) => caseId === comparison.caseId);
  expect(taken.map(({ side }) => side[0]).join('')).toBe('bppbbppb');

  expect(comparison).toMatchObject({
    workload: 'pgstatindex',
    size: 'small',
    ioMethod: 'io_uring',
    directIo: true,
    readDelayMs: 2,
    writeDelayMs: 0,
    side: 'patch',
    verdict: 'faster',
  });
  expect(comparison.measuredReadLatencyMs).toBeGreaterThanOrEqual(2);
  expect(comparison.base.reads / comparison.patch.reads).toBeGreaterThan(10);
  // The kernel counts the device's reads, independently of the server.
  for (const side of [comparison.base, comparison.patch]) {
    expect(side).toMatchObject({
      readBytes: comparison.base.readBytes,
      deviceReadBytes: side.readBytes,
      walRecords: 0,
    });
  }
  // The patch takes less CPU than one of the kernel's ticks.
  expect(comparison.patch.userCpuMs + comparison.patch.systemCpuMs).toBeGreaterThan(
    0.9 * comparison.patch.backendCpuMs,
  );
  expect(comparison.hunks.map(({ state }) => state)).toEqual([
    'no-code',
    'reached',
    'reached',
    'reached',
    'reached',
  ]);
  expect(Object.values(comparison.hunks[3].counts)).toEqual([comparison.base.reads - 1]);

  expect(await cli.json(['show', result.id])).toEqual(result);
  expect((await cli.start(['show', result.id])).stdout).toMatch(
    /^pgstatindex_small +base= [\d.]+ms +patch= [\d.]+ms +[\d.]+x +\( *[\d.]+%\)\s+\(reads=276→\d+, io_time=/m,
  );
});

if (!IS_PINNED) {
  test('the example gives a gain on any tree', async () => {
    const { comparisons } = await cli.json(['run', '--example', '--size', '50000', '--direct-io']);
    expect(comparisons).toMatchObject([{ verdict: 'faster', reach: 'reached' }]);
  });
}

onPinned(
  'a working tree is measured against its base, even from a home that the server cannot reach',
  async () => {
    const repo = `${makeFolder()}/mon dépôt`;
    git('/', 'clone', '--quiet', '--shared', POSTGRES, repo);
    git(repo, 'apply', example('bloom_vacuum'));
    const before = fingerprint(repo);
    const hidden = `${makeFolder()}/private`;
    mkdirSync(hidden, 0o700);

    const { comparisons, samples } = await patchbenchIn(hidden).json(
      ['run', '--size', '20000', '--reps', '2', '--direct-io'],
      { cwd: repo },
    );
    expect(comparisons).toMatchObject([
      {
        workload: 'bloom_vacuum',
        ioMethod: 'worker',
        base: { vacuum: { indexScans: 1, tuplesRemaining: 18000 } },
        patch: { vacuum: { indexScans: 1, tuplesRemaining: 18000 } },
      },
    ]);
    // Each VACUUM had the same rows to remove, so the data was restored.
    expect(new Set(samples.map(({ walRecords }) => walRecords)).size).toBe(1);
    expect(fingerprint(repo)).toBe(before);
  },
);

onPinned("the thread's way of calling works, and an undelayed WORKROOT is reported", async () => {
  const env = { WORKROOT: makeFolder(), SIZES: '20000', REPS: '3' };
  const args = [
    'run',
    '--baseline',
    '--io-method',
    'io_uring',
    '--test',
    'gin_vacuum',
    '--direct-io',
    '--io-delay',
    '20',
    example('gin_vacuum'),
  ];
  const { comparisons } = await cli.json(args, { env });
  expect(comparisons).toMatchObject([{ workload: 'gin_vacuum', pairs: 3, disk: 'workroot' }]);
  expect(comparisons[0].findings.find(({ code }) => code === 'delay-off-target').message).toContain(
    'where 20 ms was asked for',
  );
});

test('a recipe repeats the run in another home', async () => {
  const first = await cli.json([
    'run',
    PATCH,
    ...QUICK,
    '--reps',
    '1',
    '--set',
    'work_mem=5MB',
    '--patch-set',
    'geqo=off',
  ]);
  const file = `${makeFolder()}/my.recipe.json`;
  writeFileSync(
    file,
    `\uFEFF${(await cli.start(['show', first.id, '--format', 'recipe'])).stdout.replaceAll('\n', '\r\n')}`,
  );

  const again = await patchbenchIn(makeFolder()).json(['run', '--recipe', file]);
  expect(again.sides).toEqual(first.sides);
  expect(again.plan.cases).toEqual(first.plan.cases);
  expect(again.samples.map(({ reads, resultDigest }) => [reads, resultDigest])).toEqual(
    first.samples.map(({ reads, resultDigest }) => [reads, resultDigest]),
  );
  expect(
    again.facts
      .filter(({ type }) => type === 'server')
      .map(({ settings }) => [settings.work_mem, settings.geqo]),
  ).toEqual([
    ['5MB', undefined],
    ['5MB', 'off'],
  ]);
});

onPinned('each commit of a series is a side, built from its own tree', async () => {
  const { comparisons } = await cli.json([
    'run',
    example('bloom_vacuum'),
    example('pgstatindex'),
    '--each-commit',
    '--workload',
    'pgstatindex',
    ...QUICK,
    '--reps',
    '2',
  ]);
  const readsSaved = Object.fromEntries(
    comparisons.map(({ side, base, patch }) => [side, patch.reads < base.reads]),
  );
  expect(readsSaved).toEqual({ '0001': false, '0002': true });
});

test('a cached build that has been altered is built again rather than timed', async () => {
  const args = ['run', PATCH, ...QUICK, '--direct-io', '--reps', '1'];
  const [base, patch] = (await cli.json(args)).facts
    .filter(({ type }) => type === 'build')
    .map(({ build }) => `${cli.home}/cache/builds/${build.key}/lib/pgstattuple.so`);
  writeFileSync(patch, readFileSync(base));
  const [comparison] = (await cli.json(args)).comparisons;
  expect(comparison.patch.reads).toBeLessThan(comparison.base.reads);
});

test.each([
  [
    ['--set', 'no_such_setting=1'],
    /"base" does not take its settings: unrecognized configuration parameter "no_such_setting"/,
  ],
  [['--patch-set', 'wal_level=some'], /"patch" does not take .*"wal_level": "some"/],
])('%j is an error that names it', async (options, message) => {
  const { exitCode, stderr } = await cli.start(['run', PATCH, ...QUICK, ...options]);
  expect(stderr).toMatch(message);
  expect(exitCode).toBe(2);
});

test('a second run says who holds the machine, and waits', async () => {
  const args = ['run', PATCH, ...QUICK, '--format', 'json'];
  const first = cli.start([...args, '--reps', '1000']);
  await said(first, /pair 1/);
  const second = patchbenchIn(makeFolder()).start([...args, '--reps', '1']);
  await said(second, new RegExp(`Waiting for run .* \\(process ${first.pid}\\)`));
  first.kill('SIGINT');
  const [one, two] = (await Promise.all([first, second])).map(({ stdout }) => JSON.parse(stdout));
  expect(two.status).toBe('complete');
  expect(one.samples.every(({ startedAt }) => startedAt < two.samples[0].startedAt)).toBe(true);
});

onPinned('the read-stream callers of 18.6 are found, and all but one have a workload', async () => {
  const callers = await cli.json(['callers']);
  expect(callers.map((caller) => caller.function).sort()).toEqual(
    [
      'autoprewarm_database_main',
      'pg_prewarm',
      'verify_heapam',
      'collect_visibility_data',
      'collect_corrupt_items',
      'spgvacuumscan',
      'btvacuumscan',
      'gistvacuumscan',
      'heap_beginscan',
      'heap_beginscan',
      'lazy_scan_heap',
      'lazy_vacuum_heap_rel',
      'acquire_sample_rows',
      'RelationCopyStorageUsingBuffer',
    ].sort(),
  );
  expect(callers.filter(({ workloads }) => workloads.length === 0)).toEqual([
    {
      file: 'contrib/pg_prewarm/autoprewarm.c',
      line: 631,
      function: 'autoprewarm_database_main',
      workloads: [],
    },
  ]);
});

test('a missing tool is named, with the command that installs it', async () => {
  const bin = makeFolder();
  git(
    bin,
    '-c',
    'alias.link=!for tool in git cc ninja bison flex perl pkg-config setpriv flock taskset; do ln -s "$(command -v $tool)" .; done',
    'link',
  );
  const run = await cli.start(['run', PATCH, ...QUICK], { env: { PATH: bin } });
  expect([run.exitCode, run.stderr.split('\n').at(-1)]).toEqual([
    1,
    'patchbench: Missing: meson. Install with: apt-get install meson',
  ]);
  const doctor = await cli.start(['doctor'], { env: { PATH: bin } });
  expect([doctor.exitCode, doctor.stdout]).toEqual([
    1,
    expect.stringMatching(/missing +meson[^]*apt-get install meson/),
  ]);
});
