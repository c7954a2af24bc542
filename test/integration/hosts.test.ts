/** Jobs that go on by themselves: here, and over a real sshd in accounts that have no Patchbench. */
import { readdirSync, readFileSync } from 'node:fs';
import { afterAll, afterEach, beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { planRun } from '../../src/plan/plan';
import { findHome } from '../../src/system/paths';
import { conductInWorker } from '../../src/worker/client';
import { pushEntry } from '../support/cfbot';
import { expectNothingLeft, patchbenchIn, said, writePatch } from '../support/cli';
import { cloneWithPatch } from '../support/editor';
import { QUICK } from '../support/flags';
import { temporaryFolders, writeFiles } from '../support/folders';
import { commit, git } from '../support/git';
import { startHosts } from '../support/hosts';
import { POSTGRES, SHARED_HOME } from '../support/places';
import { atStartOf, spin } from '../support/planted';

const makeFolder = temporaryFolders();
const cli = patchbenchIn(makeFolder());
const QUOTING =
  '-- @kind cpu\n-- @measure\nSELECT sum(length(quote_literal(g::text))) FROM generate_series(1, 2000) g;';
const WORKLOAD = `${makeFolder({ 'quoting.sql': QUOTING })}/quoting.sql`;
const OPTIONS = [...QUICK, '--no-layouts', '--reps', '3', '--workload', WORKLOAD];
const REVIEW = ['run', '--commitfest', '101', ...OPTIONS];
let hosts, cfbot, local;
afterEach(expectNothingLeft);
afterAll(() => hosts?.stop());

beforeAll(async () => {
  cfbot = cloneWithPatch(makeFolder());
  const patch = writePatch(makeFolder(), 'slow.patch', [
    atStartOf('utils/adt/quote.c', 'quote_literal', spin(3000)),
  ]);
  pushEntry(cfbot, 101, () => git(cfbot, 'apply', patch));
  hosts = await startHosts(makeFolder, ['a', 'b']);
  Object.assign(cli.env, hosts.env, { PATCHBENCH_CFBOT_URL: cfbot });
  local = await cli.json(REVIEW);
  const builds = local.facts.flatMap(({ build }) => (build ? `builds/${build.key}` : []));
  hosts.lend(builds.map((name) => [`${SHARED_HOME}/cache/${name}`, name]));
});

test('a run on another machine comes back whole, with the outcome of a local one, though the connection is cut', async () => {
  const { stdout: id, stderr } = await cli.start([...REVIEW, '--on', 'a', '--detach']);
  expect(id, stderr).toMatch(/^\d{8}-\d{6}-\w{4}$/);
  expect(await cli.json(['list'])).toContainEqual(expect.objectContaining({ id, on: ['a'] }));

  const watching = cli.start(['watch', id, '--format', 'json']);
  await said(watching, /a: quoting: /);
  expect(hosts.cutConnections()).toBe(1);
  const watched = await watching;
  expect(watched.stderr).toContain('The connection to a was lost');
  const result = JSON.parse(watched.stdout);
  expect([local.outcome, result.outcome, result.status, watched.exitCode]).toEqual([
    'slower',
    'slower',
    'complete',
    0,
  ]);
  const journalIn = (runs) => readFileSync(`${runs}/${id}/journal.jsonl`, 'utf8');
  expect(journalIn(`${cli.home}/runs`)).toBe(journalIn(`${hosts.a.home}/.local/share/patchbench/runs`));
  expect(readdirSync(`${cli.home}/runs/${id}/files`)).toHaveLength(2);
});

test("the editor's engine follows a run on a host, stops it there, and resumes it", async () => {
  vi.stubEnv('PATH', hosts.env.PATH);
  onTestFinished(() => void vi.unstubAllEnvs());
  const conditions = { disk: 'local', reps: 6, reach: false, layouts: false };
  const planned = await planRun({ repo: POSTGRES, noise: true, workloads: [WORKLOAD], conditions });
  const [cancelling, never] = [new AbortController(), new AbortController().signal];
  const front = { home: findHome(cli.home), cacheCapBytes: Infinity, sandbox: 'required', leaving: never };
  const emit = ({ message }) => message?.startsWith('a: quoting: ') && cancelling.abort();
  const stopped = await conductInWorker(
    { name: 'start', args: [planned, ['a']] },
    { ...front, signal: cancelling.signal, emit },
  );
  expect([stopped.isCancelled, stopped.run.status]).toEqual([true, 'interrupted']);
  const { run } = await conductInWorker(
    { name: 'resume', args: [stopped.run.id, {}] },
    { ...front, signal: never, emit: () => undefined },
  );
  expect([run.status, run.samples.length]).toEqual(['complete', 12]);
});

test('two hosts share the cases of one run', async () => {
  const { status, comparisons, facts } = await cli.json([
    ...REVIEW,
    '--set',
    'work_mem=1MB,2MB',
    '--reps',
    '1',
    '--on',
    'a,b',
  ]);
  expect([status, comparisons.map(({ settings }) => settings.work_mem).sort()]).toEqual([
    'complete',
    ['1MB', '2MB'],
  ]);
  expect(facts.filter(({ type }) => type === 'machine')).toHaveLength(2);
});

test('a host that cannot be reached is named, and no run is left', async () => {
  const before = await cli.json(['list']);
  const { exitCode, stderr } = await cli.start([
    ...REVIEW,
    '--set',
    'work_mem=1MB,2MB',
    '--on',
    'a,no-such-account@b',
  ]);
  expect([exitCode, stderr]).toEqual([
    1,
    expect.stringMatching(/no-such-account@b cannot be reached: .*Permission denied/),
  ]);
  expect(await cli.json(['list'])).toEqual(before);
});

test('a sweep has a row for each entry, confirms a loss, and later reviews only what has changed', async () => {
  const document = (text) => () => writeFiles(cfbot, { 'doc/KNOWN_BUGS': text });
  pushEntry(cfbot, 102, document('None.\n'));
  git(cfbot, 'checkout', '--quiet', '--detach');
  commit(cfbot, 'An older master', { HISTORY: 'Older.\n' });
  git(cfbot, 'branch', 'older');
  pushEntry(cfbot, 103, () => writeFiles(cfbot, { HISTORY: 'Edited.\n' }), { base: 'older' });
  const out = makeFolder();
  const sweep = () =>
    cli.json([
      'sweep',
      '101',
      '102',
      '103',
      '104',
      '--base',
      'HEAD',
      ...OPTIONS,
      '--on',
      'a,b',
      '--out',
      out,
    ]);

  const rows = await sweep();
  expect(rows.map(({ entry, outcome, runIds }) => [entry, outcome, runIds.length])).toEqual([
    [101, 'slower', 2],
    [103, 'does-not-apply', 0],
    [104, 'no-branch', 0],
    [102, 'nothing-to-measure', 0],
  ]);
  for (const name of ['sweep.html', 'sweep.txt']) {
    expect(readFileSync(`${out}/${name}`, 'utf8')).toContain('quote_literal(g::text)');
  }

  pushEntry(cfbot, 102, document('Some.\n'));
  const again = await sweep();
  const reviewed = again.filter(({ reviewedAt }, index) => reviewedAt !== rows[index].reviewedAt);
  expect(reviewed.map(({ entry }) => entry)).toEqual([104, 102]);
});

test('a detached run can be stopped and resumed, and a watcher that leaves does not end it', async () => {
  const { stdout: id } = await cli.start([...REVIEW, '--detach']);
  const watching = cli.start(['watch', id]);
  await said(watching, /quoting: /);
  watching.kill('SIGINT');
  expect(await watching).toMatchObject({
    exitCode: 130,
    stderr: expect.stringContaining('The run goes on.'),
  });
  expect((await cli.start(['stop', id])).exitCode).toBe(0);
  expect((await cli.start(['watch', id])).stderr).toContain('Interrupted, with');
  expect((await cli.start(['resume', id, '--detach'])).stdout).toBe(id);
  expect(await cli.json(['watch', id, '--fail-on', 'slower'], { exitCode: 3 })).toMatchObject({
    outcome: 'slower',
  });
});
