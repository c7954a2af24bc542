import { existsSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { flagsOf } from '../../src/model/options';
import { storeRun } from '../../src/store/store';
import { findHome } from '../../src/system/paths';
import { commandWithRunOptions } from '../../src/terminal/run-options';
import { patchbenchIn } from '../support/cli';
import { temporaryFolders, writeFiles } from '../support/folders';
import { initRepository } from '../support/git';
import { ROOT } from '../support/places';
import { makeRun, pairsAround } from '../support/runs';

const makeFolder = temporaryFolders();
const repo = initRepository(makeFolder(), { 'src/a.c': 'void\nblbulkdelete(void)\n{\n}\n' });
writeFiles(repo, { 'src/a.c': 'void\nblbulkdelete(void)\n{\n\twork();\n}\n' });
const cli = patchbenchIn(makeFolder(), { sharesCache: false });

function parse(args) {
  const { command, readRequest } = commandWithRunOptions('run');
  command.exitOverride().configureOutput({ writeErr: () => undefined });
  command.parse(args, { from: 'user' });
  return readRequest;
}
const requestOf = async (args, env = {}) => (await parse(args)([], env)).request;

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
  [['--reps', '0'], /--reps .* "0" is not a whole number from 1 to 100000/],
  [['--read-delay', '-1'], /--read-delay .* "-1" is not a number of milliseconds/],
  [['--io-method', 'aio'], /--io-method .* "aio" is not one of worker, io_uring, sync/],
  [['--timeout', '5d'], /--timeout .* "5d" is not a time/],
  [['--shard', '3/2'], /--shard .* with K from 1 to N/],
  [['--set', 'work_mem'], /--set .* Write NAME=VALUE/],
  [['--patch-set', 'port=1'], /--patch-set .* port cannot be set/],
])('%j is refused, with the flag and the cause', (args, message) => {
  expect(() => parse(args)).toThrow(message);
});

test('the spellings that a release took still mean the same', async () => {
  const args =
    '--baseline --test a --size 1_000,2M --io-delay .5ms --buffered --direct-io --checksums OFF --time-limit 2min --band 1%';
  expect(await requestOf(args.split(' '))).toMatchObject({
    workloads: ['a'],
    conditions: {
      sizes: ['1000', '2000000'],
      readDelaysMs: [0.5],
      directIo: [true, false],
      checksums: [false],
      timeLimitSeconds: 120,
      bandPercent: 1,
    },
  });
});

test("the editor's settings are those that were released, with the same defaults", () => {
  const { properties } = JSON.parse(readFileSync(`${ROOT}/package.json`, 'utf8')).contributes.configuration;
  expect(
    Object.fromEntries(
      Object.entries(properties).map(([name, setting]) => [
        name.slice('patchbench.'.length),
        setting.default,
      ]),
    ),
  ).toMatchObject({
    ...{ sizes: [], ioMethods: [], readDelaysMs: [], writeDelaysMs: [], settings: {}, mesonOptions: [] },
    ...{ reps: null, timeLimitSeconds: null, timeoutSeconds: null, bandPercent: null },
    ...{ disk: 'auto', ownData: false, reach: true, home: '', cacheGigabytes: 20, elevation: 'sudo' },
  });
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
  expect((await requestOf(flagsOf(conditions))).conditions).toEqual(conditions);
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
