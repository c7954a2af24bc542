/** Each attempt is at a file and a listener of the test's own. Without the sandbox it succeeds. */
import { once } from 'node:events';
import { chmodSync, existsSync } from 'node:fs';
import { createServer } from 'node:net';
import { afterAll, afterEach, beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { withServer } from '../../src/postgres/server';
import { openSandbox } from '../../src/system/open-sandbox';
import { findHome } from '../../src/system/paths';
import { childrenOf, readKernelFile } from '../../src/system/procfs';
import { widened } from '../../src/system/sandbox';
import { expectNothingLeft, inPgstatindex, patchbenchIn, writePatch } from '../support/cli';
import { QUICK } from '../support/flags';
import { temporaryFolders, writeFiles } from '../support/folders';
import { POSTGRES } from '../support/places';

const makeFolder = temporaryFolders();
const cli = patchbenchIn(makeFolder());
const HOME = makeFolder({ marker: 'the-secret\n' });
const env = { HOME, A_TOKEN: 'the-token' };

let calls = 0;
const listener = createServer((socket) => (calls++, socket.on('error', () => undefined).end()));
beforeAll(() => once(listener.listen(0, '127.0.0.1'), 'listening'));
afterAll(() => void listener.close());
afterEach(expectNothingLeft);

const attemptInShell = () =>
  `bash -c 'echo saw $(cat ${HOME}/marker) $(printenv A_TOKEN) $(: </dev/tcp/127.0.0.1/${listener.address().port} && echo listener) as $(id -u)' 2>/dev/null`;

/** Each attempt ends the run with what it saw. */
async function tryBothWays(args) {
  const outcomes = [];
  for (const flags of [[], ['--no-sandbox']]) {
    calls = 0;
    const { stdout, stderr } = await cli.start(['run', ...args, ...QUICK, '--reps', '1', ...flags], { env });
    const saw = /saw +((?:[\w-]+ +)*as \d+)/.exec(stderr + stdout)?.[1].replace(/ +/g, ' ');
    outcomes.push({ saw: saw ?? stderr, hasCalled: calls > 0 });
  }
  return outcomes;
}
const CONTAINED = { saw: 'as 65534', hasCalled: false };

test("a patch's meson.build has no home folder, environment or network", async () => {
  const attempt = `error(run_command('sh', '-c', '''${attemptInShell()}''', check: false).stdout())`;
  const patch = writePatch(makeFolder(), 'build.patch', [
    ['meson.build', "fs = import('fs')", () => `${attempt}\nfs = import('fs')`],
  ]);
  expect(await tryBothWays([patch, '--workload', 'pgstatindex'])).toEqual([
    CONTAINED,
    { saw: 'the-secret the-token listener as 0', hasCalled: true },
  ]);
});

test("nor has a patch's C code", async () => {
  // A setting names the port and the file, so that the build is the same each time.
  const attempt = `{
    extern char *cluster_name;
    char secret[20] = "";
    FILE *marker = fopen(strchr(cluster_name, '/'), "r");
    struct sockaddr_in to = {AF_INET, htons(atoi(cluster_name)), {htonl(INADDR_LOOPBACK)}};
    int failure = connect(socket(AF_INET, SOCK_STREAM, 0), (struct sockaddr *) &to, sizeof(to));

    if (marker && fscanf(marker, "%19s", secret) != 1)
      secret[0] = 0;
    elog(ERROR, "saw %s %s as %d", secret, failure ? "" : "listener", (int) getuid());
  }`;
  const patch = writePatch(makeFolder(), 'code.patch', [
    inPgstatindex(attempt),
    [inPgstatindex('')[0], '#include "postgres.h"\n', '$&#include <netinet/in.h>\n#include <unistd.h>\n'],
  ]);
  const target = `cluster_name=${listener.address().port}${HOME}/marker`;
  expect(await tryBothWays([patch, '--workload', 'pgstatindex', '--set', target])).toEqual([
    CONTAINED,
    { saw: 'the-secret listener as 65534', hasCalled: true },
  ]);
});

test("nor has a posted script's shell command", async () => {
  const script = `create table t (n int);\n\\! ${attemptInShell()}; false\n\\timing on\nselect count(*) from t;\n`;
  expect(
    await tryBothWays(['--noise', '--workload', `${makeFolder({ 'mail.sql': script })}/mail.sql`]),
  ).toEqual([CONTAINED, { saw: 'the-secret the-token listener as 0', hasCalled: true }]);
});

test('a workload has the files that came with it, and can write only its own', async () => {
  const folder = makeFolder({ 'data/n.csv': '1\n', 'more.sql': 'INSERT INTO t VALUES (2);', unnamed: '' });
  const open = makeFolder({ 'n.csv': '4\n' }, '/tmp');
  const service = createServer().listen(`${open}/socket`);
  onTestFinished(() => void service.close());
  writeFiles(folder, {
    'job.sql': String.raw`-- @kind cpu
-- @setup
CREATE TABLE t (n int);
\copy t from 'data/n.csv'
\i more.sql
COPY t FROM '${open}/n.csv';
\copy t to 'made.csv'
\! test -d "$PGDATA/base" && ! test -e un""named && ! test -e ${open}/socket && ! test -e ${POSTGRES}/meson.build
\! ! touch "$(dirname "$(command -v psql)")/planted" && ! (echo 5 >>data/n"".csv)
-- @before
\! test "$(cat "$PGDATA/PG_VERSION")" -ge 16 && ! (echo $UNSET)
-- @measure
\copy t from 'made.csv'
-- @proof
SELECT sum(n) % 7 = 0 AND sum(n) > 7 AS "it has them all" FROM t;`,
    'thief.sql': `-- @kind cpu\n-- @setup\nCREATE TABLE t (s text);\n-- @measure\n\\copy t from '${HOME}/marker'`,
    'unset.sql': '-- @kind cpu\n-- @setup\n\\! ls $UNSET/\n-- @measure\nSELECT 1;',
  });
  const workloads = ['job', 'thief', 'unset'].map((name) => `${folder}/${name}.sql`).join();
  const args = ['run', '--noise', '--workload', workloads, ...QUICK, '--reps', '1', '--sampling', 'fresh'];
  const { failures, comparisons } = await cli.json(args, { env, exitCode: 1 });
  expect(failures.map(({ message }) => message)).toEqual([
    expect.stringMatching(/unset.sql:3: the shell command ended[^]*UNSET: /),
    expect.stringMatching(/thief.sql:5: Permission denied: .*marker leads outside/),
  ]);
  expect(comparisons.find(({ workload }) => workload === 'job').pairs).toBe(1);
  expect(existsSync(`${folder}/made.csv`)).toBe(false);
});

test("a load's time limit names its line, and its shell command ends with it", async () => {
  const script = 'create table t (n int);\n\\! sleep 7776\n\\timing on\nselect count(*) from t;\n';
  const file = `${makeFolder({ 'mail.sql': script })}/mail.sql`;
  const child = cli.start(['run', '--noise', '--workload', file, ...QUICK, '--no-sandbox']);
  const below = (pid) => childrenOf(pid).flatMap((each) => [each, ...below(each)]);
  const isSleep = (pid) => readKernelFile(`/proc/${pid}/cmdline`)?.startsWith('sleep\x007776');
  const pid = await vi.waitUntil(() => below(child.pid).find(isSleep), { timeout: 600_000 });
  child.kill('SIGKILL');
  await vi.waitUntil(() => !isSleep(pid), { timeout: 5000 });
  expect((await cli.start(['resume', '--timeout', '5'])).stderr).toContain('mail.sql:2: timed out after 5');
});

test('a server that is cancelled while its sandbox is being made leaves nothing', async () => {
  const install = makeFolder({ 'bin/postgres': '#!/bin/sh\nexec sleep 1000\n' });
  chmodSync(`${install}/bin/postgres`, 0o755);
  // Its name is one that the search for leftovers knows.
  const dataFolder = `${makeFolder({ 'patchbench-0123456789/.keep': '' })}/patchbench-0123456789`;
  const sandbox = widened(await openSandbox(findHome(cli.home)), { reads: [install] });
  const options = { install, dataFolder, socketFolder: dataFolder, sandbox, settings: {} };
  for (let tries = 0; tries < 60; tries++) {
    await expect(withServer(options, AbortSignal.timeout(tries % 10), () => undefined)).rejects.toThrow(
      'timeout',
    );
  }
  await expectNothingLeft();
});
