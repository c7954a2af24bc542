import { PassThrough } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import * as vscode from 'vscode';
import type { BuildStep } from '../../meson/build-folder';
import { messageOf } from '../../model/errors';
import { formatCommand } from '../../model/format';
import { planRun } from '../../plan/plan';
import { withTestbed } from '../../run/testbed';
import { runCommand, type Outcome } from '../../system/processes';
import type { StepView } from '../../worker/client';
import { checkouts, requireTrust } from '../checkouts';
import { TASK_TYPE } from '../entry-points';
import { log } from '../log';
import { configuredOptions } from '../settings';
import { addCompilerProblems, clearProblems } from './problems';
import { editorServices } from './services';

/** Resolves to whether it went well. `signal` is aborted if the user ends the task. */
type TaskWork = (write: (text: string) => void, signal: AbortSignal) => Promise<boolean>;

// A window that is closing ends its tasks too, just before it lets go of its runs.
const CANCEL_DELAY_MS = 300;
// A window whose connection has dropped shows nothing, and must not hold up the run.
const LONGEST_CLOSING_MS = 5000;

/** The titles of the steps whose terminals show a failure. */
const failed = new Set<string>();

/** A task that does `work` in the extension host. */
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
  write(commandLine(step));
  const outcome = await runCommand(step, { signal, onOutput: write });
  await addCompilerProblems(folder.uri.fsPath, step, outcome.output);
  return outcome;
}

function commandLine({ shown, argv }: BuildStep): string {
  return `${formatCommand(shown ?? argv).slice(0, 300)}\n`;
}

/** Ending the task in the terminal cancels the run. */
export function showStepAsTask(
  folder: vscode.WorkspaceFolder,
  step: BuildStep,
  run: AbortController,
): StepView {
  const output = new PassThrough({ encoding: 'utf8' });
  output.write(commandLine(step));
  let isOk = false;
  const close = (): void => void output.end();
  run.signal.addEventListener('abort', close);
  const task = createTask(folder, { step: step.title }, step.title, async (write, signal) => {
    signal.addEventListener('abort', () => {
      if (!output.writableEnded) setTimeout(() => run.abort(), CANCEL_DELAY_MS);
    });
    for await (const text of output) write(text as string);
    return isOk;
  });
  // It must not come up over the result.
  if (step.isIncidental) task.presentationOptions.reveal = vscode.TaskRevealKind.Never;
  const finished = execute(task).catch((error: unknown) => log().error(messageOf(error)));
  return {
    write: (text) => void (output.writableEnded || output.write(text)),
    async end(outcome) {
      isOk = outcome.ok;
      if (!isOk) failed.add(step.title);
      run.signal.removeEventListener('abort', close);
      close();
      await addCompilerProblems(folder.uri.fsPath, step, outcome.output);
      await Promise.race([finished, sleep(LONGEST_CLOSING_MS)]);
    },
  };
}

async function execute(task: vscode.Task): Promise<void> {
  let listener: vscode.Disposable | undefined;
  const finished = new Promise<void>((resolve) => {
    listener = vscode.tasks.onDidEndTask(({ execution }) => execution.task.name === task.name && resolve());
  });
  try {
    await vscode.tasks.executeTask(task);
    await finished;
  } finally {
    listener?.dispose();
  }
}

/** Their errors would be read as those of the next run, which may need no build. */
export function closeFailedSteps(): void {
  for (const terminal of vscode.window.terminals) {
    if ([...failed].some((title) => terminal.name.includes(title))) terminal.dispose();
  }
  failed.clear();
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
    const services = {
      ...editorServices(signal, (event) => 'message' in event && write(`${event.message}\n`)),
      runStep: (step: BuildStep) => runStepInto(folder, step, write, signal),
    };
    await withTestbed({ plan, facts: [] }, 'a build', services, (testbed) => testbed.build(plan));
    write('Both sides are built.\n');
    return true;
  });
}
