import * as vscode from 'vscode';
import { diskState } from '../../disk/disk';
import { plural } from '../../model/format';
import { plainLabel } from '../log';
import type { Progress } from './progress';
import { runningIn, type RunList } from './run-list';

export interface StatusBar extends vscode.Disposable {
  update(): Promise<void>;
  /** Says so if this run is interrupted, for as long as it is the newest. */
  remindOf(id: string): void;
}

/** Shows only when there is something to say: a run in progress, one that a window left unfinished, or a disk. */
export function createStatusBar(runList: RunList, progress: Progress): StatusBar {
  const item = vscode.window.createStatusBarItem('patchbench.status', vscode.StatusBarAlignment.Left);
  item.name = 'Patchbench';
  let reminder: { id: string; since: string } | undefined;

  async function news(): Promise<[runId?: string, text?: string]> {
    const listed = await runList.list();
    const [[line], [running]] = [progress.lines(), runningIn(listed)];
    if (line) return line;
    if (running) return [running.id, `Patchbench: running, ${plural(running.sampleCount, 'sample')}`];
    const runs = listed.flatMap((each) => ('run' in each ? each.run : []));
    const left = runs.find(({ id, createdAt }) => id === reminder?.id || createdAt > (reminder?.since ?? ''));
    return left?.id === reminder?.id && left?.status === 'interrupted'
      ? [left.id, 'Patchbench: a run is unfinished']
      : [];
  }

  async function update(): Promise<void> {
    const hasDisk = (await diskState()).present;
    const [runId, text] = await news();
    // No spinner: an animation would take CPU from the samples.
    item.text = text ? `$(dashboard) ${plainLabel(text)}` : '$(database) Patchbench disk is up';
    item.tooltip = text
      ? `Show the run${hasDisk ? '. The delayed disk is up.' : ''}`
      : 'Show the disk, or take it down';
    item.command = text
      ? { title: 'Show the run', command: 'patchbench.openRun', arguments: [{ runId }] }
      : 'patchbench.diskStatus';
    if (text || hasDisk) item.show();
    else item.hide();
  }

  const all = vscode.Disposable.from(
    item,
    runList.onDidChange(() => void update()),
    progress.onDidChange(() => void update()),
  );
  return {
    update,
    remindOf(id) {
      reminder = { id, since: new Date().toISOString() };
      void update();
    },
    dispose: () => void all.dispose(),
  };
}
