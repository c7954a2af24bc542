import { debounce } from 'es-toolkit';
import * as vscode from 'vscode';
import { nameEditorControls } from '../model/controls';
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
import { openSelections } from './page/selections';
import { serveStoredFiles } from './page/stored-files';
import { pickUp, rememberConducted } from './running/pick-up';
import { createRunner } from './running/runner';
import { buildTaskProvider } from './running/tasks';
import { watchProgress } from './runs/progress';
import { openRunList } from './runs/run-list';
import { createRunsView } from './runs/runs-view';
import { createStatusBar } from './runs/status-bar';
import { reviewSettings } from './settings';

/** Everything that needs the engine. It is a bundle of its own, kept out of activation. */
export function createApp(context: vscode.ExtensionContext): App {
  nameEditorControls();
  const memory = context.workspaceState;
  const runList = openRunList(memory);
  const selections = openSelections(memory);
  const runner = createRunner(runList, (): Promise<void> => panel.settled());
  const progress = watchProgress(runList, runner);
  const panel = createPanel(runList, selections, progress, (result, message) =>
    handlePageAction({ runner, runList }, result, message),
  );
  const statusBar = createStatusBar(runList, progress);
  const lenses = createLenses(runList, selections);
  // Later, because a setting is saved at every key that is typed into it.
  const checkLater = debounce(() => void guarded(reviewSettings)(), 2000);
  checkLater();
  context.subscriptions.push(
    runList,
    selections,
    markReach(runList, selections),
    vscode.workspace.onDidChangeConfiguration(
      (event) => event.affectsConfiguration('patchbench') && checkLater(),
    ),
    panel,
    statusBar,
    lenses,
    runner.onDidBegin(guarded((id: string) => panel.show(id))),
    progress,
    rememberConducted(runner, memory),
  );
  if (checkouts().length > 0) {
    void statusBar.update();
    void guarded(pickUp)(runList, panel, statusBar, memory);
  }
  const commands = {
    ...benchmarkCommands(runner, memory),
    ...storedRunCommands(runList, runner, panel),
    ...machineCommands(() => statusBar.update()),
  };
  return {
    runCommand: guarded((name: string, args: never[]) => commands[name]?.(...args)),
    debug: (message) => log().debug(message),
    lenses,
    panel,
    runs: createRunsView(runList),
    files: serveStoredFiles(runList),
    tasks: buildTaskProvider,
    stop: () => runner.leave(),
  };
}
