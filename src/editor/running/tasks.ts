import * as vscode from 'vscode';
import type { BuildStep } from '../../meson/build-folder';
import { messageOf } from '../../model/errors';
import { formatCommand } from '../../model/format';
import { planRun } from '../../plan/plan';
import { withTestbed } from '../../run/testbed';
import { runCommand, type Outcome } from '../../system/processes';
import { checkouts, requireTrust } from '../checkouts';
import { TASK_TYPE } from '../entry-points';
import { configuredOptions } from '../settings';
import { addCompilerProblems, clearProblems } from './problems';
import { editorServices } from './services';

/** Resolves to whether it went well. `signal` is aborted if the user ends the task. */
type TaskWork = (write: (text: string) => void, signal: AbortSignal) => Promise<boolean>;

/** A task that does `work` in the extension host. Its processes are then our children, and end with us. */
function createTask(
  folder: vscode.WorkspaceFolder,
  definition: object,
  title: string,
  work: TaskWork,
): vscode.Task {
  const execution = new vscode.CustomExecution(() => {
    const [written, closed] = [new vscode.EventEmitter<string>(), new vscode.EventEmitter<number>()];
    const ended = new AbortController();
    const write = (text: string): void => written.fire(text.replace(/\r?\n/g, '\r\n'));
    async function run(): Promise<void> {
      const ok = await work(write, ended.signal).catch((error: unknown) => write(`${messageOf(error)}\n`));
      // VS Code loses the output of a task that ends at once.
      setTimeout(() => closed.fire(ok ? 0 : 1), ok ? 50 : 500);
    }
    return Promise.resolve({
      onDidWrite: written.event,
      onDidClose: closed.event,
      open: () => void run(),
      close: () => ended.abort(),
    });
  });
  const typed = { type: TASK_TYPE, ...definition };
  const task = new vscode.Task(typed, folder, title, 'Patchbench', execution, []);
  task.group = vscode.TaskGroup.Build;
  task.presentationOptions = { focus: false, showReuseMessage: false };
  return task;
}

async function runStepInto(
  folder: vscode.WorkspaceFolder,
  step: BuildStep,
  write: (text: string) => void,
  signal: AbortSignal,
): Promise<Outcome> {
  write(`${formatCommand(step.shown ?? step.argv).slice(0, 300)}\n`);
  const outcome = await runCommand(step, { signal, onOutput: write });
  await addCompilerProblems(folder.uri.fsPath, step, outcome.output);
  return outcome;
}

/** Ending the task in the terminal cancels the run. */
export async function runStepAsTask(
  folder: vscode.WorkspaceFolder,
  step: BuildStep,
  run: AbortController,
): Promise<Outcome> {
  run.signal.throwIfAborted();
  let outcome: Promise<Outcome> | undefined;
  const task = createTask(folder, { step: step.title }, step.title, async (write, signal) => {
    const cancel = (): void => run.abort();
    signal.addEventListener('abort', cancel);
    outcome = runStepInto(folder, step, write, run.signal).finally(() =>
      signal.removeEventListener('abort', cancel),
    );
    return (await outcome).ok;
  });
  // It must not come up over the result.
  if (step.isIncidental) task.presentationOptions.reveal = vscode.TaskRevealKind.Never;
  let listener: vscode.Disposable | undefined;
  const finished = new Promise<void>((resolve) => {
    listener = vscode.tasks.onDidEndTask(({ execution }) => execution.task.name === task.name && resolve());
    run.signal.addEventListener('abort', () => resolve());
  });
  try {
    await vscode.tasks.executeTask(task);
    await finished;
  } finally {
    listener?.dispose();
  }
  return outcome ?? { ok: false, output: 'The task was ended before it began.' };
}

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
    clearProblems();
    const { plan } = await planRun({
      repo: folder.uri.fsPath,
      base: definition.base,
      conditions: configuredOptions(folder.uri),
    });
    const services = editorServices(
      signal,
      (step) => runStepInto(folder, step, write, signal),
      (event) => 'message' in event && write(`${event.message}\n`),
    );
    await withTestbed({ plan, facts: [] }, 'a build', services, (testbed) => testbed.build(plan));
    write('Both sides are built.\n');
    return true;
  });
}
