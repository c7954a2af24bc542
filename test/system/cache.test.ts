import { existsSync, readdirSync, utimesSync } from 'node:fs';
import { expect, test } from 'vitest';
import * as z from 'zod';
import { findEntry, makeEntry, trimCache } from '../../src/system/cache';
import { findHome } from '../../src/system/paths';
import { temporaryFolders, writeFiles } from '../support/folders';

const makeFolder = temporaryFolders();

test('a half-made entry is not found, and is removed', async () => {
  const home = findHome(
    makeFolder({
      'cache/builds/torn/bin/postgres': '',
      'cache/builds/killed.partial/entry.json': '{"bytes":1,"value":1}',
    }),
  );
  expect(await findEntry(home, 'builds', 'torn', z.number())).toBeUndefined();
  expect(await findEntry(home, 'builds', 'killed', z.number())).toBeUndefined();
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
      key,
      async (target) => writeFiles(target, { file: Buffer.alloc(1e5, 1) }) ?? 1,
    );
    utimesSync(folder, age, age);
  }
  await findEntry(home, 'data', 'used-again', z.number());
  await trimCache(home, 3.5e5, [`${home.cache}/data/in-use`]);
  expect(readdirSync(`${home.cache}/data`).sort()).toEqual(['in-use', 'new', 'used-again']);
  expect(existsSync(`${home.runs}/mine/run.json`)).toBe(true);
});
