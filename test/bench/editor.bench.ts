import { statSync } from 'node:fs';
import { execa } from 'execa';
import { onTestFinished, test, vi } from 'vitest';
import { storeRun } from '../../src/run/store';
import { findHome } from '../../src/system/paths';
import { patchbenchIn } from '../support/cli';
import { cloneWithPatch, openEditor, packageExtension } from '../support/editor';
import { temporaryFolders } from '../support/folders';
import { makeRun, pairsAround } from '../support/runs';
import { figure } from './figures';

const makeFolder = temporaryFolders();

test('the editor', async () => {
  const vsix = await packageExtension(makeFolder());
  figure('size of the .vsix', statSync(vsix).size / 1e6, 'MB', { most: 3 });
  const [cli, home] = [patchbenchIn(makeFolder()), makeFolder()];
  const editor = await openEditor({
    vsix,
    home,
    open: cloneWithPatch(makeFolder()),
    env: cli.env,
    options: ['--disable-workspace-trust', '--log', 'debug'],
  });
  onTestFinished(editor.close);
  const { page, panel } = editor;
  // On two cores, the browser's own start-up would otherwise be in every figure.
  await page.waitForTimeout(10_000);

  await editor.command('Developer: Show Running Extensions');
  const activation = await page
    .locator('.runtime-extensions-editor .extension', { hasText: 'Patchbench' })
    .locator('.activation-time')
    .innerText();
  figure('activation, by VS Code', Number(/(\d+)ms/.exec(activation)[1]), 'ms', { most: 100 });

  await editor.openFile('src/backend/access/heap/heapam.c', 1221);
  await editor.lens('Benchmark').waitFor();
  const logged = await vi.waitUntil(
    async () =>
      (await execa('grep', ['-rho', 'heapam.c took [0-9]*', `${home}/logs/`], { reject: false })).stdout,
    { timeout: 20_000 },
  );
  figure('first lenses of heapam.c', Number(/took (\d+)/.exec(logged)[1]), 'ms', { most: 300 });

  const sample = (elapsedMs) => ({
    elapsedMs,
    reads: 2745,
    readBytes: 22e6,
    ioTimeMs: 90,
    backendCpuMs: 9,
    backendReadMs: 90,
    userCpuMs: 5,
    systemCpuMs: 5,
    readsBy: { 'client backend/bulkread': 2745 },
    resultDigest: 'a'.repeat(20),
  });
  const run = makeRun({ pairs: () => pairsAround(sample(200), sample(100), 2500) });
  for (const id of ['first', 'second']) await storeRun(findHome(cli.home), { ...run, id });
  await editor.command('View: Close All Editors');
  for (const [id, when] of [
    ['first', 'in a new panel'],
    ['second', 'in the open panel'],
  ]) {
    await editor.command('Patchbench: Open a Run');
    await editor.rows.first().waitFor();
    await page.keyboard.type(id);
    await page.waitForTimeout(2000);
    const start = Date.now();
    await page.keyboard.press('Enter');
    const drawn = panel.locator('main', { hasText: `Run ${id}` }).locator('canvas[width]');
    await vi.waitUntil(() => drawn.count().catch(() => 0), { timeout: 20_000, interval: 30 });
    figure(`opening a run of 5,000 samples ${when}`, Date.now() - start, 'ms', { most: 1000 });
  }
});
