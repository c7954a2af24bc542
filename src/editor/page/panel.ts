import * as vscode from 'vscode';
import type { PageMessage } from '../../model/messages';
import type { Result } from '../../model/result';
import { forPage, type PageAssets } from '../../report/html';
import { readPageAssets } from '../../store/formats';
import { PANEL_TYPE } from '../entry-points';
import type { Library } from '../runs/run-list';
import { showDiff } from './diff';
import { loadPage, type PageView } from './page-view';

export interface Selection {
  caseId: string;
  side: string;
}

/** The one result page of a window. */
export interface Panel
  extends vscode.WebviewPanelSerializer<{ runId?: string } | undefined>, vscode.Disposable {
  /** Opens the run's diff, with the page beside it. */
  show(id: string, selection?: Selection): Promise<void>;
  showProgress(id: string, text: string): void;
  /** When it has opened and drawn all that it knows of. */
  settled(): Promise<void>;
}

export function createPanel(
  library: Library,
  onAction: (result: Result, message: PageMessage) => Promise<void>,
): Panel {
  let page: PageView | undefined;
  let result: Result | undefined;
  let pending: Selection | undefined;

  // One job at a time, so that an older reading cannot overtake a newer.
  let jobs: Promise<unknown> = Promise.resolve();
  function inTurn(job: () => Promise<void>): Promise<void> {
    const done = jobs.then(job);
    jobs = done.catch(() => undefined);
    return done;
  }

  function update(): void {
    if (!result || !page?.post({ type: 'result', result: forPage(result) })) return;
    if (pending) page.post({ type: 'select', caseId: pending.caseId, side: pending.side });
    pending = undefined;
  }

  function adopt(panel: vscode.WebviewPanel, assets: PageAssets): void {
    page = loadPage(panel, assets, (message) =>
      message.type === 'ready' ? update() : result && onAction(result, message),
    );
    panel.onDidDispose(() => (page = result = undefined));
  }

  async function placeBeside(): Promise<void> {
    const place = { viewColumn: vscode.ViewColumn.Two, preserveFocus: true };
    // With nothing open, VS Code would put the page in the first column, which is the diff's.
    const [first, second] = vscode.window.tabGroups.all;
    if (!second && first?.tabs.length === 0) {
      await vscode.commands.executeCommand('vscode.setEditorLayout', { orientation: 0, groups: [{}, {}] });
    }
    if (page) return page.panel.reveal(place.viewColumn, true);
    const assets = await readPageAssets();
    adopt(vscode.window.createWebviewPanel(PANEL_TYPE, 'Patchbench', place), assets);
  }

  async function show(id: string, selection?: Selection): Promise<void> {
    // A new page takes the longest, so it loads while the run is read.
    await placeBeside();
    const shown = await library.read(id).catch((error: unknown) => {
      if (!result) page?.panel.dispose();
      throw error;
    });
    [result, pending] = [shown, selection];
    update();
    // The verdict first: one thread draws both the page and the diff.
    await page?.drawn();
    const { sides } = shown.plan;
    const side = sides.find(({ name }) => name === (selection ?? shown.comparisons[0])?.side);
    await showDiff(id, side ?? sides.at(-1) ?? sides[0]);
    await library.refresh();
  }

  async function reread(id: string): Promise<void> {
    if (!page || id !== result?.id) return;
    result = await library.read(id).catch(() => undefined);
    if (result) update();
    else page?.panel.dispose();
  }

  async function restore(panel: vscode.WebviewPanel, id = ''): Promise<void> {
    const restored = page ? undefined : await library.read(id).catch(() => undefined);
    if (!restored) return void panel.dispose();
    result = restored;
    adopt(panel, await readPageAssets());
    await library.refresh();
  }

  const watcher = library.onDidChange((id) => inTurn(() => reread(id)));
  return {
    show: (id, selection) => inTurn(() => show(id, selection)),
    showProgress: (id, text) => void (id === result?.id && page?.post({ type: 'progress', text })),
    async settled() {
      await library.refresh();
      await jobs;
      await page?.drawn();
    },
    deserializeWebviewPanel: (panel, state) => inTurn(() => restore(panel, state?.runId)),
    dispose: () => void watcher.dispose(),
  };
}
