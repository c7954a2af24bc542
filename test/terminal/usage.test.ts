import { existsSync } from 'node:fs';
import { Command } from 'commander';
import { expect, test } from 'vitest';
import { optionsOf } from '../../src/report/options';
import { storeRun } from '../../src/store/store';
import { findHome } from '../../src/system/paths';
import { addRunOptions, requestFrom } from '../../src/terminal/run-options';
import { patchbenchIn } from '../support/cli';
import { temporaryFolders, writeFiles } from '../support/folders';
import { initRepository } from '../support/git';
import { makeRun, pairsAround } from '../support/runs';

const makeFolder = temporaryFolders();
const repo = initRepository(makeFolder(), { 'src/a.c': 'void\nblbulkdelete(void)\n{\n}\n' });
writeFiles(repo, { 'src/a.c': 'void\nblbulkdelete(void)\n{\n\twork();\n}\n' });
const cli = patchbenchIn(makeFolder(), { sharesCache: false });

function commandFor(args) {
  return addRunOptions(new Command().exitOverride().configureOutput({ writeErr: () => undefined })).parse(
    args,
    { from: 'user' },
  );
}
const requestOf = async (args, env = {}) => (await requestFrom([], commandFor(args).opts(), env)).request;

test('a dry run chooses workloads by the changed functions, forms the matrix, and builds nothing', async () => {
  const plan = await cli.json(
    [
      'run',
      '--dry-run',
      '--direct-io',
      '--buffered',
      '--io-delay',
      '0,2',
      '--set',
      'work_mem=1MB,2MB',
      '--shard',
      '2/2',
    ],
    { cwd: repo },
  );
  expect(plan.sides.map(({ name }) => name)).toEqual(['base', 'patch']);
  expect(plan.cases.map(({ id, workload }) => `${id} ${workload}`)).toEqual(
    ['c2', 'c4', 'c6', 'c8'].map((id) => `${id} bloom_vacuum`),
  );
  expect(plan.estimate.leastSeconds).toBeGreaterThan(0);
  expect(existsSync(`${cli.home}/cache`)).toBe(false);
});

test('a delay on the local disk is said not to be added', async () => {
  const { notes } = await cli.json(['run', '--dry-run', '--disk', 'local', '--read-delay', '2'], {
    cwd: repo,
  });
  expect(notes.join()).toContain('The local disk adds no delay');
});

test.each([
  [['run', '--size', 'huge'], /"huge" is not small, medium, large/],
  [['run', '--workload', 'nonesuch'], /no workload "nonesuch"/],
  [['run', '--repo', '/'], /not a git checkout/],
  [['show', 'nonesuch'], /no run "nonesuch"/],
])('%j exits with 2 and a message', async (args, message) => {
  const { exitCode, stdout, stderr } = await cli.start(args, { cwd: repo });
  expect({ exitCode, stdout }).toEqual({ exitCode: 2, stdout: '' });
  expect(stderr).toMatch(message);
});

test.each([
  [['--reps', '0']],
  [['--read-delay', '-1']],
  [['--io-method', 'aio']],
  [['--shard', '3/2']],
  [['--set', 'work_mem']],
  [['--patch-set', 'port=1']],
])('%j is refused', (args) => {
  expect(() => commandFor(args)).toThrow();
});

test('the environment is honoured, and flags win', async () => {
  const env = { SIZES: 'small large', REPS: '3', WORKROOT: '/mnt' };
  expect(await requestOf([], env)).toMatchObject({
    conditions: { sizes: ['small', 'large'], reps: 3 },
    workRoot: '/mnt',
  });
  expect(await requestOf(['--size', '300k', '--reps', '5', '--disk', 'fuse'], env)).toMatchObject({
    conditions: { sizes: ['300000'], reps: 5 },
    workRoot: undefined,
  });
});

test('the options that a finding prints ask for the conditions that it means', async () => {
  const conditions = {
    sizes: ['small'],
    ioMethods: ['sync'],
    directIo: [true, false],
    readDelaysMs: [0.5],
    writeDelaysMs: [5],
    caches: ['warm'],
    checksums: [false],
    clients: [4],
    settings: { search_path: ['a,b', 'c'] },
    disk: 'fuse',
    readaheadKb: 128,
    reps: 2,
    timeLimitSeconds: 60,
    timeoutSeconds: 9,
    bandPercent: 1,
    mesonOptions: ['-Dc_args=-a -b'],
    ownData: true,
    reach: false,
    profile: true,
  };
  expect((await requestOf(optionsOf(conditions))).conditions).toEqual(conditions);
});

test('--fail-on slower exits with 3 on a slower run, which list shows', async () => {
  const run = makeRun({ pairs: () => pairsAround({ elapsedMs: 100 }, { elapsedMs: 150 }) });
  await storeRun(findHome(cli.home), run);
  const shown = await cli.json(['show', run.id, '--fail-on', 'slower'], { cwd: repo, exitCode: 3 });
  expect(shown.comparisons[0].verdict).toBe('slower');
  expect(await cli.json(['list'], { cwd: repo })).toMatchObject([
    { id: run.id, status: 'complete', sampleCount: 8 },
  ]);
});

test('a gate or a merge does not pass on a run that failed, or that lacks a shard', async () => {
  const run = makeRun({ pairs: () => pairsAround({ elapsedMs: 100 }, { elapsedMs: 100 }) });
  const folder = makeFolder({
    'failed.json': JSON.stringify({ ...run, status: 'failed' }),
    'shard.json': JSON.stringify({
      ...run,
      plan: { ...run.plan, matrixSize: 2, shard: { index: 1, count: 2 } },
    }),
  });
  const statusOf = async (...args) => (await cli.start(args, { cwd: folder })).exitCode;
  expect(
    await Promise.all([
      statusOf('show', 'failed.json'),
      statusOf('show', 'failed.json', '--fail-on', 'slower'),
      statusOf('merge', 'failed.json'),
      statusOf('show', 'shard.json', '--fail-on', 'slower'),
      statusOf('merge', 'shard.json'),
    ]),
  ).toEqual([0, 1, 1, 0, 1]);
});
