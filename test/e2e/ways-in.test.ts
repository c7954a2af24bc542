/** The ways to a run, as far as they go without one. One window: the tests go on from each other. */
import { existsSync, readFileSync } from 'node:fs';
import { afterAll, beforeAll, beforeEach, expect, onTestFailed, test } from 'vitest';
import { patchbenchIn } from '../support/cli';
import { cloneWithPatch, openEditor } from '../support/editor';
import { temporaryFolders } from '../support/folders';
import { example } from '../support/places';

const makeFolder = temporaryFolders();
const cli = patchbenchIn(makeFolder(), { sharesCache: false });
const STALE = '--- a/README.md\n+++ b/README.md\n@@ -1,2 +1,2 @@\n-Another\n+Other\n text\n';
let editor, page, repo;

beforeAll(async () => {
  repo = cloneWithPatch(makeFolder());
  const folders = [
    {
      name: 'downloads',
      path: makeFolder({
        'mine.patch': readFileSync(example('pgstatindex')),
        'recipe.json': '{}',
        'stale.patch': STALE,
      }),
    },
    { name: 'first', path: repo },
    { name: 'second', path: makeFolder({ 'src/include/postgres.h': '' }) },
  ];
  editor = await openEditor({
    home: makeFolder(),
    open: `${makeFolder({ 'all.code-workspace': JSON.stringify({ folders }) })}/all.code-workspace`,
    env: cli.env,
    options: [],
    settings: { 'security.workspace.trust.startupPrompt': 'never', 'patchbench.codeLens.loopHints': true },
  });
  ({ page } = editor);
});
beforeEach(({ task }) => onTestFailed(() => editor.screenshot(`failed-${task.id}`)));
afterAll(() => editor?.close());

async function expectBaseQuestion() {
  await editor.expectText(page.locator('.quick-input-title'), /which checkout/);
  await editor.expectText(editor.rows, /^first[^]*second(?![^]*downloads)/);
  await page.keyboard.press('Enter');
  await editor.expectText(
    editor.rows,
    /The usual base will not do\s*stale\.patch does not apply(?![^]*With Options)[^]*PostgreSQL 18\.6/,
  );
  await page.keyboard.press('Escape');
}

test('an untrusted workspace builds nothing', async () => {
  await editor.command('Patchbench: Benchmark This Patch');
  await editor.expectText(editor.notifications, /Trust it first/);
  expect(await cli.json(['list'])).toEqual([]);

  await editor.command('Workspaces: Manage Workspace Trust');
  await page.locator('.workspace-trust-editor .monaco-button', { hasText: /^Trust$/ }).click();
  await page.locator('.workspace-trust-editor', { hasText: 'You trust this workspace' }).waitFor();
});

test('the walkthrough checks the machine', async () => {
  await editor.command('Patchbench: Get Started');
  await editor.expectText(
    page.locator('.getting-started-step'),
    /Check this machine[^]*Run the example[^]*your own patch/,
  );
  await page.locator('.getting-started-step .monaco-button', { hasText: 'Check Set-up' }).click();
  await editor.expectText(editor.notifications, /this machine has all that is needed|Patchbench lacks/);
  await editor.screenshot('walkthrough');
  await editor.command('Notifications: Clear All Notifications');
});

test('a patch file has an Explorer entry and a title button, which ask for the checkout, and for a base if the usual one will not do', async () => {
  const file = page.locator('.explorer-folders-view .monaco-list-row', { hasText: 'stale.patch' });
  await file.click({ button: 'right' });
  await page.getByRole('menuitem', { name: 'Benchmark Patch Files' }).click({ delay: 200 });
  await expectBaseQuestion();

  await file.click();
  await page.locator('.editor-actions').getByRole('button', { name: 'Benchmark Patch Files' }).click();
  await expectBaseQuestion();
});

test('the questions name the patch, take any revision, outlast a mistyped one, count the cases and keep their ticks', async () => {
  const [title, input] = [page.locator('.quick-input-title'), page.locator('.quick-input-box input')];
  await editor.openFile('mine.patch', 1);
  await editor.command('Patchbench: Benchmark With Options');
  await editor.rows.filter({ hasText: 'first' }).click();
  await editor.expectText(title, 'Benchmark mine.patch (1/3)');
  await input.fill('nonesuch');
  await editor.expectText(editor.rows, 'no such commit');
  await page.keyboard.press('Enter');
  await input.fill('HEAD');
  await editor.expectText(editor.rows, /^HEAD/);
  await page.keyboard.press('Enter');
  await editor.expectText(title, '(2/3)');
  await editor.expectText(editor.rows.first(), 'pgstatindex');
  await page.keyboard.press('Enter');

  const expectCount = (text) =>
    expect.poll(() => input.getAttribute('placeholder'), { timeout: 20_000 }).toEqual(text);
  await expectCount('2 cases of pgstatindex');
  await editor.rows.filter({ hasText: 'large' }).click();
  await expectCount('4 cases of pgstatindex');
  await editor.screenshot('conditions');
  await input.fill('repetition');
  await expect.poll(() => editor.rows.count()).toBe(0);

  const goBack = async () => {
    await page.locator('.quick-input-titlebar').getByRole('button', { name: /^Back/ }).click();
    await editor.expectText(title, '(2/3)');
  };
  await goBack();
  await page.keyboard.press('Enter');
  await expectCount('4 cases of pgstatindex');
  await goBack();
  await editor.rows.first().click();
  await input.fill('pgbench_select');
  await editor.rows.filter({ hasText: 'pgbench_select' }).first().click();
  await page.keyboard.press('Enter');
  await editor.expectText(title, '(3/3)');
  await input.fill('repetition');
  await editor.expectText(editor.rows, /^((60 s|10 min|60 min) a repetition.*\n?){3}$/);
  await goBack();
  await page.keyboard.press('Enter');
  await expectCount(expect.stringMatching(/cases? of pgbench_select$/));
  await page.keyboard.press('Escape');
});

test('a CommitFest entry is asked for by its number, and a bisection has no commit before the first', async () => {
  await editor.command('Patchbench: Review a CommitFest Entry');
  await editor.rows.filter({ hasText: 'first' }).click();
  await editor.expectText(page.locator('.quick-input-title'), 'Review a CommitFest entry');
  await page.keyboard.type('none');
  await editor.expectText(page.locator('.quick-input-message'), 'An entry has a number');

  await editor.command('Patchbench: Bisect');
  await editor.rows.filter({ hasText: 'first' }).click();
  await editor.rows.filter({ hasText: 'PostgreSQL 18.6' }).click();
  await editor.expectText(editor.rows, 'No commit comes before that one');
  await page.keyboard.press('Escape');
});

test.each([
  ['home', import.meta.filename, 'It must be a folder'],
  ['diskProfiles', ['ssd'], 'There is no disk profile'],
  ['settings', { work_mem: 'lots' }, 'work_mem takes a number'],
])('the setting %s is named, with its value, when it is %j', async (name, value, remedy) => {
  await editor.changeSettings({ [`patchbench.${name}`]: value });
  await editor.expectText(
    editor.notifications,
    `patchbench.${name} cannot be ${JSON.stringify(value)}. ${remedy}`,
  );
  await page.locator('.notification-list-item .monaco-button', { hasText: 'Open Setting' }).waitFor();
  await editor.command('Notifications: Clear All Notifications');
});

test('a recipe with unsaved changes is not run unasked', async () => {
  await editor.changeSettings();
  await editor.openFile('recipe.json', 1);
  await page.keyboard.insertText(' ');
  await page.locator('.editor-actions').getByRole('button', { name: 'Run a Recipe' }).click();
  await editor.rows.filter({ hasText: 'first' }).click();
  await editor.expectText(page.locator('.monaco-dialog-box'), /Only saved changes[^]*recipe\.json/);
  await page.keyboard.press('Escape');
  await editor.command('File: Revert File');
});

test('a loop over ReadBufferExtended gets a hint', async () => {
  await editor.openFile('contrib/pgstattuple/pgstatindex.c', 285);
  await editor.expectText(
    page.locator('.codelens-decoration'),
    /could\sbecome\sa\sread\sstream\.\sBenchmark\spgstatindex/,
  );
});

test('a caller without a workload offers a template, which once saved is its workload', async () => {
  const saved = `${repo}/autoprewarm_database_main.sql`;
  await editor.openFile('contrib/pg_prewarm/autoprewarm.c', 631);
  await editor.lens('Create a workload').click();
  await editor.expectText(page.locator('.view-lines'), /@reaches\sautoprewarm_database_main/);
  await editor.lens('Save, and benchmark').waitFor();
  expect(existsSync(saved)).toBe(false);

  await editor.command('File: Save');
  await editor.lens(/^Benchmark the working tree/).waitFor();
  await editor.openFile('contrib/pg_prewarm/autoprewarm.c', 631);
  await editor.expectText(page.locator('.codelens-decoration'), /Benchmark\sautoprewarm_database_main/);
});

test('New Workload gives another file each time', async () => {
  for (const name of ['my_function.sql', 'my_function_2.sql']) {
    await editor.command('Patchbench: New Workload');
    await editor.expectText(page.locator('.tab.active'), name);
  }
});
