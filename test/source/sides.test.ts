import path from 'node:path';
import { expect, test } from 'vitest';
import { openRepository } from '../../src/source/git';
import { resolveSides } from '../../src/source/sides';
import { temporaryFolders, writeFiles } from '../support/folders';
import { commit, fingerprint, git, initRepository } from '../support/git';

const makeFolder = temporaryFolders();

async function resolve(repo, request = {}) {
  await using repository = await openRepository(repo);
  return (await resolveSides(repository, { repo, conditions: {}, ...request })).sides;
}
const subjects = (sides) => sides.map(({ subject }) => subject);
const changed = (sides) => sides.at(-1).changes.map((change) => change.path);

/** master has moved on since `topic`, of two commits, left it. */
function branched() {
  const repo = initRepository(makeFolder(), { a: 'a\n', b: 'b\n', '.gitignore': '*.o\n' });
  git(repo, 'branch', 'topic');
  commit(repo, 'Later', { later: 'x\n' });
  git(repo, 'switch', '--quiet', 'topic');
  commit(repo, 'One', { one: '1\n' });
  commit(repo, 'Two', { two: '2\n' });
  return repo;
}

test('the working tree is taken as it is, and left as it is', async () => {
  const repo = branched();
  writeFiles(repo, { a: 'stashed\n' });
  git(repo, 'stash');
  writeFiles(repo, { staged: 's\n' });
  git(repo, 'add', 'staged');
  git(repo, 'update-index', '--assume-unchanged', 'a');
  writeFiles(repo, { a: 'hidden edit\n', b: null, 'sub/new': 'n\n', 'ignored.o': '' });
  const before = fingerprint(repo);

  const sides = await resolve(path.join(repo, 'sub'), { eachCommit: true });
  expect(subjects(sides)).toEqual(['Base', 'One', 'Two', 'Uncommitted changes']);
  expect(changed(sides)).toEqual(['a', 'b', 'one', 'staged', 'sub/new', 'two']);
  expect(fingerprint(repo)).toBe(before);
});

test("the author's own pushed branch is not taken for the base", async () => {
  const clone = path.join(makeFolder(), 'clone');
  git('/', 'clone', '--quiet', '--branch=topic', branched(), clone);
  expect(changed(await resolve(clone))).toEqual(['one', 'two']);
});

test('a cfbot merge is measured against its first parent', async () => {
  const repo = branched();
  git(repo, 'switch', '--quiet', '--create', 'cf/1234', 'master');
  git(repo, 'merge', '--quiet', '--no-ff', '--message', '[CF 1234] v2 - A topic', 'topic');
  git(repo, 'branch', '--force', 'master', 'master~');
  const sides = await resolve(repo, { rev: 'cf/1234' });
  expect([sides[0].subject, changed(sides)]).toEqual(['Later', ['one', 'two']]);
});

test.each([
  ['a worktree', (origin, target) => git(origin, 'worktree', 'add', '--quiet', '--detach', target, 'master')],
  [
    'a shallow clone',
    (origin, target) => git(origin, 'clone', '--quiet', '--depth=1', `file://${origin}`, target),
  ],
])('%s works, under a path with spaces, accents and a colon', async (_, make) => {
  const target = path.join(makeFolder(), 'mes "dépôts": pg');
  make(branched(), target);
  writeFiles(target, { a: 'edited\n' });
  expect(changed(await resolve(target))).toEqual(['a']);
});

test('further sides can be revisions or settings', async () => {
  const extraSides = [
    { name: 'v1', patches: [], rev: 'topic~', settings: {} },
    { name: 'big', patches: [], settings: { work_mem: '1GB' } },
  ];
  const sides = await resolve(branched(), { extraSides });
  expect(subjects(sides)).toEqual(['Base', 'One', 'The base with work_mem=1GB']);
  expect(sides[2].tree).toBe(sides[0].tree);
});

test.each([
  [
    'src/include/catalog/catversion.h',
    '#define CATALOG_VERSION_NO\t1\n',
    '#define CATALOG_VERSION_NO\t2\n',
    /catalog version/,
  ],
  [
    'src/include/access/xlog_internal.h',
    '#define XLOG_PAGE_MAGIC 0xD1\n',
    '#define XLOG_PAGE_MAGIC 0xD2\n',
    /WAL format/,
  ],
  [
    'src/include/storage/bufpage.h',
    '#define PG_PAGE_LAYOUT_VERSION 4\n',
    '#define PG_PAGE_LAYOUT_VERSION 5\n',
    /page format/,
  ],
  ['src/include/catalog/pg_proc.dat', '[]\n', '[{}]\n', /system catalogs/],
  ['src/include/storage/bufpage.h', '/* a */\n', '/* b */\n', /^undefined$/],
])('a change to %s decides whether the side loads its own data', async (file, before, after, reason) => {
  const repo = initRepository(makeFolder(), { [file]: before });
  writeFiles(repo, { [file]: after });
  expect(String((await resolve(repo))[1].ownData)).toMatch(reason);
});

test.each([
  [{ rev: 'nonesuch' }, /no commit "nonesuch"/],
  [{ base: '--all' }, /no commit "--all"/],
  [{ extraSides: [{ name: 'base', patches: [], settings: {} }] }, /cannot be named "base"/],
])('refuses %j', async (request, message) => {
  await expect(resolve(initRepository(makeFolder(), { a: '' }), request)).rejects.toThrow(message);
});
