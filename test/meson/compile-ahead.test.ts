import { existsSync } from 'node:fs';
import { expect, test, vi } from 'vitest';
import { compileAhead } from '../../src/meson/compile-ahead';
import { configurationFor } from '../../src/meson/configuration';
import { findToolchain } from '../../src/meson/toolchain';
import { findHome } from '../../src/system/paths';
import { temporaryFolders, writeFiles } from '../support/folders';

const makeFolder = temporaryFolders();

test('compiling ahead stops when it is no longer wanted, keeps its failures to itself, and is begun once for a base', async () => {
  const [home, begun] = [findHome(makeFolder()), `${makeFolder()}/begun`];
  const toolchain = await findToolchain({ plan: { conditions: {} }, facts: [] });
  const endless = `project('endless')\nrun_command('sh', '-c', 'touch ${begun}; sleep 600', check: true)\n`;
  const checkOut = vi.fn(async (folder) =>
    writeFiles(folder, { 'meson.build': endless, 'meson_options.txt': "option('cassert', type: 'boolean')" }),
  );
  const configuration = configurationFor({ project: '', options: '' }, toolchain, []);
  const start = (base) =>
    compileAhead({ home, toolchain }, { base, configuration, checkOut }, new AbortController().signal);
  {
    await using _first = start('one');
    await vi.waitUntil(() => existsSync(begun), { timeout: 60_000 });
  }
  await start('one')[Symbol.asyncDispose]();
  expect(checkOut).toHaveBeenCalledTimes(1);

  checkOut.mockRejectedValue(new Error('no space'));
  await start('another')[Symbol.asyncDispose]();
  expect(checkOut).toHaveBeenCalledTimes(2);
});
