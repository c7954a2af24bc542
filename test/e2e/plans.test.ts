import { afterEach, beforeAll, expect, onTestFinished, test } from 'vitest';
import { expectNothingLeft, patchbenchIn, writePatch } from '../support/cli';
import { cloneWithPatch, openEditor } from '../support/editor';
import { temporaryFolders } from '../support/folders';
import { NO_CORRELATION } from '../support/planted';
import { prepareToExplore } from '../support/survey';

const makeFolder = temporaryFolders();
afterEach(expectNothingLeft);
beforeAll(prepareToExplore, 1_800_000);

test('one command leads from a patch to the planner to its loss, its script and its changed plans', async () => {
  const editor = await openEditor({
    home: makeFolder(),
    open: cloneWithPatch(makeFolder(), writePatch(makeFolder(), 'planted.patch', [NO_CORRELATION])),
    env: patchbenchIn(makeFolder()).env,
    settings: {
      'patchbench.reps': 3,
      'patchbench.layouts': false,
      'patchbench.reach': false,
      'patchbench.timeLimitSeconds': 80,
    },
  });
  onTestFinished(async ({ task }) => {
    if (task.result?.state === 'fail') await editor.screenshot(`failed-${task.id}`);
    await editor.close();
  });
  const { panel } = editor;

  await editor.command('Patchbench: Compare Query Plans');
  await editor.expectText(panel.locator('#status'), /, complete,/, 280_000);
  await editor.expectText(
    panel.locator('main'),
    /Outcome: (slower|trade-off)[^]*Plans: \d+ of \d+ queries changed/,
  );
  await editor.expectText(panel.locator('.script').first(), /^-- Elapsed: .* with the patch[^]*CREATE TABLE/);
  expect(await panel.getByRole('region', { name: 'The plans of this case' }).locator('mark').count()).toBe(2);
  await editor.screenshot('plans-outcome');

  const choice = panel.locator('#changed-query');
  await choice.selectOption({ index: 2 });
  const [name] = /query \d+/.exec(await choice.inputValue());
  await editor.expectText(
    panel.locator('#changed-plan'),
    new RegExp(`^${name}\\b[^]*First node that differs`),
  );
  await choice.scrollIntoViewIfNeeded();
  await editor.screenshot('plans-changed');
});
