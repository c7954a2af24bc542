import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { makeScratch, sweepScratch } from '../../src/machine/scratch';
import { findHome } from '../../src/system/paths';
import { temporaryFolders } from '../support/folders';

const makeFolder = temporaryFolders();

test('a sweep removes our abandoned folders, and not one that only looks like them', async () => {
  const [home, parent] = [findHome(makeFolder()), makeFolder({ 'patchbench-0123456789/file': '' })];
  await makeScratch(home, parent);
  await sweepScratch(home);
  expect(readdirSync(parent)).toEqual(['patchbench-0123456789']);
});
