import { statSync } from 'node:fs';
import { execa } from 'execa';
import { afterAll, beforeAll, test, vi } from 'vitest';
import { percentile } from '../../src/model/collections';
import { importRun } from '../../src/store/exchange';
import { findHome } from '../../src/system/paths';
import { patchbenchIn } from '../support/cli';
import { cloneWithPatch, openEditor } from '../support/editor';
import { QUICK } from '../support/flags';
import { temporaryFolders } from '../support/folders';
import { example, VSIX } from '../support/places';
import { withSampleCount } from '../support/runs';
import { figure } from './figures';

const makeFolder = temporaryFolders();
const [cli, home] = [patchbenchIn(makeFolder()), makeFolder()];
const TRIES = 5;
let editor, page;

beforeAll(async () => {
  const options = ['--disable-workspace-trust', '--log', 'debug'];
  editor = await openEditor({ home, open: cloneWithPatch(makeFolder()), env: cli.env, options });
  ({ page } = editor);
});
afterAll(() => editor?.close());

/** Prints every try, and holds their median to the target. */
async function medianOf(name, most, measure) {
  const times = [];
  for (let index = 0; index < TRIES; index++) times.push(Math.round(await measure(index)));
  figure(`${name}, the median of ${times.join(', ')}`, percentile(times, 0.5), 'ms', { most });
}

test('the package', () => figure('size of the .vsix', statSync(VSIX).size / 1e6, 'MB', { most: 3 }));

test('activation', () =>
  medianOf('activation, by VS Code', 100, async () => {
    await editor.reload();
    // On two cores, the browser's own start-up would otherwise be in the figures that follow.
    await page.waitForTimeout(8000);
    await editor.command('Developer: Show Running Extensions');
    const row = page.locator('.runtime-extensions-editor .extension', { hasText: 'Patchbench' });
    const time = await row.locator('.activation-time').innerText();
    await editor.command('View: Close All Editors');
    return Number(/(\d+)ms/.exec(time)[1]);
  }));

test('the first lens', async () => {
  await editor.openFile('src/backend/access/heap/heapam.c', 1221);
  await editor.lens('Benchmark').waitFor();
  const logged = await vi.waitUntil(
    async () =>
      (await execa('grep', ['-rho', 'heapam.c took [0-9]*', `${home}/logs/`], { reject: false })).stdout,
    { timeout: 20_000 },
  );
  figure('first lenses of heapam.c', Number(/took (\d+)/.exec(logged)[1]), 'ms', { most: 300 });
});

test('opening a run of 5,000 samples', async () => {
  const run = withSampleCount(await cli.json(['run', example('pgstatindex'), ...QUICK, '--reps', '1']), 5000);
  const ids = ['first', 'second'];
  for (const id of ids) await importRun(findHome(cli.home), { ...run, id });

  async function open(id) {
    await editor.command('Patchbench: Open a Run');
    await editor.rows.first().waitFor();
    await page.keyboard.type(id);
    await page.waitForTimeout(2000);
    const start = Date.now();
    await page.keyboard.press('Enter');
    // Looking for the result while it is drawn would take one of two cores, so the page tells when that was.
    await page.waitForTimeout(3000);
    await editor.expectText(editor.panel.locator('#status'), `Run ${id}, complete, 5000 samples`);
    const drawnAt = await editor.panel
      .locator('body')
      .evaluate(() => performance.timeOrigin + performance.getEntriesByName('drawn').at(-1).startTime);
    return drawnAt - start;
  }
  await medianOf('in a new panel', 1000, async (index) => {
    await editor.command('View: Close All Editors');
    return open(ids[index % 2]);
  });
  await medianOf('in the open panel', 1000, (index) => open(ids[(TRIES + index) % 2]));
});
