import { randomInt } from 'node:crypto';
import {
  existsSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  renameSync,
  rmSync,
  watch,
  writeFileSync,
} from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { execaSync } from 'execa';
import { afterAll, afterEach, expect, test, vi } from 'vitest';
import { childrenOf, readKernelFile } from '../../src/system/procfs';
import { expectNothingLeft, inPgstatindex, leftovers, patchbenchIn, said, writePatch } from '../support/cli';
import { QUICK } from '../support/flags';
import { temporaryFolders } from '../support/folders';
import { fingerprint, git } from '../support/git';
import { PATCH, POSTGRES } from '../support/places';

const makeFolder = temporaryFolders();
const pristine = fingerprint(POSTGRES);
afterEach(expectNothingLeft);
afterAll(() => expect(fingerprint(POSTGRES)).toBe(pristine));

const SLOW_SAMPLES =
  '-- @setup\nCREATE TABLE t AS SELECT 1;\n-- @measure\nINSERT INTO t SELECT generate_series(1, 10000);\nSELECT pg_sleep(0.3);';

function begin({ patch = PATCH, workload = SLOW_SAMPLES, env } = {}) {
  const cli = patchbenchIn(makeFolder());
  const file = `${makeFolder({ 'job.sql': workload })}/job.sql`;
  return {
    cli,
    child: cli.start(['run', patch, '--workload', file, '--reps', '2', '--no-reach', '--direct-io'], { env }),
  };
}

const descendants = (pid) => childrenOf(pid).flatMap((child) => [child, ...descendants(child)]);
/** Waits for a process of the engine's own whose command line matches. */
const processOf = (child, pattern) =>
  vi.waitUntil(
    () => descendants(child.pid).find((pid) => pattern.test(readKernelFile(`/proc/${pid}/cmdline`) ?? '')),
    { timeout: 120_000, interval: 10 },
  );

async function duringThirdSample(child) {
  await said(child, /pair 2/);
  return processOf(child, /bench \[local\] (SELECT|INSERT)/);
}

/** Whatever happened, what was saved stays, and resuming completes the run. */
async function expectResumable(cli, status, leastSamples) {
  await expectNothingLeft();
  const before = await cli.json(['show']);
  expect(before.status).toBe(status);
  expect(before.samples.length).toBeGreaterThanOrEqual(leastSamples);
  const ledger = `${cli.home}/cache/scratch`;
  const folders = readdirSync(ledger).map((name) => readlinkSync(`${ledger}/${name}`));
  const after = await cli.json(['resume']);
  expect(after).toMatchObject({
    id: before.id,
    status: 'complete',
    failures: [],
    comparisons: [{ pairs: 2 }],
  });
  expect(after.samples.slice(0, before.samples.length)).toEqual(before.samples);
  expect([
    ...folders.filter(existsSync),
    ...readdirSync(ledger),
    ...readdirSync(`${cli.home}/cache/work`),
  ]).toEqual([]);
}

test.each([
  [
    'build',
    0,
    () => ({
      patch: writePatch(makeFolder(), 'new.patch', [inPgstatindex(`elog(DEBUG5, "${randomInt(1e9)}");`)]),
    }),
    ({ child }) => processOf(child, /cc1/),
  ],
  [
    'load',
    0,
    () => ({ workload: SLOW_SAMPLES.replace('SELECT 1;', `SELECT ${randomInt(1e9)};\nSELECT pg_sleep(1);`) }),
    ({ child }) => processOf(child, /bench \[local\] SELECT/),
  ],
  ['provision', 0, () => ({}), ({ child }) => processOf(child, /mkfs|delay-server/)],
  ['sample', 2, () => ({}), ({ child }) => duringThirdSample(child)],
  [
    'save',
    2,
    () => ({}),
    async ({ child, cli }) => {
      await duringThirdSample(child);
      const watcher = watch(`${cli.home}/runs/${readdirSync(`${cli.home}/runs`)[0]}/journal.jsonl`);
      await new Promise((resolve) => watcher.once('change', resolve));
      watcher.close();
    },
  ],
])('the engine is killed during %s', async (_, leastSamples, options, moment) => {
  const run = begin(options());
  await moment(run);
  run.child.kill('SIGKILL');
  await run.child;
  await expectResumable(run.cli, 'interrupted', leastSamples);
});

test.each(['SIGINT', 'SIGTERM'])('%s ends the run in good order', async (signal) => {
  const { cli, child } = begin();
  // With no terminal, as under nohup, a hang-up is passed over.
  await said(child, /pair 1/);
  child.kill('SIGHUP');
  await duringThirdSample(child);
  child.kill(signal);
  const { exitCode, stderr } = await child;
  expect(leftovers()).toEqual([]);
  expect([exitCode, stderr.split('\n').at(-1)]).toEqual([
    130,
    expect.stringMatching(/^Interrupted, with 2 samples saved. "patchbench resume /),
  ]);
  await expectResumable(cli, 'interrupted', 2);
});

test('the postmaster is killed', async () => {
  const shared = readdirSync('/dev/shm');
  const { cli, child } = begin();
  await duringThirdSample(child);
  process.kill(await processOf(child, /^[^\0]*bin\/postgres\0/), 'SIGKILL');
  const { exitCode, stderr } = await child;
  expect([exitCode, stderr]).toEqual([
    1,
    expect.stringContaining('"patch" failed on job: the postmaster was killed by SIGKILL'),
  ]);
  expect(readdirSync('/dev/shm')).toEqual(shared);
  await expectResumable(cli, 'failed', 2);
});

test('the delay server is killed', async () => {
  const { cli, child } = begin();
  await duringThirdSample(child);
  process.kill(await processOf(child, /delay-server\0/), 'SIGKILL');
  const { exitCode, stderr } = await child;
  expect([exitCode, stderr]).toEqual([1, expect.stringContaining('The delayed disk failed')]);
  await expectResumable(cli, 'failed', 2);
});

test('the disk fills up', async () => {
  const { cli, child } = begin({
    workload: SLOW_SAMPLES.replace('-- @measure\n', '$&SELECT pg_sleep(1);\n'),
  });
  const dataFolder = readlinkSync(`/proc/${await duringThirdSample(child)}/cwd`);
  // The image is sparse, so this takes the space without using any. A large request leaves a little over.
  const filler = `${dataFolder}/../filler`;
  execaSync('sh', ['-c', 'fallocate -l 1T "$0"; cat /dev/zero >"$0.rest"', filler], { reject: false });
  const { exitCode, stderr } = await child;
  expect([exitCode, stderr]).toEqual([
    1,
    expect.stringMatching(/"patch" failed on job: [^]*No space left on device/),
  ]);
  await expectResumable(cli, 'failed', 2);
});

test.each(['clean', 'resume'])(
  'when the helper dies with the engine, %s removes what is left',
  async (command) => {
    const { cli, child } = begin();
    await duringThirdSample(child);
    process.kill(await processOf(child, /patchbench-helper\0/), 'SIGKILL');
    child.kill('SIGKILL');
    await child;
    await sleep(300);
    expect((await cli.json(['disk', 'status'])).mountPoint).toBe('/var/lib/patchbench/0/mnt');
    expect((await cli.start([command])).exitCode).toBe(0);
    expect(existsSync('/var/lib/patchbench/0')).toBe(false);
  },
);

test('resuming is refused when the machine or the compiler is another, and needs no cached build', async () => {
  const { cli, child } = begin();
  await duringThirdSample(child);
  child.kill('SIGINT');
  await child;
  const { id, facts } = await cli.json(['show']);
  const compiler = await cli.start(['resume'], { env: { CC: 'cc -O1' } });
  expect([compiler.exitCode, compiler.stderr]).toEqual([
    2,
    expect.stringMatching(/cannot go on: "base" was built with .* would now be built with .* -O1/),
  ]);

  const journal = `${cli.home}/runs/${id}/journal.jsonl`;
  const text = readFileSync(journal, 'utf8');
  writeFileSync(journal, text.replaceAll('"kernel":"Linux', '"kernel":"Older'));
  expect((await cli.start(['resume'])).stderr).toMatch(/the machine's kernel was Older .*, and is now Linux/);
  writeFileSync(journal, text);

  rmSync(`${cli.home}/cache/builds/${facts.findLast(({ type }) => type === 'build').build.key}`, {
    recursive: true,
  });
  await expectResumable(cli, 'failed', 2);
  expect((await cli.json(['resume', id, '--add-pairs', '1'])).comparisons[0].pairs).toBe(3);
});

test('of two resumes at once, one is refused, and no sample is lost', async () => {
  const cli = patchbenchIn(makeFolder());
  const { id } = await cli.json(['run', '--noise', '--workload', 'early_limit', ...QUICK, '--reps', '1']);
  const ends = await Promise.all([1, 2].map(() => cli.start(['resume', id, '--add-pairs', '3'])));
  expect(ends.map(({ exitCode }) => exitCode).sort()).toEqual([0, 2]);
  expect(await cli.json(['show', id])).toMatchObject({ status: 'complete', comparisons: [{ pairs: 4 }] });
});

test('an addition that is refused or cancelled leaves a complete run complete', async () => {
  const cli = patchbenchIn(makeFolder());
  const { id } = await cli.json(['run', '--noise', '--workload', 'early_limit', ...QUICK, '--reps', '1']);
  const add = (count, options) => cli.start(['resume', id, '--add-pairs', count], options);
  expect((await add('500', { env: { CC: 'cc -O1' } })).exitCode).toBe(2);
  expect(await cli.json(['show', id])).toMatchObject({ status: 'complete', comparisons: [{ pairs: 1 }] });

  const child = add('500');
  await said(child, /pair 3/);
  child.kill('SIGINT');
  expect(await child).toMatchObject({ exitCode: 130, stderr: expect.stringContaining('still complete') });
  const { status, comparisons } = await cli.json(['show', id]);
  expect(status).toBe('complete');
  expect((await cli.json(['resume', id, '--add-pairs', '1'])).comparisons[0].pairs).toBe(
    comparisons[0].pairs + 1,
  );
});

test('too little free space is found before anything is measured', async () => {
  const small = makeFolder();
  execaSync('mount', ['-t', 'tmpfs', '-o', 'size=50m', 'small', small]);
  try {
    const { exitCode, stderr } = await begin({ env: { WORKROOT: small } }).child;
    expect([exitCode, stderr]).toEqual([
      1,
      expect.stringContaining('has 50 MB free, and the data needs about'),
    ]);
  } finally {
    execaSync('umount', [small]);
  }
});

test.each([
  ['is full', 'size=4k', 'its disk is full. Free some space'],
  ['is read-only', 'ro', 'read-only file system'],
])('a runs folder that %s is named, and nothing is left in it', async (_, options, cause) => {
  const cli = patchbenchIn(makeFolder({ 'runs/.keep': '' }));
  const runs = `${cli.home}/runs`;
  execaSync('mount', ['-t', 'tmpfs', '-o', options, 'small', runs]);
  try {
    const { exitCode, stderr } = await cli.start(['run', PATCH, ...QUICK]);
    expect([exitCode, stderr, readdirSync(runs)]).toEqual([
      1,
      expect.stringMatching(`Nothing can be saved in ${runs}: .*${cause}`),
      [],
    ]);
  } finally {
    execaSync('umount', [runs]);
  }
});

test("a run that timed out goes on with a longer timeout, in a checkout that has moved, whatever libpq's variables say", async () => {
  const cli = patchbenchIn(makeFolder());
  const folder = makeFolder({ 'job.sql': '-- @measure\nSELECT pg_sleep(1.2);' });
  git(folder, 'clone', '--quiet', '--shared', '--no-checkout', POSTGRES, 'here');
  const run = ['run', PATCH, '--repo', `${folder}/here`, '--workload', `${folder}/job.sql`, ...QUICK];
  const { failures } = await cli.json([...run, '--reps', '1', '--timeout', '1'], { exitCode: 1 });
  expect(failures[0].message).toMatch(/timed out after 1 s.*raise --timeout/);
  renameSync(`${folder}/here`, `${folder}/there`);
  expect((await cli.start(['resume'])).stderr).toContain('--repo');
  const env = { PGSSLNEGOTIATION: 'direct', PGSSLMODE: 'require', PGOPTIONS: '-c nonesuch=1' };
  expect(await cli.json(['resume', '--repo', `${folder}/there`, '--timeout', '1m'], { env })).toMatchObject({
    status: 'complete',
    comparisons: [{ pairs: 1 }],
  });
});
