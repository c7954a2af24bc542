/** What the oldest supported editor shows of stored runs. One window: the tests go on from each other. */
import { existsSync, writeFileSync } from 'node:fs';
import { execa, execaSync } from 'execa';
import { afterAll, beforeAll, beforeEach, expect, onTestFailed, onTestFinished, test } from 'vitest';
import { recipeOf } from '../../src/model/recipe';
import { readRunFile } from '../../src/store/exchange';
import { openJournal } from '../../src/store/journal';
import { storeRun } from '../../src/store/store';
import { findHome } from '../../src/system/paths';
import { processIdentity } from '../../src/system/procfs';
import { openEditor } from '../support/editor';
import { temporaryFolders } from '../support/folders';
import { initRepository } from '../support/git';
import { ROOT } from '../support/places';
import { HUNK, makeCase, makeCrashedRun, makeRun, makeSide, pairsAround } from '../support/runs';

const makeFolder = temporaryFolders();
const homeFolder = makeFolder();
const home = findHome(homeFolder);
const repo = initRepository(makeFolder(), { 'src/include/postgres.h': '' });
let editor, page, panel;

const blobs = new Map();
function blobOf(code) {
  const id = String(blobs.size).padStart(40, '0');
  blobs.set(id, Buffer.from(`${'\n'.repeat(9)}${code}\n`));
  return id;
}
const sideOf = (name) =>
  makeSide(name, {
    changes: [
      {
        path: 'src/scan.c',
        oldPath: 'src/scan.c',
        oldBlob: blobOf('before();'),
        newBlob: blobOf(`by_${name}(${'far_to_the_right, '.repeat(20)}0);\nmore();`),
        hunks: [HUNK],
      },
    ],
  });
const ran = (caseId, count) => ({
  type: 'reach',
  caseId,
  side: 'patch',
  files: { 'src/scan.c': { lines: { 10: count }, functions: { scan: count } } },
});
const counted = (side, added) => ({
  type: 'instructions',
  caseId: 'c1',
  side,
  countedBy: 'valgrind',
  total: 20_000 + added,
  functions: { scan: 20_000 + added },
  lines: { 'src/scan.c': { 10: added } },
});
const taking = (elapsedMs, count) => pairsAround({ elapsedMs: 100 }, { elapsedMs }, count);

const text = '-- @measure\nSELECT 1;\n';
const workloadFile = `${makeFolder({ 'job.sql': text })}/job.sql`;
const plan = { workloads: [{ name: 'job', title: 'job', text, path: workloadFile }] };

const RUNS = {
  'two-sizes': makeRun({
    cases: ['small', 'large'].map((size, index) => makeCase({ id: `c${index + 1}`, size })),
    sides: [sideOf('patch')],
    pairs: ({ id }) => taking(id === 'c1' ? 100 : 50),
    facts: [ran('c1', 0), ran('c2', 82)],
    plan,
  }),
  'three-sides': makeRun({
    sides: ['one', 'two', 'three'].map(sideOf),
    pairs: (_, { name }) => taking(name === 'two' ? 200 : 50),
  }),
  'no-patch': makeRun({ sides: [{ ...makeSide('base'), name: 'again' }], pairs: () => taking(100), plan }),
  'one-pair': makeRun({ sides: [sideOf('patch')], pairs: () => taking(25, 1) }),
  costly: makeRun({
    sides: [sideOf('patch')],
    pairs: () => taking(200),
    facts: [ran('c1', 1), ...[1, 2].flatMap(() => [counted('base', 0), counted('patch', 80_000)])],
  }),
  'three-files': makeRun({
    sides: [
      makeSide('patch', {
        changes: [
          { path: 'src/added.c', oldPath: 'src/added.c', newBlob: blobOf('added();') },
          { path: 'src/deleted.c', oldPath: 'src/deleted.c', oldBlob: blobOf('deleted();') },
          { path: 'src/new.c', oldPath: 'src/old.c', oldBlob: blobOf('was();'), newBlob: blobOf('is();') },
        ].map((change) => ({ ...change, hunks: [{ ...HUNK, functions: [change.path] }] })),
      }),
    ],
    pairs: () => taking(200),
    plan,
  }),
  broken: makeRun({ pairs: () => [] }),
};
RUNS.broken.facts.push({
  type: 'end',
  at: RUNS.broken.createdAt,
  status: 'failed',
  message: 'It does not build.',
});

beforeAll(async () => {
  for (const [id, run] of Object.entries(RUNS)) await storeRun(home, { ...run, id }, blobs);
  editor = await openEditor({
    version: '4.99.4',
    home: makeFolder(),
    open: repo,
    env: { PATCHBENCH_HOME: homeFolder },
  });
  ({ page, panel } = editor);
});
beforeEach(({ task }) => onTestFailed(() => editor.screenshot(`failed-${task.id}`)));
afterAll(() => editor?.close());

const diff = () => page.locator('.monaco-diff-editor .editor.modified');

/** The counts that are drawn within the diff's edges. */
function expectCounts(counts) {
  const drawn = (element) =>
    [...element.querySelectorAll('.view-line span span')]
      .filter((span) => span.getBoundingClientRect().left < element.getBoundingClientRect().right)
      .flatMap((span) => globalThis.getComputedStyle(span, '::before').content.match(/never|\d+×/) ?? []);
  return expect.poll(() => diff().evaluate(drawn), { timeout: 20_000 }).toEqual(counts);
}

async function addPair(id, caseId, elapsedMs) {
  await using journal = await openJournal(home, id, () => undefined);
  const own = journal.run.samples.filter((sample) => sample.caseId === caseId);
  for (const [index, ms] of [100, elapsedMs].entries()) {
    await journal.save({ type: 'sample', ...own[index], pair: own.length / 2, elapsedMs: ms });
  }
}

test('the page and the counts keep to the chosen case, through another run, a reload and more samples', async () => {
  async function expectLarge() {
    await editor.expectText(panel.locator('.headline .case'), 'large');
    await expectCounts(['82×']);
  }
  await editor.openRun('two-sizes');
  await expectCounts(['never']);
  await panel.locator('button.row', { hasText: 'large' }).click();
  await expectLarge();
  await editor.openRun('one-pair');
  await editor.openRun('two-sizes');
  await expectLarge();
  await editor.reload();
  await expectLarge();
  await addPair('two-sizes', 'c2', 50);
  await editor.expectText(panel.locator('#status'), '18 samples');
  await expectLarge();
});

test('another run opens at its top, and its title and diff are those of the chosen side', async () => {
  await panel.getByText('What was measured').scrollIntoViewIfNeeded();
  await editor.openRun('three-sides');
  expect(await panel.locator('body').evaluate(() => globalThis.scrollY)).toBe(0);
  for (const side of ['two', 'one']) {
    if (side === 'one') await panel.locator('#row-c1-one').click();
    await editor.expectText(panel.locator('h1'), `${side}: The ${side}`);
    await editor.expectText(diff(), `by_${side}`);
  }
});

test('the base against itself says so, and has no diff beside it until another run is opened', async () => {
  await editor.openRun('no-patch');
  await editor.expectText(panel.locator('h1'), 'No patch was measured');
  await diff().waitFor({ state: 'detached' });
  await editor.openRun('one-pair');
  await editor.expectText(diff(), 'by_patch');
  await editor.expectText(panel.locator('#status'), 'one-pair');
});

test('one button adds samples, and the page names no flag', async () => {
  expect(await panel.getByRole('button', { name: 'Add samples' }).count()).toBe(1);
  expect(await panel.locator('main').innerText()).not.toMatch(/ --[a-z]/);
});

test('Resume offers only what is unfinished, with the reason', async () => {
  await editor.command('Patchbench: Resume a Run');
  await editor.expectText(
    editor.rows,
    /^Jan \d+, \d\d:\d\d failed: The patch\s*It does not build\.\s*broken$/,
  );
  await page.keyboard.press('Escape');
});

test('Export says where the file went or why it did not, and Import says what a recipe is for', async () => {
  const folder = makeFolder({ 'recipe.json': JSON.stringify(recipeOf(RUNS.broken.plan)) });
  async function exportTo(file) {
    await panel.getByRole('button', { name: 'Export…' }).click();
    await editor.rows.filter({ hasText: 'CSV' }).click();
    await editor.expectText(page.locator('.quick-input-title'), 'Export the run to');
    await editor.rows.first().waitFor();
    await page.locator('.quick-input-box input').fill(file);
    await editor.rows.filter({ hasText: 'recipe.json' }).waitFor();
    await page.keyboard.press('Enter');
  }
  const readOnly = makeFolder();
  execaSync('mount', ['--bind', '--read-only', folder, readOnly]);
  onTestFinished(() => void execaSync('umount', ['--lazy', readOnly]));
  await exportTo(`${readOnly}/out.csv`);
  await editor.expectText(editor.notifications, `cannot be exported to ${readOnly}/out.csv`);
  await exportTo(`${folder}/out.csv`);
  await editor.expectText(editor.notifications, `is exported to ${folder}/out.csv`);
  expect(existsSync(`${folder}/out.csv`)).toBe(true);

  await editor.command('Patchbench: Import a Run');
  await editor.chooseFile(`${folder}/recipe.json`);
  await editor.expectText(editor.notifications, 'is a recipe, not a run. It is for "Run a Recipe"');
});

test('a comparison is of the two runs that were chosen last, as they are now', async () => {
  await editor.command('View: Close All Editors');
  const preview = page
    .frameLocator('iframe.webview.ready >> visible=true >> nth=-1')
    .frameLocator('iframe#active-frame')
    .locator('body');
  for (const second of ['no-patch', 'one-pair']) {
    await editor.command('Patchbench: Compare Two Runs');
    for (const id of ['two-sizes', second]) await editor.rows.filter({ hasText: id }).click();
    await editor.expectText(preview, second, 30_000);
  }
  await editor.expectText(preview, /one-pair[^]*\b1 pair\b/);
  await addPair('one-pair', 'c1', 100);
  await editor.expectText(preview, /one-pair[^]*\b2 pairs\b/, 30_000);
});

test("the base against itself does not take a patch's place in a lens", async () => {
  await editor.command('View: Close All Editors');
  await editor.openRun('no-patch');
  await editor.openFile(workloadFile, 1);
  await editor.expectText(page.locator('.codelens-decoration'), /^job,\slarge\s2\.00x/);
});

test("a CPU patch's page has its metrics and instructions, and its line has its cost in the diff", async () => {
  await editor.openRun('costly');
  await editor.expectText(panel.locator('.metric.worse'), /Instructions/);
  await editor.expectText(panel.locator('section[aria-label=Instructions]'), 'scan');
  await panel.getByRole('button', { name: /scan$/ }).click();
  await editor.expectHover('by_patch', /80000\sinstructions\sof\sits\sown/);
  await editor.screenshot('instructions');
});

test('a loss has its script, and files that were added, deleted and renamed have their diffs', async () => {
  await editor.openRun('three-files');
  await editor.expectText(panel.locator('.script'), /psql -X[^]*SELECT 1;/);
  for (const [file, pattern] of [
    ['added', /added\(\)/],
    ['deleted', /deleted\(\)/],
    ['new', /was\(\)[^]*is\(\)/],
  ]) {
    await panel.getByRole('button', { name: `src/${file}.c` }).click();
    await editor.expectText(page.locator('.monaco-diff-editor'), pattern);
  }
});

test('a crash leads, with its case, its signal and its script, and the diff does not say that its line never ran', async () => {
  await storeRun(home, { ...makeCrashedRun(sideOf('patch')), id: 'crashed' }, blobs);
  await editor.openRun('crashed');
  await editor.expectText(
    panel.locator('header [aria-pressed=true]'),
    /job, n=100\s+terminated by signal 11/,
  );
  await editor.expectText(panel.locator('.toolbar'), /my edits[^]*for mail[^]*Open workload\s+Open psql/);
  await editor.expectText(diff(), 'by_patch');
  await expectCounts([]);
  await editor.screenshot('crash');
  await panel.getByRole('button', { name: 'Open script' }).click();
  await editor.expectText(page.locator('.editor-group-container.active .view-lines'), /scan\(:n\)/);
  await editor.command('View: Revert and Close Editor');
});

test("a bisection offers no recipe, and says what it loses with its culprit's run", async () => {
  const bisection = await readRunFile(`${ROOT}/test/fixtures/format-1/bisection.json`);
  const { runId } = bisection.facts.findLast(({ confirmation }) => confirmation).confirmation;
  await storeRun(home, bisection);
  await storeRun(home, { ...RUNS.costly, id: runId }, blobs);
  await editor.openRun(bisection.id);
  await panel.getByRole('button', { name: 'Export…' }).click();
  await editor.expectText(editor.rows, /^text(?![^]*recipe)[^]*sql/);

  await editor.command('Patchbench: Delete a Run');
  await page.locator('.quick-input-title', { hasText: 'Delete a run' }).waitFor();
  await page.keyboard.insertText(runId);
  await editor.rows.filter({ hasText: runId }).click();
  await editor.expectText(page.locator('.monaco-dialog-box'), `The bisection ${bisection.id} will lose`);
  await page.getByRole('button', { name: 'Delete', exact: true }).click();
  await expect.poll(() => existsSync(`${home.runs}/${runId}`)).toBe(false);
  await panel.getByRole('button', { name: 'Diff of' }).click();
  await editor.expectText(editor.notifications, 'was deleted or did not come with the bisection');
});

test("a window that opens returns to another process's run, shows its progress, and can cancel it", async () => {
  await editor.command('Patchbench: Cancel the Run');
  await editor.expectText(editor.notifications, 'nothing is running');
  const conductor = execa('sleep', ['300'], { reject: false });
  onTestFinished(() => void conductor.kill());
  await storeRun(home, { ...makeRun({ pairs: () => [], plan: { repo } }), id: 'live' });
  {
    await using journal = await openJournal(home, 'live', () => undefined);
    await journal.save({ type: 'start', at: journal.run.createdAt, process: processIdentity(conductor.pid) });
    writeFileSync(`${home.runs}/live/progress`, 'Loading job');
    await editor.reload();
    await editor.expectText(panel.locator('#status'), 'Run live, running, 0 samples. Loading job');
    await editor.expectText(page.locator('.statusbar'), 'Loading job');
    await panel.getByRole('button', { name: 'Cancel run' }).click();
    expect((await conductor).signal).toBe('SIGINT');
    await journal.save({
      type: 'end',
      at: journal.run.createdAt,
      status: 'interrupted',
      message: 'No sudo.',
    });
  }
  await editor.expectText(page.locator('.statusbar'), 'a run is unfinished');
  await editor.expectText(panel.locator('header'), /interrupted[^]*No sudo\./);
});

test('Open psql leaves the sandbox if the setting is off', async () => {
  await editor.changeSettings({ 'patchbench.sandbox': false });
  await editor.openRun('one-pair');
  await panel.getByRole('button', { name: 'Open psql' }).click();
  await editor.expectText(page.locator('.quick-input-title'), 'which side');
  await editor.expectText(editor.rows, /^patch\s+base$/);
  await editor.rows.filter({ hasText: 'patch' }).click();
  await page.getByRole('button', { name: 'Run It' }).click();
  await expect
    .poll(() => execaSync('ps', ['-ww', '-eo', 'args']).stdout, { timeout: 30_000 })
    .toMatch(/cli\.js psql .* --no-sandbox -- one-pair patch$/m);
});
