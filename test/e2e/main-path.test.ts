import { readFileSync } from 'node:fs';
import { afterEach, expect, onTestFinished, test } from 'vitest';
import { createAccount } from '../support/accounts';
import { expectNothingLeft, patchbenchIn } from '../support/cli';
import { cloneWithPatch, openEditor } from '../support/editor';
import { QUICK } from '../support/flags';
import { temporaryFolders } from '../support/folders';
import { example } from '../support/places';

const makeFolder = temporaryFolders();
const ONE_DISK = { 'patchbench.diskProfiles': ['none'] };
afterEach(expectNothingLeft);

async function open(options) {
  const editor = await openEditor({ home: makeFolder(), ...options });
  onTestFinished(async ({ task }) => {
    if (task.result?.state === 'fail') await editor.screenshot(`failed-${task.id}`);
    await editor.close();
  });
  return editor;
}

async function expectDiffBesidePage({ page, panel, expectText }) {
  await expectText(page.locator('.monaco-diff-editor'), /\w/);
  const [diff, webview] = await Promise.all(
    ['.monaco-diff-editor', 'iframe.webview.ready'].map((selector) => page.locator(selector).boundingBox()),
  );
  expect(diff.x + diff.width).toBeLessThanOrEqual(webview.x + 2);
  expect(await panel.locator('canvas').count()).toBeGreaterThan(3);
}

test('the command leads to a speedup beside the diff', async () => {
  const settings = { 'patchbench.sizes': ['small'], 'patchbench.ioMethods': ['io_uring'] };
  const repo = cloneWithPatch(makeFolder(), example('pgstatindex'));
  const cli = patchbenchIn(makeFolder());
  const editor = await open({ open: repo, settings: { ...settings, ...ONE_DISK }, env: cli.env });
  const { page, panel } = editor;
  await editor.command('Patchbench: Benchmark This Patch');

  await editor.expectText(panel.locator('.headline'), /so far/);
  await editor.expectText(page.locator('.statusbar'), /pgstatindex: (base|patch), pair \d, \d+ s left/);
  await editor.expectText(panel.locator('#status'), /complete, 8 samples/);
  const [{ speedup }] = (await cli.json(['show'])).comparisons;
  expect(await panel.locator('.outcome h2').textContent()).toBe('Outcome: faster');
  expect(await panel.locator('.verdict').textContent()).toBe('faster');
  expect(parseFloat(await panel.locator('.speedup').innerText()) / speedup.estimate).toBeCloseTo(1, 1);
  await expectDiffBesidePage(editor);
  await panel.getByRole('button', { name: /^line 299/ }).click();
  await editor.expectText(page.locator('.monaco-diff-editor'), /read_stream_next_buffer/);
  await panel.locator('h1').scrollIntoViewIfNeeded();
  await editor.command('View: Close Primary Side Bar');
  await page.mouse.move(400, 890);
  await page.waitForTimeout(1000);
  await editor.screenshot('main-path');
});

test('in the oldest VS Code, a normal user gives sudo the password in a terminal, and a wrong one ends in a message', async () => {
  const { facts } = await patchbenchIn(makeFolder()).json([
    'run',
    example('pgstatindex'),
    ...QUICK,
    '--reps',
    '1',
  ]);
  const home = makeFolder({ 'mine.patch': readFileSync(example('pgstatindex')) });
  const account = createAccount(home);
  onTestFinished(account.remove);
  account.furnish(facts.filter(({ type }) => type === 'build').map(({ build }) => build.key));
  account.allow(`${account.name} ALL=(root) ALL`);
  const editor = await open({
    version: '4.99.4',
    home,
    account,
    open: account.repo,
    settings: { 'patchbench.sizes': ['20000'], 'patchbench.reps': 2, 'patchbench.reach': false, ...ONE_DISK },
  });
  const { page } = editor;
  async function giveSudo(password) {
    await editor.expectText(page.locator('.terminal-wrapper.active .xterm-rows'), /password\sfor/);
    await page.locator('.terminal-wrapper.active .xterm').click();
    await page.keyboard.type(`${password}\n`);
  }

  await editor.command('Patchbench: Benchmark Patch Files');
  await editor.chooseFile(`${home}/mine.patch`);
  await giveSudo('wrong');
  await editor.expectText(editor.notifications, /The disk helper needs root.*incorrect password/);
  await editor.command('Patchbench: Run the Example');
  await giveSudo(account.password);
  await editor.expectText(editor.panel.locator('#status'), /complete, 4 samples/);
  await editor.expectText(editor.panel.locator('.headline'), /simulated latency/);
  await expectDiffBesidePage(editor);
});
