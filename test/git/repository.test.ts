import { existsSync, mkdirSync, readdirSync } from 'node:fs';
import { afterEach, expect, test, vi } from 'vitest';
import { openRepository } from '../../src/git/repository';
import { planSchema } from '../../src/model/plan';
import { resolveSides } from '../../src/plan/sides';
import { temporaryFolders, writeFiles } from '../support/folders';
import { commit, git, initRepository } from '../support/git';

const makeFolder = temporaryFolders();
afterEach(() => vi.unstubAllEnvs());

test('a temporary store is removed only if nobody holds it, also while many are being made', async () => {
  const [folder, temporary] = [initRepository(makeFolder(), { a: '' }), makeFolder()];
  vi.stubEnv('TMPDIR', temporary);
  const abandoned = `${temporary}/patchbench-store-${process.getuid()}-killed`;
  mkdirSync(abandoned);
  const repos = await Promise.all(Array.from({ length: 8 }, () => openRepository(folder)));
  repos.push(await openRepository(folder));
  expect(repos.filter(({ storeFolder }) => !existsSync(`${storeFolder}/HEAD`))).toEqual([]);
  for (const repo of repos) await repo[Symbol.asyncDispose]();
  expect(readdirSync(temporary)).toEqual([]);
});

test.each([
  ['sha1', 'sha256'],
  ['sha256', 'sha1'],
])("a %s checkout is read when git's default is %s", async (format, usual) => {
  const folder = makeFolder();
  git(folder, 'init', '--quiet', '--initial-branch=master', `--object-format=${format}`);
  commit(folder, 'Base', { 'src/a.c': 'int a;\n' });
  git(folder, 'switch', '--quiet', '--create', 'work');
  const tree = commit(folder, 'More', { 'src/a.c': 'int a = 1;\n', 'src/b.c': 'int b;\n' });
  const patch = `${makeFolder()}/p`;
  writeFiles('/', { [patch]: `${git(folder, 'format-patch', '--stdout', '--base=master', '-1')}\n` });
  vi.stubEnv('GIT_DEFAULT_HASH', usual);
  await using repo = await openRepository(folder);
  for (const request of [{}, { patches: [patch] }]) {
    const { sides } = await resolveSides(repo, { repo: folder, conditions: {}, ...request });
    expect(planSchema.shape.sides.parse(sides)[1]).toMatchObject({
      tree,
      changes: [{ path: 'src/a.c' }, { path: 'src/b.c', oldBlob: undefined }],
    });
  }
});
