/** What keeps a sandbox's leavings from the steps outside it. The sandbox itself is in the integration tests. */
import { chmodSync, existsSync, readFileSync, symlinkSync } from 'node:fs';
import { execaSync } from 'execa';
import { afterEach, expect, test, vi } from 'vitest';
import * as z from 'zod';
import { readableFiles } from '../../src/machine/workload-files';
import { installArtifacts } from '../../src/meson/install';
import { bringToPlace, ensureBuilt } from '../../src/meson/lineages';
import { lineOf } from '../../src/postgres/load-place';
import { builderFor } from '../../src/run/builder';
import { readWithin, writeWithin } from '../../src/system/guarded-files';
import { findHome } from '../../src/system/paths';
import { temporaryFolders, writeFiles } from '../support/folders';

const makeFolder = temporaryFolders();
afterEach(() => vi.unstubAllEnvs());

test('no link is followed out of a folder that a sandbox can write', () => {
  const [root, outside] = [makeFolder(), makeFolder({ file: 'ours' })];
  symlinkSync(`${outside}/file`, `${root}/file`);
  symlinkSync(outside, `${root}/folder`);
  execaSync('mkfifo', [`${root}/pipe`]);
  for (const name of ['file', 'folder/file']) {
    expect(() => readWithin([root], `${root}/${name}`)).toThrow('leads outside');
  }
  expect(() => readWithin([root], `${root}/pipe`)).toThrow('not a plain file');
  for (const name of ['folder/file', 'folder/new/file', '../file']) {
    expect(() => writeWithin(root, `${root}/${name}`, 'theirs')).toThrow('leads outside');
  }
  writeWithin(root, `${root}/file`, 'theirs');
  expect([root, outside].map((folder) => readFileSync(`${folder}/file`, 'utf8'))).toEqual(['theirs', 'ours']);
  expect(existsSync(`${outside}/new`)).toBe(false);
});

test('a build installs nothing from outside its folders, by its list or by a link', () => {
  const [place, outside] = [makeFolder({ 'build/share/a': '' }), makeFolder({ key: '' })];
  symlinkSync(`${outside}/key`, `${place}/build/share/b`);
  for (const source of [`${outside}/key`, `${place}/build/share`]) {
    const built = { buildFolder: `${place}/build`, artifacts: [{ source, destination: 'share/x' }] };
    expect(() => installArtifacts(built, makeFolder())).toThrow(`installs ${outside}/key`);
  }
});

test("what a stranger's build leaves is not there for the user's own", async () => {
  vi.stubEnv('CCACHE_DIR', '');
  const home = findHome(makeFolder({ 'cache/workshop/build/a.o': 'base', 'cache/ccache/0/a': 'base' }));
  const place = `${home.cache}/workshop`;
  async function contentsFor(lineage) {
    const ccache = await bringToPlace(home, place, lineage);
    return [`${place}/build/a.o`, `${ccache}/0/a`].map((file) => readFileSync(file, 'utf8'));
  }
  const [own, foreign] = [{ base: 'one' }, { base: 'one', isForeign: true }];
  await contentsFor(own);
  expect(await contentsFor(foreign)).toEqual(['base', 'base']);
  writeFiles(place, { 'build/a.o': 'planted', 'ccache/0/a': 'planted' });
  expect(await contentsFor(own)).toEqual(['base', 'base']);
  expect(await contentsFor(foreign)).toEqual(['planted', 'planted']);
  await contentsFor({ base: 'two' });
  expect(await contentsFor({ base: 'two', isForeign: true })).toEqual(['base', 'base']);

  const made = async (lineage, value) =>
    (await ensureBuilt(lineage, [home, 'builds', 'key', z.number()], async () => value)).value;
  expect([await made(foreign, 1), await made(foreign, 2), await made(own, 3)]).toEqual([1, 1, 3]);
});

test('a workload may read what it names, if that came with it, is public or is shared', async () => {
  const home = makeFolder({
    key: '',
    'job.sql': '',
    'mail/job.sql': '',
    'mail/a b.csv': '',
    'mail/.env': '',
  });
  const [open, shared] = [
    makeFolder({ public: '', private: '', output: '' }),
    makeFolder({ file: '' }, home),
  ];
  chmodSync(`${open}/private`, 0o600);
  symlinkSync('../key', `${home}/mail/link`);
  vi.stubEnv('HOME', home);
  vi.stubEnv('PATCHBENCH_SANDBOX_READ', shared);
  const text = `\\copy t from 'a b.csv'
    \\! cat .env link key ../key ${home}/key ${open}/public ${open}/private ${shared}/file
    COPY t TO '${open}/output'; COPY t FROM '${open}/output';`;
  const anywhere = [`${open}/public`, `${shared}/file`];
  const readableFrom = (path) => readableFiles({ path, text }, [], []);
  expect(await readableFrom(`${home}/mail/job.sql`)).toEqual([`${home}/mail/a b.csv`, ...anywhere]);
  // Nothing is beside a script in the home folder, or one that only claims to be somewhere.
  expect(await readableFrom(`${home}/job.sql`)).toEqual(anywhere);
  expect(await readableFrom(`${home}/mail/absent.sql`)).toEqual(anywhere);
});

const POSTED = { name: 'mail', text: 'create table t (n int);\n\\timing on\nselect 1;' };

test.each([
  ['the working tree', 'preferred', { sources: {} }, true],
  ['a patch, by choice', 'off', { sources: { patches: ['a'] } }, true],
  ['a patch', 'preferred', { sources: { patches: ['a'] } }, false],
  ['a revision', 'preferred', { sources: { rev: 'cf/1' } }, false],
  ['a recipe', 'preferred', {}, false],
  ['a posted script', 'preferred', { sources: {}, workloads: [POSTED] }, false],
  ['a stored run that claims to be of the working tree', 'required', { sources: {} }, false],
])('where bubblewrap does not work: %s', async (_, sandbox, plan, runs) => {
  const bin = makeFolder({ bwrap: '#!/bin/sh\necho "bwrap: No permissions"; exit 1' });
  chmodSync(`${bin}/bwrap`, 0o755);
  vi.stubEnv('PATH', `${bin}:${process.env.PATH}`);
  const run = { plan: { repo: bin, conditions: {}, workloads: [], ...plan }, facts: [] };
  const builder = builderFor(run, { home: findHome(makeFolder()), sandbox, emit: () => undefined });
  if (runs) expect((await builder).toolchain.sandbox).toBeUndefined();
  else await expect(builder).rejects.toThrow(/No permissions[^]*use --no-sandbox/);
});

test.each([
  ['SELECT pg_sleep(1000);', 2],
  ['INSERT INTO t\n  SELECT generate_series(1, 500);', 3],
  ['VACUUM t;', undefined],
  ['CREATE INDEX ON t (n)', undefined],
])('the line of a load that is at %j is %j', (statement, line) => {
  const script = `CREATE TABLE t (n int);\nSELECT pg_sleep(1000);\nINSERT INTO t\n  SELECT generate_series(1, :rows);\nVACUUM t;\nVACUUM t;`;
  expect(lineOf(statement, script)).toBe(line);
});
