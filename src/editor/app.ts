import type * as vscode from 'vscode';
import { checkouts } from './checkouts';
import { benchmarkCommands } from './commands/benchmark';
import { machineCommands } from './commands/machine';
import { handlePageAction } from './commands/run-actions';
import { storedRunCommands } from './commands/stored';
import type { App } from './entry-points';
import { createLenses } from './lenses/lenses';
import { guarded, log } from './log';
import { createPanel } from './page/panel';
import { markReach } from './page/reach-marks';
import { storedFiles } from './page/stored-files';
import { createRunner } from './running/runner';
import { buildTaskProvider } from './running/tasks';
import { openRunList } from './runs/run-list';
import { createRunsView } from './runs/runs-view';
import { createStatusBar } from './runs/status-bar';

/** Everything that needs the engine. It is a bundle of its own, kept out of activation. */
export function createApp(context: vscode.ExtensionContext): App {
  const runList = openRunList();
  const runner = createRunner(runList, (): Promise<void> => panel.settled());
  const marks = markReach(runList);
  const panel = createPanel(runList, (result, message) => handlePageAction(runner, marks, result, message));
  const statusBar = createStatusBar(runList, runner);
  const lenses = createLenses(runList);
  context.subscriptions.push(
    runList,
    marks,
    panel,
    statusBar,
    lenses,
    runner.onDidBegin(guarded((id: string) => panel.show(id))),
    runner.onDidProgress(({ id, text }) => panel.showProgress(id, text ?? '')),
  );
  if (checkouts().length > 0) void statusBar.update();
  const commands = {
    ...benchmarkCommands(runner, context.workspaceState),
    ...storedRunCommands(runList, runner, panel),
    ...machineCommands(() => statusBar.update()),
  };
  return {
    runCommand: guarded((name: string, args: never[]) => commands[name]?.(...args)),
    debug: (message) => log().debug(message),
    lenses,
    panel,
    runs: createRunsView(runList),
    files: storedFiles,
    tasks: buildTaskProvider,
    stop: () => runner.stopAll(),
  };
}
