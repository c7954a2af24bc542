/** With CC=clang, GCC compiles the code that counts. */
import { mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { execa } from 'execa';
import { afterEach, expect, test, vi } from 'vitest';
import which from 'which';
import { configurationFor, forCounting } from '../../src/meson/configuration';
import { requireCoverage, takeCounts } from '../../src/meson/coverage';
import { findToolchain, prepareCompiler } from '../../src/meson/toolchain';
import { temporaryFolders, writeFiles } from '../support/folders';

const makeFolder = temporaryFolders();
afterEach(() => void vi.unstubAllEnvs());

function toolchainOf(cc) {
  vi.stubEnv('CC', cc);
  return findToolchain({ plan: { conditions: {} }, facts: [] });
}

const COUNTED = `#include <signal.h>
#include <stdlib.h>
int twice(int), atStart(void);
int main(void) {
  int total = atStart();
  raise(50);
  system("rm -r $GCOV_PREFIX");
  for (int i = 0; i < TURNS; i++)
    if (i % 2)
      total += twice(i);
  raise(50);
  _Exit(total != 50);
}`;

test("one file counts its lines among clang's objects, and only from the signal on", async () => {
  const toolchain = await toolchainOf('clang');
  const folder = makeFolder({
    'source/counted.c': COUNTED,
    'source/other.c': 'int twice(int n) { return 2 * n; } int atStart(void) { return 0; }',
    'instrument.txt': '../source/counted.c\n',
  });
  const [cwd, prefix] = [`${folder}/build`, `${folder}/outbox/counts`];
  for (const each of [cwd, `${folder}/bin`]) mkdirSync(each);
  const env = await prepareCompiler(toolchain, folder, `${folder}/ccache`);
  const cc = (flags) =>
    execa('patchbench-cc', flags.split(' '), {
      cwd,
      env: { ...env, PATCHBENCH_COVER: `${folder}/instrument.txt` },
    });
  const onlyOfClang = '-Werror=unguarded-availability-new -fcolor-diagnostics -mllvm -inline-threshold=9';
  for (const name of ['counted', 'other']) {
    await cc(`-O2 ${onlyOfClang} -DTURNS=10 -fwrapv -o ${name}.o -c ../source/${name}.c`);
  }
  await cc('-o program counted.o other.o');
  await execa(`${cwd}/program`, { env: { GCOV_PREFIX: prefix } });

  writeFiles(folder, { 'notes/0.gcno': readFileSync(`${cwd}/counted.gcno`) });
  const build = { folder, value: [{ stem: `${cwd}/counted`, notes: 0 }] };
  const { lines } = (await takeCounts(toolchain, build, prefix))['counted.c'];
  expect(lines).toMatchObject({ 5: 0, 9: 10, 10: 5 });
  expect(readFileSync(`${cwd}/other.o`, 'latin1')).toContain('clang version');
});

test("clang's timed builds are its own, and those that count are GCC's at any optimisation", async () => {
  const files = { project: '', options: '' };
  const [gcc, clang] = [await toolchainOf('cc'), await toolchainOf('clang')];
  const usual = configurationFor(files, gcc, []);
  const other = configurationFor(files, clang, ['-Dbuildtype=release', '-Doptimization=0', '-Dc_args=-Oz']);
  expect(configurationFor(files, clang, []).key).not.toBe(usual.key);
  expect(forCounting(other, '-O1')).toEqual(forCounting(usual, '-O1'));
  const defining = configurationFor(files, clang, ['-Dc_args=-fno-vectorize -DWAL_DEBUG']);
  expect(forCounting(defining, '-O1').options).toContain('-Dc_args=-DWAL_DEBUG -O1');
  expect(defining.usual.key).not.toBe(usual.usual.key);
});

test('with no GCC at all, counting is refused with the remedy', async () => {
  const bin = makeFolder();
  for (const name of ['clang', 'cc']) symlinkSync(which.sync('clang'), path.join(bin, name));
  vi.stubEnv('PATH', bin);
  await expect(requireCoverage(await toolchainOf(''))).rejects.toThrow(/^gcc is missing.*Install /);
});
