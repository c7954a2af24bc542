/** A run outlives the window that started it. The next window on its checkout returns to it. */
import * as vscode from 'vscode';
import { checkoutAt } from '../checkouts';
import type { Panel } from '../page/panel';
import { runningIn, type RunList } from '../runs/run-list';
import type { StatusBar } from '../runs/status-bar';
import type { Runner } from './runner';

const CONDUCTED = 'conductedRun';

/** Remembers a run for as long as this window conducts it. */
export function rememberConducted(runner: Runner, memory: vscode.Memento): vscode.Disposable {
  return vscode.Disposable.from(
    runner.onDidBegin((id) => memory.update(CONDUCTED, id)),
    runner.onDidEnd((id) => memory.get(CONDUCTED) === id && memory.update(CONDUCTED, undefined)),
  );
}

/** Shows the run that the last window left, however it has ended, or else one that is going on in this checkout. */
export async function pickUp(
  runList: RunList,
  panel: Panel,
  statusBar: StatusBar,
  memory: vscode.Memento,
): Promise<void> {
  const leftId = memory.get<string>(CONDUCTED);
  const listed = await runList.list();
  const left = listed.find((each) => each.id === leftId && 'run' in each);
  // The oldest has the machine, and a bisection is older than the run that confirms its suspect.
  const run = left ?? runningIn(listed).findLast(({ plan }) => checkoutAt(plan.repo));
  if (left && memory.get(CONDUCTED) === leftId) await memory.update(CONDUCTED, undefined);
  if (!run) return;
  statusBar.remindOf(run.id);
  await panel.show(run.id);
}
