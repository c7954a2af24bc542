import * as vscode from 'vscode';
import { checkouts } from './editor/checkouts';
import { benchmarkCommands } from './editor/commands/benchmark';
import { machineCommands } from './editor/commands/machine';
import { registerCommands } from './editor/commands/register';
import { storedRunCommands } from './editor/commands/stored';
import { SCHEME, storedFiles } from './editor/diff';
import { registerLenses } from './editor/lenses';
import { openLibrary } from './editor/library';
import { guarded } from './editor/log';
import { createPanel, PANEL_TYPE } from './editor/panel';
import { markReach } from './editor/reach-marks';
import { handlePageAction } from './editor/run-actions';
import { createRunner, type Runner } from './editor/runner';
import { createRunsView } from './editor/runs-view';
import { createStatusBar } from './editor/status-bar';
import { buildTaskProvider } from './editor/task-provider';
import { TASK_TYPE } from './editor/tasks';

let activeRunner: Runner | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const library = openLibrary();
  const runner = (activeRunner = createRunner(library));
  const marks = markReach(library);
  const panel = createPanel(library, (result, message) => handlePageAction(runner, marks, result, message));
  const statusBar = createStatusBar(library, runner);
  function noticeCheckouts(): void {
    const hasCheckout = checkouts().length > 0;
    void vscode.commands.executeCommand('setContext', 'patchbench.hasCheckout', hasCheckout);
    if (hasCheckout) void statusBar.update();
  }

  context.subscriptions.push(
    library,
    marks,
    panel,
    statusBar,
    createRunsView(library),
    registerLenses(library),
    runner.onDidBegin(guarded((id: string) => panel.show(id))),
    runner.onDidProgress(({ id, text }) => panel.showProgress(id, text ?? '')),
    vscode.window.registerWebviewPanelSerializer(PANEL_TYPE, panel),
    vscode.workspace.registerFileSystemProvider(SCHEME, storedFiles, { isReadonly: true, isCaseSensitive: true }),
    vscode.workspace.onDidChangeWorkspaceFolders(noticeCheckouts),
    vscode.tasks.registerTaskProvider(TASK_TYPE, buildTaskProvider),
    ...registerCommands({
      ...benchmarkCommands(runner, context.workspaceState),
      ...storedRunCommands(library, runner, panel),
      ...machineCommands(() => statusBar.update()),
    }),
  );
  noticeCheckouts();
}

export async function deactivate(): Promise<void> {
  await activeRunner?.stopAll();
}
