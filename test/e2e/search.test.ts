import { readFileSync } from 'node:fs';
import { afterEach, beforeAll, expect, onTestFinished, test } from 'vitest';
import { expectNothingLeft, patchbenchIn, writePatch } from '../support/cli';
import { cloneWithPatch, openEditor } from '../support/editor';
import { temporaryFolders } from '../support/folders';
import { POSTGRES } from '../support/places';
import { atStartOf, spin } from '../support/planted';
import { prepareToExplore } from '../support/survey';

const makeFolder = temporaryFolders();
afterEach(expectNothingLeft);
beforeAll(prepareToExplore, 1_800_000);

test('the command alone leads to a loss and its script, through a reload; the lens then has the result, and the options have suggestions', async () => {
  const patch = writePatch(makeFolder(), 'slow.patch', [
    atStartOf('utils/adt/oracle_compat.c', 'translate', spin(2000)),
  ]);
  const cli = patchbenchIn(makeFolder());
  const editor = await openEditor({
    home: makeFolder(),
    open: cloneWithPatch(makeFolder(), patch),
    env: cli.env,
    settings: { 'patchbench.reps': 4, 'patchbench.layouts': false, 'patchbench.sizes': ['small'] },
  });
  onTestFinished(async ({ task }) => {
    if (task.result?.state === 'fail') await editor.screenshot(`failed-${task.id}`);
    await editor.close();
  });
  const { page, panel, rows } = editor;

  await editor.command('Patchbench: Benchmark This Patch');
  await editor.expectText(panel.locator('#status'), /running, 0 samples\. \w/);
  await editor.reload();
  await editor.expectText(panel.locator('#status'), /running, 0 samples\. \w/);
  await editor.expectText(panel.locator('.leads li'), /x the work, in translate\(\)\s+SELECT/, 240_000);
  await editor.screenshot('exploring');
  await panel.getByRole('button', { name: 'Stop and confirm' }).click();
  await editor.expectText(panel.locator('#status'), /complete, 16 samples/, 240_000);
  await editor.expectText(
    panel.locator('.summary'),
    /Exercised: 1 of 1 changed line with code, in 1 of 1 hunk\s+Explored: .* 1 confirmed/,
  );
  expect(await panel.locator('.verdict').textContent()).toBe('slower');
  expect((await panel.locator('.script').boundingBox()).y).toBeLessThan(page.viewportSize().height - 100);
  await editor.screenshot('review');
  await panel.locator('button.row', { hasText: 'text_building' }).click();
  await panel.getByRole('button', { name: 'Open workload' }).click();
  await editor.expectText(page.locator('.monaco-editor[data-uri^="untitled"]'), /@title\s+Joining,\spadding/);
  await panel.locator('button.row', { hasText: 'found_loss_1' }).click();
  await editor.expectText(panel.locator('.script'), /^-- Elapsed: .* with the patch[^]*translate/);
  await panel.getByRole('button', { name: 'Open script' }).click();
  await editor.expectText(
    page.locator('.editor-group-container.active .view-lines'),
    /Elapsed:.*on\sthe\sbase/,
  );

  await editor.command('View: Focus First Editor Group');
  const file = 'src/backend/utils/adt/oracle_compat.c';
  const lines = readFileSync(`${POSTGRES}/${file}`, 'utf8').split('\n');
  await editor.openFile(
    file,
    lines.findIndex((line) => line.startsWith('translate(')),
  );
  await editor.lens(/^found_loss_1.*slower$/).waitFor();
  await page.keyboard.insertText(' ');
  await editor.lens(/slower\s\(stale\)/).waitFor();
  await editor.command('File: Revert File');

  await editor.clickLens('Benchmark the change to translate');
  await editor.expectText(panel.locator('#status'), /running, 0 samples/);
  await editor.openRun((await cli.json(['list'])).find(({ status }) => status === 'complete').id);
  await editor.command('View: Focus First Editor Group');
  await editor.openFile(
    file,
    lines.findIndex((line) => line.startsWith('translate(')),
  );
  await editor.lens('Benchmark the change to translate').click();
  await editor.expectText(panel.locator('#status'), /running, 0 samples/);
  await editor.command('Patchbench: Cancel the Run');
  await editor.expectText(editor.notifications, 'the run was cancelled');
  expect(await cli.json(['list'])).toHaveLength(2);

  await editor.command('Patchbench: Benchmark With Options');
  await rows.filter({ hasText: '1 file changed' }).click();
  await editor.expectText(rows.first(), /^text_building[^]*Runs 1 of 1 changed line, up to/);
  expect(await rows.first().getAttribute('aria-checked')).toBe('true');
  await editor.screenshot('suggestions');
  await page.keyboard.press('Enter');
  await page.locator('.quick-input-box input[placeholder="1 case of text_building"]').waitFor();
  await page.keyboard.press('Escape');
});
