import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { mirrorOf } from '../../src/disk/mirror';
import { segmentsAfter, spareWalOf } from '../../src/measure/spare-wal';
import { temporaryFolders } from '../support/folders';

const makeFolder = temporaryFolders();
const segment = (end) => `pg_wal/0000000100000000000000${end}`;

test("segments' names carry over at 4 GB", () => {
  expect(segmentsAfter('0000000200000009000000FE', 2 ** 24, 2)).toEqual([
    '0000000200000009000000FF',
    '000000020000000A00000000',
  ]);
});

test('a copy gets the segments that a server has needed, keeps those that it has, and only from the next round', async () => {
  const on = { dataset: { folder: makeFolder({ [segment('09')]: 'base' }) }, settings: {} };
  const copy = mirrorOf(on.dataset.folder, makeFolder());
  const spareWal = spareWalOf({});
  async function restored(side = on) {
    await copy.restore(new AbortController().signal, await spareWal.filesFor(side));
    return readdirSync(`${copy.folder}/pg_wal`).map((name) =>
      readFileSync(`${copy.folder}/pg_wal/${name}`, 'utf8'),
    );
  }
  await restored();
  writeFileSync(`${copy.folder}/${segment('0A')}`, 'used');
  writeFileSync(`${copy.folder}/${segment('0B')}`, 'cut');
  await spareWal.note(on, copy.folder);
  expect((await spareWal.filesFor(on)).size).toBe(0);
  expect([spareWal.catchUp(), spareWal.catchUp()]).toEqual([true, false]);
  expect(await restored()).toEqual(['base', 'used', '\0\0\0\0']);
  expect(await restored({ ...on, settings: { wal_recycle: 'off' } })).toEqual(['base']);
});
