/** Each attempt is at a file and a listener of the test's own. Without the sandbox it succeeds. */
import { once } from 'node:events';
import { createServer } from 'node:net';
import { afterAll, afterEach, beforeAll, expect, test } from 'vitest';
import { expectNothingLeft, inPgstatindex, patchbenchIn, writePatch } from '../support/cli';
import { QUICK } from '../support/flags';
import { temporaryFolders } from '../support/folders';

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
    const saw = /saw ((?:[\w-]+ +)*as \d+)/.exec(stderr + stdout)?.[1].replace(/ +/g, ' ');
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
  const attempt = `{
    char secret[20] = "";
    FILE *marker = fopen("${HOME}/marker", "r");
    struct sockaddr_in to = {AF_INET, htons(${listener.address().port}), {htonl(INADDR_LOOPBACK)}};
    int failure = connect(socket(AF_INET, SOCK_STREAM, 0), (struct sockaddr *) &to, sizeof(to));

    if (marker && fscanf(marker, "%19s", secret) != 1)
      secret[0] = 0;
    elog(ERROR, "saw %s %s as %d", secret, failure ? "" : "listener", (int) getuid());
  }`;
  const patch = writePatch(makeFolder(), 'code.patch', [
    inPgstatindex(attempt),
    [inPgstatindex('')[0], '#include "postgres.h"\n', '$&#include <netinet/in.h>\n#include <unistd.h>\n'],
  ]);
  expect(await tryBothWays([patch, '--workload', 'pgstatindex'])).toEqual([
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
