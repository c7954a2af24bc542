import { expect, test } from 'vitest';
import { openRepository } from '../../src/git/repository';
import { resolveSides } from '../../src/plan/sides';
import { commandWithRunOptions } from '../../src/terminal/run-options';
import { temporaryFolders } from '../support/folders';
import { initRepository } from '../support/git';

const makeFolder = temporaryFolders();
const repo = initRepository(makeFolder(), { a: 'a\n', b: 'b\n' });
const diffOf = (file, to, from = file) => `--- a/${file}\n+++ b/${file}\n@@ -1 +1 @@\n-${from}\n+${to}\n`;
const mailOf = (version) =>
  `From ${'0'.repeat(40)} Mon Sep 17 00:00:00 2001\nFrom: A <a@example.invalid>\nSubject: [PATCH v${version}] Change a\n\n${diffOf('a', version)}\n`;
const folder = makeFolder({
  'v1-0001-a.patch': diffOf('a', 'one', 'long gone'),
  'v2-0001-a.patch': diffOf('a', 'two'),
  'v10-0001-a.patch': diffOf('a', 'ten'),
  'v10-0002-b.patch': diffOf('b', 'ten'),
});

async function resolve(patches, ...flags) {
  const { command, readRequest } = commandWithRunOptions('run');
  command.parse(['--repo', repo, ...flags], { from: 'user' });
  await using repository = await openRepository(repo);
  return await resolveSides(repository, (await readRequest(patches, {})).request);
}

test('a folder with several versions says so, and offers to compare them', async () => {
  const { sides, notes } = await resolve([folder]);
  expect(sides).toHaveLength(2);
  expect(notes.join('\n')).toMatch(/older version.*\n.* holds v1, v2 and v10\. .* use --versions\./);
});

test('--versions makes a side of each, but for an old one that no longer applies', async () => {
  const { sides, notes } = await resolve([folder], '--versions');
  expect(sides.slice(1).map(({ name, origin, changes }) => [name, origin.files, changes.length])).toEqual([
    ['v2', ['v2-0001-a.patch'], 1],
    ['v10', ['v10-0001-a.patch', 'v10-0002-b.patch'], 2],
  ]);
  expect(notes[0]).toMatch(/^Left out v1: /);
  await expect(
    resolve([`${folder}/v1-0001-a.patch`, `${folder}/v2-0001-a.patch`], '--versions'),
  ).rejects.toThrow('v1-0001-a.patch');
});

test("--versions takes a thread's mailbox", async () => {
  const thread = `${makeFolder({ 'thread.mbox': mailOf(1) + mailOf(2) })}/thread.mbox`;
  const { sides } = await resolve([thread], '--versions');
  expect(sides.slice(1).map(({ name, diff }) => name + /^\+\d/m.exec(diff))).toEqual(['v1+1', 'v2+2']);
});

test('a list for --patch-set makes a side of each value, all of one tree', async () => {
  const flags = ['cost=0.01,1', 'search_path=a,b', 'mine.list="c,d"'].flatMap((each) => [
    '--patch-set',
    each,
  ]);
  const [, ...sides] = (await resolve([`${folder}/v2-0001-a.patch`], ...flags)).sides;
  expect(sides).toMatchObject(
    ['0.01', '1'].map((cost) => ({
      name: `cost=${cost}`,
      tree: sides[0].tree,
      settings: { cost, search_path: 'a,b', 'mine.list': 'c,d' },
    })),
  );
});

test.each([
  [[`${folder}/v2-0001-a.patch`], ['--versions'], 'only one version'],
  [[], ['--versions'], 'Name the folder'],
  [[folder], ['--versions', '--each-commit'], 'only one of these'],
  [[folder], ['--versions', '--patch-set', 'a=1,2'], 'only one of these'],
])('refusal %# says why', async (patches, flags, message) => {
  await expect(resolve(patches, ...flags)).rejects.toThrow(message);
});
