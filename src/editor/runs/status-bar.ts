import * as vscode from 'vscode';
import { diskState } from '../../disk/disk';
import { plural } from '../../model/format';
import { plainLabel } from '../log';
import type { Runner } from '../running/runner';
import type { RunList } from './run-list';

/** Shows only when there is something to say: a run in progress, or a disk that one left. */
export function createStatusBar(
  runList: RunList,
  runner: Runner,
): vscode.Disposable & { update(): Promise<void> } {
  const item = vscode.window.createStatusBarItem('patchbench.status', vscode.StatusBarAlignment.Left);
  item.name = 'Patchbench';
  const progress = new Map<string, string>();

  async function update(): Promise<void> {
    const elsewhere = (await runList.list()).flatMap((each) =>
      'run' in each && each.run.status === 'running' ? each.run : [],
    )[0];
    const hasDisk = (await diskState()).present;
    const [runId, text] =
      [...progress][0] ??
      (elsewhere ? [elsewhere.id, `Patchbench: running, ${plural(elsewhere.sampleCount, 'sample')}`] : []);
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
    runner.onDidProgress(({ id, text }) => {
      if (text) progress.set(id, text);
      else progress.delete(id);
      void update();
    }),
  );
  return { update, dispose: () => void all.dispose() };
}
