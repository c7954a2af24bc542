/** One window, used as a reviewer would. Each test finds it with no editor open, and with the usual settings. */
import { randomInt } from 'node:crypto';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { once } from 'es-toolkit';
import { afterAll, beforeAll, beforeEach, expect, onTestFailed, onTestFinished, test } from 'vitest';
import { analyse } from '../../src/analysis/analyse';
import { clippedElements } from '../support/browser';
import { expectNothingLeft, inPgstatindex, patchbenchIn, writePatch } from '../support/cli';
import { cloneWithPatch, openEditor } from '../support/editor';
import { QUICK } from '../support/flags';
import { temporaryFolders, writeFiles } from '../support/folders';
import { example } from '../support/places';
import { makeLargeRun, makeRun, makeSide, pairsAround } from '../support/runs';

const makeFolder = temporaryFolders();
const cli = patchbenchIn(makeFolder());
const SOURCE = 'contrib/bloom/blvacuum.c';
let editor, page, panel, repo;

beforeAll(async () => {
  repo = cloneWithPatch(makeFolder(), example('bloom_vacuum'));
  const settings = {
    'patchbench.sizes': ['20000'],
    'patchbench.reps': 1,
    'patchbench.layouts': false,
    'patchbench.diskProfiles': ['none'],
  };
  editor = await openEditor({
    home: makeFolder(),
    open: repo,
    env: cli.env,
    settings,
  });
  ({ page, panel } = editor);
});
beforeEach(async ({ task }) => {
  onTestFailed(() => editor.screenshot(`failed-${task.id}`));
  await editor.command('View: Close All Editors');
  await editor.command('Notifications: Clear All Notifications');
});
afterAll(async () => {
  await editor?.close();
  await expectNothingLeft();
});

/** A stored run of the working tree, which is decided. A run that follows from it takes one pair. */
const bloomRun = once(async () => {
  const { id } = await cli.json(['run', '--size', '20000', '--read-delay', '10', '--reps', '1'], {
    cwd: repo,
  });
  await cli.json(['resume', id, '--add-pairs', '3']);
  return id;
});

async function importRun(made) {
  const run = { ...made, id: `imported-${randomInt(1e9)}` };
  const file = `${makeFolder({ 'run.json': JSON.stringify(analyse(run)) })}/run.json`;
  await editor.command('Patchbench: Import a Run');
  await editor.chooseFile(file);
  await editor.expectText(panel.locator('#status'), run.id);
  return run.id;
}

test('a lens leads to one real result for a double click, keeps its file open, and shows the result, whose finding has a button', async () => {
  const runs = (await cli.json(['list'])).length;
  await editor.openFile(SOURCE, 60);
  await editor.lens('Benchmark bloom_vacuum').dblclick();
  await editor.expectText(panel.locator('#status'), /complete, 2 samples/);
  expect(await cli.json(['list'])).toHaveLength(runs + 1);
  await editor.expectText(page.locator('.tab .label-name'), /^blvacuum\.c$/m);
  await editor.openFile(SOURCE, 60);
  await editor.expectText(
    page.locator('.codelens-decoration'),
    /bloom_vacuum\s.+\sinconclusive,\sreads\s\d+→\d+\s*\|/,
  );

  await panel.locator('.findings li', { hasText: 'too-few-samples' }).getByRole('button').dblclick();
  await editor.expectText(panel.locator('#status'), /complete, 8 samples/);
  expect((await editor.notifications.allInnerTexts()).join()).not.toContain('still going on');
  await editor.expectText(panel.locator('.headline .reach'), /^reach: reached/);
  await panel.getByRole('button', { name: 'Copy for mail' }).click();
  await expect
    .poll(() => page.evaluate(() => navigator.clipboard.readText()), { timeout: 10_000 })
    .toMatch(/^Outcome: [^]*bloom_vacuum/);
});

test('a hunk leads to its line in the diff, which has its count on hover', async () => {
  await editor.openRun(await bloomRun());
  const line =
    readFileSync(`${repo}/${SOURCE}`, 'utf8')
      .split('\n')
      .findLastIndex((text) => text.includes('read_stream_next_buffer')) + 1;
  await panel.getByRole('button', { name: `line ${line}, blvacuumcleanup` }).click();
  await editor.expectText(page.locator('.statusbar'), `Ln ${line},`);
  await editor.expectHover('read_stream_next_buffer', /Ran\s40\stimes\sin\sbloom_vacuum/);
});

test('a call typed into an unsaved buffer gets a lens, and the result becomes stale', async () => {
  await editor.openRun(await bloomRun());
  await editor.openFile(SOURCE, 55);
  await editor.lens(/reads\s\d+→\d+$/).waitFor();
  await page.keyboard.insertText('*/ read_stream_begin_relation(0); /*');
  await expect
    .poll(() => page.locator('.codelens-decoration a', { hasText: '(stale)' }).count(), { timeout: 20_000 })
    .toBeGreaterThanOrEqual(2);
  await editor.command('File: Revert File');
});

test('a run over several delays can be cancelled, leaves nothing, and is resumed', async () => {
  await editor.openRun(await bloomRun());
  await panel.getByRole('button', { name: 'Would it hold on my disk?' }).click();
  await page.locator('.statusbar', { hasText: '[2/4]' }).waitFor();
  await page.locator('.notification-list-item .monaco-button', { hasText: 'Cancel' }).click();
  await editor.expectText(panel.locator('#status'), /interrupted/);
  await expectNothingLeft();
  await panel.getByRole('button', { name: 'Resume' }).click();
  await editor.expectText(panel.locator('#status'), /complete/);
  await editor.expectText(panel.locator('h2'), 'Speed against read latency');
  expect(await panel.locator('button.row').count()).toBe(4);
});

test('a compiler error comes from a task, and shows in Problems against the user’s file', async () => {
  const original = readFileSync(`${repo}/${SOURCE}`, 'utf8');
  const name = `nonesuch${randomInt(1e6)}`;
  writeFiles(repo, { [SOURCE]: original.replace('initBloomState(&state, index);', `${name}++;`) });
  onTestFinished(() => writeFiles(repo, { [SOURCE]: original }));
  await editor.openFile(SOURCE, 60);
  await editor.clickLens('Benchmark bloom_vacuum');
  await editor.expectText(editor.notifications, /"patch" does not build/);
  await editor.expectText(page.locator('.terminal-wrapper.active .xterm-rows'), /ninja:\sbuild\sstopped/);
  await editor.command('View: Focus Problems');
  await page.locator('.markers-panel .monaco-list-row', { hasText: name }).first().click();
  await editor.expectText(
    page.locator('.editor-group-container.active .breadcrumbs-control'),
    /^contrib\s+bloom\s+blvacuum.c/,
  );
  // From the name, which stands after a tab, to the end of its line.
  await editor.expectText(
    page.locator('.statusbar'),
    `Ln 50, Col ${name.length + 8} (${name.length + 3} selected)`,
  );

  writeFiles(repo, { [SOURCE]: original });
  await panel.getByRole('button', { name: 'Rerun with my edits' }).click();
  await editor.expectText(panel.locator('#status'), /complete, 2 samples/);
  await editor.command('View: Focus Problems');
  await editor.expectText(page.locator('.markers-panel'), 'No problems');
  await editor.command('Tasks: Run Build Task');
  await editor.rows.filter({ hasText: 'Build base and working tree' }).click();
  await editor.expectText(page.locator('.terminal-wrapper.active .xterm-rows'), /Both\ssides\sare\sbuilt/);
  await editor.command('View: Toggle Panel Visibility');
});

test("a patch file's compiler error is shown in the file as it was compiled, and not in the checkout's", async () => {
  const patch = writePatch(makeFolder(), 'typo.patch', [inPgstatindex('nonesuch++;')]);
  await editor.command('Patchbench: Benchmark Patch Files');
  await editor.chooseFile(patch);
  await editor.expectText(panel.locator('.failure'), /nonesuch/);
  await editor.command('View: Focus Problems');
  await page.locator('.markers-panel .monaco-list-row', { hasText: 'nonesuch' }).first().click();
  await editor.expectText(page.locator('.editor-group-container.active .view-lines'), 'nonesuch++;');
  await editor.command('View: Toggle Panel Visibility');
});

test("a compiler error ends the questions, and Rerun Last then takes the working tree and closes the build's terminal", async () => {
  const file = 'contrib/bloom/blcost.c';
  const original = readFileSync(`${repo}/${file}`, 'utf8');
  writeFiles(repo, { [file]: original.replace('genericcostestimate(', 'nonesuch++; $&') });
  onTestFinished(() => writeFiles(repo, { [file]: original }));
  await editor.command('Patchbench: Benchmark With Options');
  await editor.rows.filter({ hasText: '2 files changed' }).click();
  await editor.expectText(editor.notifications, /"patch" does not build/);
  await page.locator('.quick-input-widget').waitFor({ state: 'hidden' });
  const terminal = page.locator('.terminal-wrapper.active .xterm-rows');
  await editor.expectText(terminal, /build\sstopped/);

  writeFiles(repo, { [file]: original });
  await editor.command('Patchbench: Rerun Last Benchmark');
  await editor.expectText(panel.locator('header'), /^Uncommitted changes[^]*complete, 2 samples/);
  expect((await terminal.allInnerTexts()).join()).not.toMatch(/build\sstopped/);
});

test('an SQL error is a problem with a link, a failed repeat can be mended, and a raised timeout holds for the run that timed out', async () => {
  const file = `${makeFolder({ 'slow.sql': '-- @kind cpu\n-- @measure\nSELECT 1;\nSELECT nonesuch;\n' })}/slow.sql`;
  await editor.changeSettings({ 'patchbench.reach': false });
  onTestFinished(() => editor.changeSettings());
  await editor.openFile(file, 1);
  await editor.clickLens('with this workload');
  await panel.getByRole('button', { name: 'Go to line 4 of slow' }).click();
  await editor.expectText(page.locator('.statusbar'), 'Ln 4,');
  await editor.command('View: Focus Problems');
  await editor.expectText(page.locator('.markers-panel .monaco-list-row'), /slow\.sql[^]*nonesuch[^]*Ln 4,/);
  await editor.command('View: Toggle Panel Visibility');

  // A repeat is made from stored trees, as a finding's run is.
  const first = await panel.locator('#status').innerText();
  await editor.command('Patchbench: Repeat a Run');
  await editor.rows.filter({ hasText: /^Run (\S+),/.exec(first)[1] }).click();
  await editor.expectText(panel.locator('#status'), new RegExp(`^(?!${first}).*, failed,`));
  writeFileSync(file, '-- @kind io\n-- @measure\nSELECT pg_sleep(1.1);\n');
  await panel.getByRole('button', { name: 'Rerun with my edits' }).click();
  await editor.expectText(panel.locator('#status'), /complete, 2 samples/);

  // Only for a run that must time out: on a busy machine a server's start alone can take a second.
  await editor.changeSettings({ 'patchbench.timeoutSeconds': 1, 'patchbench.reach': false });
  await editor.command('Patchbench: Rerun Last Benchmark');
  await editor.expectText(panel.locator('.failure'), /timed out.*the setting patchbench\.timeoutSeconds/);
  await editor.changeSettings({ 'patchbench.timeoutSeconds': 60, 'patchbench.reach': false });
  await panel.getByRole('button', { name: 'Resume' }).click();
  await editor.expectText(panel.locator('#status'), /complete, 2 samples/);
});

test("a workload file's lens runs it as it is in the buffer, if the user saves it; Rerun Last takes changed settings, and passes over a refusal", async () => {
  onTestFinished(() => editor.changeSettings());
  const file = `${makeFolder({ 'mine.sql': '-- @kind cpu\n-- @measure\nSELECT 1;\n' })}/mine.sql`;
  await editor.openFile(file, 4);
  await page.keyboard.insertText('SELECT pg_sleep(0.1);');
  await editor.clickLens('with this workload');
  await page.getByRole('button', { name: 'Save and Benchmark' }).click();
  await editor.expectText(panel.locator('.headline .case'), 'mine');
  await editor.expectText(panel.locator('#status'), /complete, 2 samples/);
  expect((await cli.json(['show'])).comparisons[0].base.elapsedMs).toBeGreaterThan(100);

  await editor.openFile(
    `${makeFolder({ 'bad.sql': '-- @kind nonesuch\n-- @measure\nSELECT 1;\n' })}/bad.sql`,
    1,
  );
  await editor.clickLens('with this workload');
  await editor.expectText(editor.notifications, /bad\.sql:1:/);
  await editor.changeSettings({ 'patchbench.reps': 2, 'patchbench.reach': false });
  await editor.command('Patchbench: Rerun Last Benchmark');
  await editor.expectText(panel.locator('#status'), /complete, 4 samples/);
  expect(await panel.locator('.headline .case').innerText()).toBe('mine');
});

test('a run started in a terminal appears in the Runs view, and is deleted from there', async () => {
  await editor.command('Focus on Runs View');
  const { id } = await cli.json(['run', example('pgstatindex'), ...QUICK, '--reps', '1']);
  await editor.expectText(
    page.locator('.sidebar .monaco-list-row'),
    /Read the index through a stream/,
    20_000,
  );

  await page
    .locator('.sidebar .monaco-list-row', { hasText: 'unknown: Read the index' })
    .click({ button: 'right' });
  await page.getByRole('menuitem', { name: 'Delete a Run' }).click({ delay: 200 });
  await page.getByRole('button', { name: 'Delete', exact: true }).click();
  await page
    .locator('.sidebar .monaco-list-row', { hasText: 'Read the index' })
    .waitFor({ state: 'detached' });
  expect(existsSync(`${cli.home}/runs/${id}`)).toBe(false);
});

test('markup in an imported run shows as text, and its conditions can be compared', async () => {
  await editor.openRun(await bloomRun());
  const markup = '<img src=x onerror="document.body.remove()"><b>bold</b>';
  const run = makeRun({
    sides: [makeSide('patch', { subject: markup })],
    pairs: () => pairsAround({ elapsedMs: 2 }, { elapsedMs: 3 }),
    facts: [{ type: 'failure', caseId: 'c1', side: 'patch', message: markup }],
  });
  await importRun(run);
  expect([
    await panel.locator('h1').innerText(),
    await panel.locator('.failure').innerText(),
    await panel.locator('img, b').count(),
  ]).toEqual([markup, markup, 0]);

  await page
    .locator('.notification-list-item .monaco-button', { hasText: 'Compare with One of Mine' })
    .click();
  await page.locator('.quick-input-title', { hasText: 'Compare it with' }).waitFor();
  // The list draws only the rows that are in view.
  await page.keyboard.insertText(await bloomRun());
  await editor.rows.filter({ hasText: await bloomRun() }).click();
  const preview = page
    .frameLocator('iframe.webview.ready >> visible=true >> nth=-1')
    .frameLocator('iframe#active-frame');
  await editor.expectText(
    preview.locator('body'),
    /Conditions that differ[^]*ioMethod\s+io_uring\s+worker[^]*<b>bold<\/b>/,
    30_000,
  );
});

test('in three themes, with one comparison and with 48, nothing is clipped', async () => {
  const real = await bloomRun();
  const large = await importRun(makeLargeRun());
  await editor.command('Notifications: Clear All Notifications');
  for (const [theme, kind] of [
    ['Light Modern', 'vscode-light'],
    ['Dark Modern', 'vscode-dark'],
    ['Dark High Contrast', 'vscode-high-contrast'],
  ]) {
    await editor.command('Preferences: Color Theme');
    await editor.rows.filter({ hasText: 'Modern' }).first().waitFor();
    await page.locator('.quick-input-box input').fill(theme);
    await editor.rows.filter({ hasText: theme }).first().click();
    for (const id of [real, large]) {
      await editor.openRun(id);
      await panel.locator(`body.${kind}`).waitFor();
      await page.waitForTimeout(500);
      expect(await panel.locator('body').evaluate(clippedElements)).toEqual([]);
      await editor.screenshot(`${kind}-${id === real ? 1 : 48}`);
    }
  }
});

test('a case is chosen by keyboard', async () => {
  await importRun(makeLargeRun());
  await panel.locator('.row[aria-pressed=true]').focus();
  await page.keyboard.press('End');
  await editor.expectText(panel.locator('.headline .case'), 'pgstatindex, io_uring, read 2 ms');
  await page.keyboard.press('ArrowUp');
  await editor.expectText(panel.locator('.headline .case'), 'pgstatindex, worker, read 2 ms');
});
