import { writeFileSync } from 'node:fs';
import { afterEach, expect, onTestFinished, test } from 'vitest';
import { expectNothingLeft, patchbenchIn, writePatch } from '../support/cli';
import { cloneWithPatch, openEditor } from '../support/editor';
import { temporaryFolders, writeFiles } from '../support/folders';
import { atStartOf } from '../support/planted';

const makeFolder = temporaryFolders();
afterEach(expectNothingLeft);

// The base counts a string's characters one by one. This is told their number, after a pause.
const WINS_ON_LONG_STRINGS = atStartOf(
  'utils/adt/varlena.c',
  'textlen',
  'if (!PG_ARGISNULL(0)) { for (volatile int i = 0; i < 100; i++); PG_RETURN_INT32(VARSIZE_ANY_EXHDR(PG_GETARG_TEXT_PP(0))); }',
);

test("a posted script runs from its lens, shows its crossing and opens in psql, and a module's error is a problem", async () => {
  const repo = cloneWithPatch(makeFolder(), writePatch(makeFolder(), 'length.patch', [WINS_ON_LONG_STRINGS]));
  writeFiles(repo, {
    'posted.sql': `-- @vary width=2,1000\ncreate table t as select repeat('a', :width) s from generate_series(1, 2000);\nvacuum t;\n\\timing\nselect sum(length(s)) from t;\n`,
    'micro.sql': '-- @kind cpu\n-- @module micro.c\n-- @measure\nSELECT 1;\n',
  });
  writeFileSync(`${repo}/micro.c`, '#include "postgres.h"\n\nint f(void) { return nonesuch; }\n');
  const editor = await openEditor({
    home: makeFolder(),
    open: repo,
    env: patchbenchIn(makeFolder()).env,
    settings: { 'patchbench.reps': 4, 'patchbench.layouts': false, 'patchbench.reach': false },
  });
  onTestFinished(async ({ task }) => {
    if (task.result?.state === 'fail') await editor.screenshot(`failed-${task.id}`);
    await editor.close();
  });
  const { page, panel, rows } = editor;

  await editor.openFile('posted.sql', 1);
  await editor.clickLens('with this workload');
  await editor.expectText(panel.locator('#status'), /complete, 16 samples/);
  const crossing = /it loses at width=2 and wins at width=1000; by interpolation\s+it crosses near width=\d/;
  await editor.expectText(panel.locator('.crossing'), crossing);
  await panel.locator('.crossing').scrollIntoViewIfNeeded();
  await editor.screenshot('crossing');
  await panel.getByRole('button', { name: 'Copy for mail' }).click();
  await expect
    .poll(() => page.evaluate(() => navigator.clipboard.readText()), { timeout: 10_000 })
    .toMatch(crossing);

  await panel.getByRole('button', { name: 'Open psql' }).click();
  await rows.filter({ hasText: 'patch' }).click();
  const terminal = page.locator('.terminal-wrapper.active .xterm-rows');
  await editor.expectText(terminal, /bench=#/);
  await page.locator('.terminal-wrapper.active .xterm').click();
  await page.keyboard.type(':measure\n');
  await editor.expectText(terminal, /4000/);
  await page.keyboard.press('Control+C');
  await page.keyboard.type("select 'still ' || 'here';\n");
  await editor.expectText(terminal, /still\shere/);
  await page.keyboard.type('\\q\n');
  await expectNothingLeft();

  await editor.openFile('micro.sql', 1);
  await editor.clickLens('with this workload');
  await editor.expectText(editor.notifications, /does not build/);
  await editor.command('View: Focus Problems');
  await editor.expectText(page.locator('.markers-panel .monaco-list-row'), /micro\.c[^]*nonesuch[^]*Ln 3,/);
});
