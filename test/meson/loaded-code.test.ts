import { execaSync } from 'execa';
import { expect, test } from 'vitest';
import { hashLoadedCode } from '../../src/meson/loaded-code';
import { temporaryFolders } from '../support/folders';

const makeFolder = temporaryFolders();

function hashOf(source) {
  const cwd = makeFolder({ 'a.c': source });
  execaSync('cc', ['-g', '-Wl,--build-id', 'a.c'], { cwd });
  return hashLoadedCode([`${cwd}/a.out`]);
}

test('other debug information is the same code, and another constant or string is not', async () => {
  const source = 'const char *word = "a"; int main(void) { return 1; }';
  const others = [`\n\n${source}`, source.replace('1', '2'), source.replace('"a"', '"b"')];
  const [first, ...rest] = await Promise.all([source, ...others].map(hashOf));
  expect(rest.map((hash) => hash === first)).toEqual([true, false, false]);
});
