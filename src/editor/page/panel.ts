import pLimit from 'p-limit';
import * as vscode from 'vscode';
import { InputError } from '../../model/errors';
import type { PageMessage, Selection } from '../../model/messages';
import { detailsIdOf, type Result } from '../../model/result';
import { forPage, type PageAssets } from '../../report/html';
import { readPageAssets } from '../../store/formats';
import { PANEL_TYPE } from '../entry-points';
import type { Progress } from '../runs/progress';
import type { RunList } from '../runs/run-list';
import { columnForPage } from './columns';
import { closeDiffs, isDiffShowing, showDiff, type DiffPlace } from './diffs';
import { loadPage, type PageView } from './page-view';
import { scriptsOfLosses } from './scripts';
import type { Selections } from './selections';

/** The one result page of a window, and the diff that goes with it. */
export interface Panel
  extends vscode.WebviewPanelSerializer<{ runId?: string } | undefined>, vscode.Disposable {
  /** Opens the run's diff, with the page beside it. */
  show(id: string, choice?: Partial<Selection>, place?: DiffPlace): Promise<void>;
  /** When it has opened and drawn all that it knows of. */
  settled(): Promise<void>;
}

export function createPanel(
  runList: RunList,
  selections: Selections,
  progress: Progress,
  onAction: (result: Result, message: PageMessage) => Promise<void>,
): Panel {
  let page: PageView | undefined;
  let result: Result | undefined;
  let selects = 0;
  /** What the diff was last opened for. */
  let diffed: { subject: string; hasCounts: boolean } | undefined;

  // One job at a time, so that an older reading cannot overtake a newer.
  const inTurn = pLimit(1);

  function take(shown: Result | undefined, choice?: Partial<Selection>): void {
    result = shown;
    // Until then the worst case so far is shown. More samples must not move the page to another.
    const isSettled = shown?.status === 'complete';
    if (shown && (choice || isSettled)) selections.choose(shown, choice ?? {});
    if (selections.shownId !== shown?.id) selections.shownId = shown?.id;
  }

  function update(): void {
    if (!result) return;
    const [selection, scripts] = [selections.of(result), scriptsOfLosses(result)];
    page?.post({ type: 'result', result: forPage(result), scripts, selection, selects });
    showProgress();
  }

  function showProgress(): void {
    if (result) page?.post({ type: 'progress', text: progress.lines().get(result.id) ?? '' });
  }

  async function requireCulpritsRun(id: string): Promise<void> {
    await runList.refresh();
    if ((await runList.list()).some((each) => each.id === id)) return;
    throw new InputError(
      `Run ${id}, which confirmed this commit, was deleted or did not come with the bisection. Import it, or rerun the bisection.`,
    );
  }

  async function receive(message: PageMessage): Promise<void> {
    selects = message.type === 'ready' ? 0 : selects + Number(message.type === 'select');
    if (message.type === 'ready') return update();
    if ('runId' in message) await requireCulpritsRun(message.runId);
    if (message.type === 'open-run') return inTurn(() => show(message.runId));
    if (message.type === 'open-diff') return inTurn(() => syncDiff({}, message.runId));
    if (!result) return;
    if ('side' in message) take(result, { caseId: message.caseId, side: message.side });
    if (message.type === 'select') return inTurn(() => syncDiff());
    if (message.type === 'reveal') return inTurn(() => syncDiff(message));
    return onAction(result, message);
  }

  function adopt(panel: vscode.WebviewPanel, assets: PageAssets): void {
    page = loadPage(panel, assets, receive);
    panel.onDidDispose(() => take((page = undefined)));
  }

  async function placeBeside(): Promise<void> {
    const viewColumn = await columnForPage();
    if (!viewColumn) return;
    if (page) return page.panel.reveal(viewColumn, true);
    const assets = await readPageAssets();
    const place = { viewColumn, preserveFocus: true };
    adopt(vscode.window.createWebviewPanel(PANEL_TYPE, 'Patchbench', place), assets);
  }

  async function show(id: string, choice?: Partial<Selection>, place: DiffPlace = {}): Promise<void> {
    // A new page takes the longest, so it loads while the run is read.
    await placeBeside();
    const shown = await runList.read(id).catch((error: unknown) => {
      if (!result) page?.panel.dispose();
      throw error;
    });
    take(shown, choice);
    update();
    // The verdict first: one thread draws both the page and the diff.
    await page?.drawn();
    await syncDiff(place);
    await runList.refresh();
  }

  /** Without a `place`, the diff is left alone for as long as it is the right one. A bisection's is a culprit's. */
  async function syncDiff(place?: DiffPlace, runId = result && detailsIdOf(result)): Promise<void> {
    // A culprit's run may have been deleted, or left behind by an export.
    const run = runId && runId !== result?.id ? await runList.read(runId).catch(() => undefined) : result;
    if (!run) return closeDiffs();
    const { caseId, side } = selections.of(run);
    const { hunks = [], cause } =
      run.comparisons.find((each) => each.caseId === caseId && each.side === side) ?? {};
    const [before, hasCounts] = [diffed, hunks.some(({ counts }) => Object.keys(counts).length > 0)];
    diffed = { subject: `${run.id} ${side}`, hasCounts };
    const gotCounts = hasCounts && !before?.hasCounts && isDiffShowing();
    if (!place && before?.subject === diffed.subject && !gotCounts) return;
    await showDiff(run, side, hunks, { path: cause?.path, ...place });
    await closeDiffs({ runId: run.id, side });
  }

  async function reread(id: string): Promise<void> {
    if (!page || id !== result?.id) return;
    take(await runList.read(id).catch(() => undefined));
    if (result) update();
    else page?.panel.dispose();
    await syncDiff();
  }

  async function restore(panel: vscode.WebviewPanel, id = ''): Promise<void> {
    const restored = page ? undefined : await runList.read(id).catch(() => undefined);
    if (!restored) return void panel.dispose();
    take(restored);
    // VS Code has reopened the diff, if it was open.
    diffed = {
      subject: `${detailsIdOf(restored)} ${selections.of(restored).side}`,
      hasCounts: true,
    };
    adopt(panel, await readPageAssets());
    await runList.refresh();
  }

  const watcher = vscode.Disposable.from(
    runList.onDidChange((id) => inTurn(() => reread(id))),
    progress.onDidChange(showProgress),
  );
  return {
    show: (...args) => inTurn(() => show(...args)),
    async settled() {
      await runList.refresh();
      await inTurn(() => undefined);
      await page?.drawn();
    },
    deserializeWebviewPanel: (panel, state) => inTurn(() => restore(panel, state?.runId)),
    dispose: () => void watcher.dispose(),
  };
}
