import { execFileSync } from 'node:child_process';
import { readFileSync, rmSync, statSync, symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { mirrorOf } from '../../src/disk/mirror';
import { temporaryFolders, writeFiles } from '../support/folders';

const makeFolder = temporaryFolders();
const { signal } = new AbortController();

test('restoring undoes every kind of change, and touches nothing else', async () => {
  const big = Buffer.alloc(9e6, 'abc');
  const template = makeFolder({
    same: 'same',
    edited: 'before',
    grown: 'x',
    'base/gone': 'y',
    linked: 'z',
    big,
  });
  const outside = makeFolder({ precious: 'precious' });
  const mirror = mirrorOf(template, `${makeFolder()}/data`);
  await mirror.restore(signal);
  const untouched = statSync(`${mirror.folder}/same`, { bigint: true }).ctimeNs;

  writeFiles(mirror.folder, {
    edited: 'after!',
    grown: 'xxxx',
    'base/gone': null,
    'new/deep/file': '',
    big: Buffer.from(big).fill('q', 5e6, 5e6 + 1),
  });
  rmSync(`${mirror.folder}/linked`);
  symlinkSync(`${outside}/precious`, `${mirror.folder}/linked`);
  await mirror.restore(signal);

  expect(execFileSync('diff', ['-r', '--no-dereference', template, mirror.folder]).toString()).toBe('');
  expect(statSync(`${mirror.folder}/same`, { bigint: true }).ctimeNs).toBe(untouched);
  expect(readFileSync(`${outside}/precious`, 'utf8')).toBe('precious');
});
