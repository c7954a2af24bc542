import * as vscode from 'vscode';
import { pageMessageSchema, type HostMessage, type PageMessage } from '../model/messages';
import type { Result } from '../model/result';
import { pageHtml } from '../report/html';
import { readPageAssets } from '../run/render';
import { showDiff } from './diff';
import { PANEL_TYPE } from './entry-points';
import type { Library } from './library';
import { guarded } from './log';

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
}

export function createPanel(
  library: Library,
  onAction: (result: Result, message: PageMessage) => Promise<void>,
): Panel {
  let panel: vscode.WebviewPanel | undefined;
  let result: Result | undefined;
  let pending: Selection | undefined;
  let isReady = false;

  const post = (message: HostMessage): void => void (isReady && panel?.webview.postMessage(message));
  function update(): void {
    if (!result || !isReady) return;
    post({ type: 'result', result });
    if (pending) post({ type: 'select', caseId: pending.caseId, side: pending.side });
    pending = undefined;
  }

  async function adopt(adopted: vscode.WebviewPanel): Promise<void> {
    panel = adopted;
    isReady = false;
    adopted.onDidDispose(() => (panel = panel === adopted ? undefined : panel));
    // A hidden page is thrown away, and says "ready" again when it is back.
    adopted.onDidChangeViewState(() => (isReady &&= adopted.visible));
    adopted.webview.onDidReceiveMessage(
      guarded(async (received: unknown) => {
        const message = pageMessageSchema.parse(received);
        if (message.type !== 'ready') return result && onAction(result, message);
        isReady = true;
        update();
      }),
    );
    adopted.webview.options = { enableScripts: true, localResourceRoots: [] };
    adopted.webview.html = pageHtml(await readPageAssets());
  }

  async function reread(id: string): Promise<void> {
    if (!panel || id !== result?.id) return;
    const fresh = await library.read(id).catch(() => undefined);
    if (id !== result?.id) return;
    if (!fresh) return void panel?.dispose();
    result = fresh;
    update();
  }
  // One at a time, so that an older reading cannot overtake a newer.
  let rereading = Promise.resolve();
  const watcher = library.onDidChange((id) => (rereading = rereading.then(() => reread(id))));

  return {
    async show(id, selection) {
      const shown = await library.read(id);
      [result, pending] = [shown, selection];
      update();
      const { sides } = shown.plan;
      const side = sides.find(({ name }) => name === (selection ?? shown.comparisons[0])?.side);
      // The diff comes first: with nothing open, there is no second column to put the page in.
      await showDiff(id, side ?? sides.at(-1) ?? sides[0]);
      const place = { viewColumn: vscode.ViewColumn.Two, preserveFocus: true };
      if (panel) panel.reveal(place.viewColumn, true);
      else await adopt(vscode.window.createWebviewPanel(PANEL_TYPE, 'Patchbench', place));
      await (rereading = rereading.then(() => (shown.status === 'running' ? reread(id) : undefined)));
      await library.refresh();
    },
    showProgress: (id, text) => (id === result?.id ? post({ type: 'progress', text }) : undefined),
    async deserializeWebviewPanel(restored, state) {
      const restoredResult = panel
        ? undefined
        : await library.read(state?.runId ?? '').catch(() => undefined);
      if (!restoredResult) return void restored.dispose();
      result = restoredResult;
      await adopt(restored);
      await library.refresh();
    },
    dispose: () => void watcher.dispose(),
  };
}
