/** CommitFest entries, from a git remote and a web server of the test's own. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { afterEach, beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import { openCfbot } from '../../src/git/cfbot';
import { openRepository } from '../../src/git/repository';
import { restoreTree } from '../../src/git/trees';
import { entryNumber } from '../../src/model/commitfest';
import { InputError } from '../../src/model/errors';
import { repeatRequest } from '../../src/plan/follow-up';
import { planRun } from '../../src/plan/plan';
import { openEntries } from '../../src/sweep/open-entries';
import { pushEntry } from '../support/cfbot';
import { temporaryFolders, writeFiles } from '../support/folders';
import { commit, fingerprint, git, initRepository } from '../support/git';

const makeFolder = temporaryFolders();
const source = (value) => ({ 'src/backend/own.c': `int\nown(void)\n{\n\treturn ${value};\n}\n` });
const { signal } = new AbortController();
let mine, theirs;

/** cfbot's master is past the user's. */
beforeEach(() => {
  mine = initRepository(makeFolder(), source(1));
  theirs = makeFolder();
  git(theirs, 'clone', '--quiet', mine, '.');
  commit(theirs, 'Newer', { README: 'newer' });
  pushEntry(
    theirs,
    5001,
    [2, 3].map((value) => () => writeFiles(theirs, source(value))),
    { title: 'v2 - Return more' },
  );
  vi.stubEnv('PATCHBENCH_HOME', makeFolder());
  vi.stubEnv('PATCHBENCH_CFBOT_URL', theirs);
  vi.stubEnv('no_proxy', '127.0.0.1');
});
afterEach(() => vi.unstubAllEnvs());

const planOf = async (commitfest, more = {}) =>
  (await planRun({ repo: mine, commitfest, conditions: {}, ...more })).plan;

async function serve(answer) {
  const server = createServer(answer).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

test.each([
  '5001',
  ' #5001 ',
  'cf/5001',
  'https://commitfest.postgresql.org/patch/5001/',
  'commitfest.postgresql.org/patch/5001',
  'https://commitfest.postgresql.org/52/5001/?x=1#top',
])('"%s" is entry 5001', (text) => expect(entryNumber(text)).toBe(5001));

test.each(['', '0', '-1', '5001; rm', 'https://commitfest.postgresql.org/52/'])('"%s" is no entry', (text) =>
  expect(() => entryNumber(text)).toThrow(/is not a CommitFest entry/),
);

test("an entry is set against cfbot's base, which the user's repository neither has nor gets", async () => {
  const before = fingerprint(mine);
  const plan = await planOf('5001');
  expect(plan.sides).toMatchObject([
    { commit: git(theirs, 'rev-parse', 'master') },
    {
      name: 'patch',
      tree: git(theirs, 'rev-parse', 'cf/5001^{tree}'),
      subject: '[CF 5001] v2 - Return more',
    },
  ]);
  expect(plan).toMatchObject({ isBaseFetched: true, sources: undefined, notes: [] });
  await using repo = await openRepository(mine);
  await restoreTree(repo, plan, plan.sides[1]);
  const again = await planRun(
    repeatRequest({ ...plan, search: undefined, workloads: [{ name: 'w', text: 'SELECT 1;' }] }, mine),
  );
  expect(again.plan).toMatchObject({ isBaseFetched: true, sides: plan.sides.map(({ tree }) => ({ tree })) });
  expect(fingerprint(mine)).toBe(before);
});

test('it can be taken commit by commit, or put on a base of the user, to which it may not apply', async () => {
  expect((await planOf('5001', { eachCommit: true })).sides.map(({ subject }) => subject)).toEqual([
    'Newer',
    'Part 1',
    'Part 2',
  ]);
  const { sides, isBaseFetched } = await planOf('5001', { base: 'HEAD' });
  expect([sides[1].changes.map(({ path }) => path), isBaseFetched]).toEqual([
    ['src/backend/own.c'],
    undefined,
  ]);
  commit(mine, 'In the way', source(7));
  await expect(planOf('5001', { base: 'HEAD' })).rejects.toThrow(/cf-5001.patch does not apply to the base/);
});

test('a branch that was made anew is fetched anew, and one that is stale is said to be', async () => {
  await planOf('5001');
  const date = new Date(Date.now() - 40.5 * 86_400_000).toISOString();
  pushEntry(theirs, 5001, () => writeFiles(theirs, source(9)), { date });
  const { sides, notes } = await planOf('5001');
  expect(sides[1].diff).toContain('+\treturn 9;');
  expect(notes).toEqual([expect.stringMatching(/^cfbot last made this branch 40 days ago/)]);
});

test("a missing entry, and a branch that is not cfbot's, are the user's to mend", async () => {
  await expect(planOf('77')).rejects.toThrow(InputError);
  await expect(planOf('77')).rejects.toThrow(/cfbot has no branch for entry 77\. Check the number/);
  git(theirs, 'branch', 'cf/78', 'master');
  await expect(planOf('78')).rejects.toThrow(/cf\/78 does not end in a merge/);
});

test('a branch comes over HTTP too', async () => {
  const url = await serve((request, response) => {
    const [path, query = ''] = request.url.split('?');
    const env = {
      ...{ PATH: process.env.PATH, GIT_PROJECT_ROOT: theirs, GIT_HTTP_EXPORT_ALL: '1', PATH_INFO: path },
      ...{
        QUERY_STRING: query,
        REQUEST_METHOD: request.method,
        CONTENT_TYPE: request.headers['content-type'],
      },
      GIT_PROTOCOL: request.headers['git-protocol'],
    };
    const backend = spawn('git', ['http-backend'], { env });
    request.pipe(backend.stdin);
    response.socket.write('HTTP/1.1 200 OK\r\nConnection: close\r\n');
    backend.stdout.pipe(response.socket);
  });
  vi.stubEnv('PATCHBENCH_CFBOT_URL', url);
  expect((await planOf('5001')).sides[1].diff).toContain('+\treturn 3;');
});

test('a remote that fails or hangs is named, without its password, and what was fetched before stays', async () => {
  const { sides } = await planOf('5001');
  const failing = await serve((_, response) => response.writeHead(503).end());
  vi.stubEnv('PATCHBENCH_CFBOT_URL', failing.replace('//', '//me:secret@'));
  const error = await planOf('5001').catch((caught) => caught);
  expect(error.message).toMatch(
    /^cfbot's branches cannot be fetched from http:\/\/127.*503\. Try again later/,
  );
  expect(error.message).not.toContain('secret');
  vi.stubEnv('PATCHBENCH_CFBOT_URL', await serve(() => undefined));
  const cfbot = await openCfbot(signal, 0.3);
  await expect(cfbot.list([5001])).rejects.toThrow(/it did not answer within 0.3 s/);
  expect((await cfbot.read(5001)).base).toBe(sides[0].commit);
});

test('"all" is the open entries that the CommitFest app lists, or every branch of another remote', async () => {
  expect(await openEntries(signal)).toBeUndefined();
  const patches = (statuses) => ({
    patches: Object.entries(statuses).map(([id, status]) => ({ id: Number(id), status })),
  });
  const answers = {
    needs_ci: {
      commitfests: { open: { id: 2 }, in_progress: null, previous: { id: 1 }, draft: { id: 3, draft: true } },
    },
    '1/patches': patches({ 10: 'Moved to different CF', 11: 'Committed', 12: 'Ready for Committer' }),
    '2/patches': patches({ 10: 'Needs review', 13: 'Waiting on Author', 14: 'Withdrawn' }),
  };
  const app = await serve(({ url }, response) =>
    response.end(JSON.stringify(answers[url.replace('/api/v1/commitfests/', '')])),
  );
  vi.stubEnv('PATCHBENCH_COMMITFEST_URL', `${app}/`);
  expect(await openEntries(signal)).toEqual([10, 12, 13]);

  for (const [answer, cause] of [
    [(_, response) => response.writeHead(500).end(), 'it answered 500'],
    [(_, response) => response.end('<html>'), 'its answer is not of the form that is expected'],
    [() => undefined, 'it did not answer within 0.3 s'],
  ]) {
    vi.stubEnv('PATCHBENCH_COMMITFEST_URL', await serve(answer));
    await expect(openEntries(signal, 0.3)).rejects.toThrow(
      `needs_ci: ${cause}. Try again later, or name the entries.`,
    );
  }
});
