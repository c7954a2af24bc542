import * as vscode from 'vscode';
import { planRun } from '../../plan/plan';
import { prebuild } from '../../prepare/builds';
import { checkouts, requireTrust } from '../checkouts';
import { configuredConditions } from '../settings';
import { editorHost } from './services';
import { createTask, runStepInto } from './tasks';

/** Offers the build of a run by itself: to see compiler errors, or to have it done ahead of time. */
export const buildTaskProvider: vscode.TaskProvider = {
  provideTasks: () => checkouts().map((folder) => buildTask(folder, {}, 'Build base and working tree')),
  resolveTask: ({ scope, definition, name }) =>
    typeof scope === 'object' ? buildTask(scope, definition, name) : undefined,
};

function buildTask(
  folder: vscode.WorkspaceFolder,
  definition: Partial<vscode.TaskDefinition> & { base?: string },
  title: string,
): vscode.Task {
  return createTask(folder, definition, title, async (write, signal) => {
    requireTrust();
    const { plan } = await planRun({
      repo: folder.uri.fsPath,
      base: definition.base,
      conditions: configuredConditions(folder.uri),
    });
    const host = editorHost(
      signal,
      (step) => runStepInto(step, write, signal),
      (event) => 'message' in event && write(`${event.message}\n`),
    );
    await prebuild(plan, host);
    write('Both sides are built.\n');
    return true;
  });
}
