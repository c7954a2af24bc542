import { symlinkSync } from 'node:fs';
import path from 'node:path';
import { execa, execaSync } from 'execa';
import { expect, vi } from 'vitest';
import { signalProcess } from '../../src/system/processes';
import { launchBrowser, screenshotPath } from './browser';
import { writeFiles } from './folders';
import { git } from './git';
import { CCACHE_DIR, DEV_CACHE, POSTGRES, VSIX } from './places';

// Only what it takes to run unattended, offline and without a GPU. The editor's own behaviour is at its defaults.
const SETTINGS = {
  'workbench.startupEditor': 'none',
  'chat.disableAIFeatures': true,
  // The desktop's default. In a browser, files are saved as they are typed.
  'files.autoSave': 'off',
  'workbench.editor.useModal': 'off',
  'workbench.secondarySideBar.defaultVisibility': 'hidden',
  'terminal.integrated.gpuAcceleration': 'off',
  'workbench.reduceMotion': 'on',
  'editor.cursorBlinking': 'solid',
  'editor.minimap.enabled': false,
};

const TIMEOUT_MS = Number(process.env.E2E_TIMEOUT_MS ?? 120_000);

/** Runs in the page. Without a GPU, a spinner or a progress bar takes a core for as long as it is shown. */
function keepStill() {
  const sheet = new globalThis.CSSStyleSheet();
  sheet.replaceSync('.codicon, .codicon::before, .progress-bit { animation: none !important }');
  globalThis.document.adoptedStyleSheets.push(sheet);
}

export function cloneWithPatch(folder, patch) {
  const repo = path.join(folder, 'postgresql');
  git('/', 'clone', '--quiet', '--shared', POSTGRES, repo);
  if (patch) git(repo, 'apply', patch);
  return repo;
}

/** code-server with the extension installed, and a browser on it. `home` is a folder of its own. */
export async function openEditor({
  version = '4.114.0',
  home,
  open,
  env = {},
  settings = {},
  options = ['--disable-workspace-trust'],
  account,
}) {
  const prefix = path.join(DEV_CACHE, `code-server-${version}`);
  const userFolder = path.join(home, '.local/share/code-server');
  writeFiles(userFolder, { 'User/settings.json': JSON.stringify({ ...SETTINGS, ...settings }) });
  symlinkSync(path.join(userFolder, 'logs'), path.join(home, 'logs'));
  if (account) await execa('chown', ['-R', `${account.name}:`, home]);
  const codeServer = (args) =>
    execa(
      path.join(prefix, 'bin/node'),
      [path.join(prefix, 'share/code-server/out/node/entry.js'), ...args],
      {
        env: {
          PATH: process.env.PATH,
          HOME: home,
          EXTENSIONS_GALLERY: '{}',
          ...(account ? {} : { CCACHE_DIR }),
          ...env,
        },
        extendEnv: false,
        uid: account?.uid,
        gid: account?.gid,
        cwd: home,
        detached: true,
      },
    );
  await codeServer(['--install-extension', VSIX]);
  const server = codeServer([
    '--bind-addr',
    '127.0.0.1:0',
    '--auth',
    'none',
    '--disable-telemetry',
    '--disable-update-check',
    ...options,
  ]);
  const ended = server.catch(() => undefined);
  let output = '';
  server.stdout.on('data', (chunk) => (output += chunk));
  const url = await vi.waitUntil(() => /listening on (http:\S+)/.exec(output)?.[1], { timeout: 60_000 });

  const browser = await launchBrowser();
  const context = await browser.newContext({
    viewport: { width: 1440, height: 900 },
    permissions: ['clipboard-read', 'clipboard-write'],
  });
  const page = await context.newPage();
  await page.addInitScript(keepStill);
  page.setDefaultTimeout(TIMEOUT_MS);
  await page.goto(
    `${url}?${open.endsWith('.code-workspace') ? 'workspace' : 'folder'}=${encodeURIComponent(open)}`,
  );
  await page.locator('.monaco-workbench .statusbar').waitFor();

  const input = page.locator('.quick-input-box input');
  const rows = page.locator('.quick-input-list .monaco-list-row');
  /** Types into the quick input, and picks a row. It tries again, because commands appear as extensions load. */
  const pick = (typed, row) =>
    vi.waitFor(
      async () => {
        await page.keyboard.press('Escape');
        await page.keyboard.press('F1');
        await input.fill(typed, { timeout: 3000 });
        await rows.filter({ hasText: row }).first().click({ timeout: 3000 });
      },
      { timeout: 60_000 },
    );
  const command = (title) => pick(`>${title}`, title);
  const lens = (text) => page.locator('.codelens-decoration a', { hasText: text }).first();
  const panel = page.frameLocator('iframe.webview.ready').frameLocator('iframe#active-frame');
  const expectText = (locator, pattern, timeout = TIMEOUT_MS) =>
    expect
      .poll(
        () =>
          locator.allInnerTexts().then(
            (texts) => texts.join('\n'),
            () => '',
          ),
        { timeout, interval: 200 },
      )
      .toMatch(pattern);
  return {
    page,
    panel,
    rows,
    notifications: page.locator('.notification-list-item'),
    command,
    reload: () => Promise.all([page.waitForEvent('load'), command('Developer: Reload Window')]),
    async openFile(file, line) {
      await pick(`${file}:${line}`, path.basename(file));
      await page.locator(`.monaco-editor.focused[data-uri$="/${path.basename(file)}"]`).waitFor();
      await page.locator('.statusbar', { hasText: `Ln ${line},` }).waitFor();
    },
    expectText,
    /** Over the diff's new side. It tries again, because the counts move the text as they arrive. */
    expectHover: (hasText, pattern) =>
      vi.waitFor(
        async () => {
          await page.mouse.move(0, 0);
          await page
            .locator('.monaco-diff-editor .editor.modified .view-line span', { hasText })
            .last()
            .hover();
          await expectText(page.locator('.monaco-hover'), pattern, 3000);
        },
        { timeout: 30_000 },
      ),
    // A webview that is loading can take the focus, which closes a quick pick, so this tries again.
    openRun: (id) =>
      vi.waitFor(
        async () => {
          await command('Patchbench: Open a Run');
          await page.locator('.quick-input-title', { hasText: 'Open a run' }).waitFor({ timeout: 3000 });
          await input.fill(id, { timeout: 3000 });
          await rows.filter({ hasText: id }).click({ timeout: 3000 });
          await expectText(panel.locator('#status'), id, 5000);
        },
        { timeout: 60_000 },
      ),
    /** Answers a file dialog. */
    async chooseFile(file) {
      await rows.first().waitFor();
      await input.fill(file);
      await rows
        .filter({ hasText: path.basename(file) })
        .first()
        .waitFor();
      await page.keyboard.press('Enter');
    },
    /** On top of those that it was opened with. */
    async changeSettings(more = {}) {
      // code-server does not watch the file, and takes a machine's settings only from the remote one.
      await command('Preferences: Open Remote Settings (JSON)');
      const file = page.locator('.monaco-editor.focused[data-uri$="/settings.json"]');
      await file.waitFor();
      await page.evaluate((text) => navigator.clipboard.writeText(text), JSON.stringify(more));
      for (const keys of ['Control+A', 'Control+V']) await page.keyboard.press(keys);
      await page.locator('.tab.dirty', { hasText: 'settings.json' }).waitFor();
      await page.keyboard.press('Control+S');
      await page.locator('.tab.dirty', { hasText: 'settings.json' }).waitFor({ state: 'detached' });
      await command('View: Close Editor');
      await page.waitForTimeout(500);
    },
    lens,
    /** A click on a lens that is being drawn anew is lost, so this waits for the editor to answer. */
    clickLens: (text) =>
      vi.waitFor(
        async () => {
          await lens(text).click();
          await page
            .locator('.notification-list-item, .monaco-dialog-box')
            .first()
            .waitFor({ timeout: 15_000 });
        },
        { timeout: TIMEOUT_MS },
      ),
    screenshot: (name) => page.screenshot({ path: screenshotPath(name) }),
    async close() {
      await browser.close();
      process.kill(-server.pid, 'SIGTERM');
      await ended;
      // A run or a terminal outlives its window. Those of this editor have its extension's folder in their command line.
      const left = () =>
        execaSync('pgrep', ['-f', `${userFolder}/.*/dist/(engine|cli).js`], { reject: false, lines: true })
          .stdout;
      for (const pid of left()) signalProcess(Number(pid), 'SIGINT');
      await vi.waitUntil(() => left().length === 0, { timeout: 60_000, interval: 200 });
    },
  };
}
