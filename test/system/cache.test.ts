import { existsSync, readdirSync, utimesSync } from 'node:fs';
import { expect, test } from 'vitest';
import * as z from 'zod';
import { removeUncapped } from '../../src/machine/clean';
import { findEntry, makeEntry, trimCache } from '../../src/system/cache';
import { hashOf, survey } from '../../src/system/files';
import { findHome } from '../../src/system/paths';
import { temporaryFolders, writeFiles } from '../support/folders';

const makeFolder = temporaryFolders();

test('a half-made entry is not found, and is removed', async () => {
  const home = findHome(
    makeFolder({
      [`cache/builds/${hashOf('torn')}/bin/postgres`]: '',
      [`cache/builds/${hashOf('killed')}.partial/entry.json`]: '{"bytes":1,"value":1}',
    }),
  );
  expect(await findEntry(home, 'builds', hashOf('torn'), z.number())).toBeUndefined();
  expect(await findEntry(home, 'builds', hashOf('killed'), z.number())).toBeUndefined();
  await trimCache(home, Infinity);
  expect(readdirSync(`${home.cache}/builds`)).toEqual([]);
});

test.each([
  ['truncated', { 'data/table': 'ro' }, false],
  ['overwritten', { 'data/table': 'ROWS' }, false],
  ['deleted', { 'data/table': null }, false],
  ['added', { 'data/other': '' }, false],
  ['written again as it was', { 'data/table': 'rows' }, true],
])('an entry with a file that was %s is trusted only if it is whole', async (_, change, isTrusted) => {
  const home = findHome(makeFolder());
  const { folder } = await makeEntry(
    home,
    'data',
    'key',
    async (target) => writeFiles(target, { 'data/table': 'rows' }) ?? 1,
  );
  writeFiles(folder, change);
  expect((await findEntry(home, 'data', 'key', z.number())) !== undefined).toBe(isTrusted);
});

test('the cap evicts the least recently used, but not what is in use, and never a run', async () => {
  const home = findHome(makeFolder({ 'runs/mine/run.json': '' }));
  for (const [age, key] of ['used-again', 'in-use', 'old', 'new'].entries()) {
    const { folder } = await makeEntry(
      home,
      'data',
      hashOf(key),
      async (target) => writeFiles(target, { file: Buffer.alloc(1e5, 1) }) ?? 1,
    );
    utimesSync(folder, age, age);
  }
  await findEntry(home, 'data', hashOf('used-again'), z.number());
  await trimCache(home, 3.5e5, [`${home.cache}/data/${hashOf('in-use')}`]);
  expect(readdirSync(`${home.cache}/data`).sort()).toEqual(
    ['in-use', 'new', 'used-again'].map((key) => hashOf(key)).sort(),
  );
  expect(existsSync(`${home.runs}/mine/run.json`)).toBe(true);
});

test("emptying the caches leaves what is the user's in the same folders", async () => {
  const theirs = [
    'builds/notes.txt',
    'ccache/ccache.conf',
    'data/thesis/entry.json',
    'data/x.partial',
    'tools/mine',
    'workshop/plans',
  ];
  const ours = [
    `data/${hashOf(1)}/x`,
    `tools/probe-${'a'.repeat(16)}`,
    'ccache/f/0/x',
    'call-counting/state.json',
  ];
  const home = findHome(
    makeFolder(Object.fromEntries([...theirs, ...ours].map((name) => [`cache/${name}`, '{"bytes":9}']))),
  );
  await trimCache(home, 0);
  await removeUncapped(home);
  expect([...survey(home.cache)].flatMap(([name, status]) => (status.isFile() ? name : []))).toEqual(theirs);
});
