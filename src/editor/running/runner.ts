import { setTimeout as sleep } from 'node:timers/promises';
import { isEqual } from 'es-toolkit';
import * as vscode from 'vscode';
import { messageOf } from '../../model/errors';
import type { RunEvent } from '../../model/events';
import { currentFailures } from '../../model/facts';
import { formatDuration } from '../../model/format';
import type { Plan } from '../../model/plan';
import type { Request } from '../../model/request';
import type { Search } from '../../model/suggestion';
import { estimateSampling, planSummary } from '../../plan/estimate';
import type { Planned } from '../../plan/plan';
import type { Conducted, Resumption } from '../../run/record';
import { conductInWorker, type Host } from '../../worker/client';
import type { Call, Calls } from '../../worker/protocol';
import { log, plainText, showError } from '../log';
import type { RunList } from '../runs/run-list';
import { configuredHome, setting } from '../settings';
import { planWithProgress } from './planning';
import { addWorkloadProblems, clearProblems } from './problems';
import { editorServices } from './services';
import { closeFailedSteps, showStepAsTask } from './tasks';

/** Conducts this window's runs, each under a progress notification that can cancel it. */
export interface Runner {
  start(folder: vscode.WorkspaceFolder, request: Request, hooks?: Hooks): Promise<void>;
  resume(folder: vscode.WorkspaceFolder, id: string, how: Resumption): Promise<void>;
  /** Nothing if it is cancelled, by the user or through `controller`. */
  search(
    folder: vscode.WorkspaceFolder,
    plan: Plan,
    controller: AbortController,
  ): Promise<Search | undefined>;
  /** One run, or all. False if this window has no such run. */
  cancel(id?: string): boolean;
  /** For a window that is closing. Its runs go on by themselves, and this waits for those that cannot. */
  leave(): Promise<unknown>;
  /** The run has an id, and can be shown. So it is when it is asked for again. */
  onDidBegin: vscode.Event<string>;
  /** Not for a run that the window has left. */
  onDidEnd: vscode.Event<string>;
  /** Without text once the run has ended. */
  onDidProgress: vscode.Event<{ id: string; text?: string }>;
}

interface Hooks {
  /** Unless the request is refused. */
  onPlanned?: () => unknown;
  onStored?: (id: string) => unknown;
}

interface LiveRun extends Pick<Hooks, 'onStored'> {
  /** Known once something is saved. */
  id?: string;
  resumes?: string;
  controller: AbortController;
}

// Longer than this, and the user is asked first.
const LONG_RUN_SECONDS = 600;
const SEARCHING = 'Searching for workloads that run the patch.';
const CANCELLED = 'Patchbench: the run was cancelled before it began.';
const COMPARING = 'Comparing query plans.';
// A window whose connection has dropped shows nothing, and must not hold up the run.
const LONGEST_SETTLING_MS = 5000;

/** `settle` resolves when the window has shown what has been saved. */
export function createRunner(runList: RunList, settle: () => Promise<void>): Runner {
  const [began, ended] = [new vscode.EventEmitter<string>(), new vscode.EventEmitter<string>()];
  const progressed = new vscode.EventEmitter<{ id: string; text?: string }>();
  const live = new Map<LiveRun, Promise<unknown>>();
  const started = new Map<Plan, LiveRun>();
  const leaving = new AbortController();

  function hostFor(folder: vscode.WorkspaceFolder, run: LiveRun, showProgress: ShowProgress): Host {
    function emit(event: RunEvent): void {
      if (event.type === 'saved') {
        if (!run.id) {
          progressed.fire({ id: '' });
          run.onStored?.(event.runId);
          began.fire((run.id = event.runId));
        }
        return void runList.refresh();
      }
      log().info(event.message);
      if (event.type === 'notice') void vscode.window.showWarningMessage(plainText(event.message));
      if (event.type === 'progress') progressed.fire({ id: run.id ?? '', text: showProgress(event) });
    }
    return {
      ...editorServices(run.controller.signal, emit),
      showStep: (step) => showStepAsTask(folder, step, run.controller),
      settle: () => Promise.race([settle(), sleep(LONGEST_SETTLING_MS)]),
      leaving: leaving.signal,
    };
  }

  async function perform<Name extends keyof Calls>(
    folder: vscode.WorkspaceFolder,
    summary: string,
    call: Call<Name>,
    run: LiveRun = { controller: new AbortController() },
  ): Promise<Awaited<ReturnType<Calls[Name]>> | undefined> {
    closeFailedSteps();
    const done = withRunProgress(summary, run.controller, (showProgress) =>
      conductInWorker(call, hostFor(folder, run, showProgress)),
    );
    live.set(run, done);
    try {
      return await done;
    } catch (error) {
      if (leaving.signal.aborted) return undefined;
      if (!run.controller.signal.aborted) throw error;
      if (call.name !== 'suggest') void vscode.window.showInformationMessage(CANCELLED);
      return undefined;
    } finally {
      // A build task would outlive an engine that was killed.
      run.controller.abort();
      live.delete(run);
      progressed.fire({ id: run.id ?? '' });
      if (run.id && !leaving.signal.aborted) ended.fire(run.id);
    }
  }

  function cancel(id?: string): boolean {
    const runs = [...live.keys()].filter((run) => !id || run.id === id);
    for (const { controller } of runs) controller.abort();
    return runs.length > 0;
  }

  async function conduct(folder: vscode.WorkspaceFolder, planned: Planned, run: LiveRun): Promise<void> {
    const { plan } = planned;
    const estimate = await estimateSampling(configuredHome(), plan);
    const isSearch = plan.search && !plan.search.isPicked;
    const summary = isSearch ? SEARCHING : plan.queryPlans?.isAlone ? COMPARING : planSummary(plan, estimate);
    const isLong = summary !== COMPARING && estimate.leastSeconds > LONG_RUN_SECONDS;
    if (isLong && !(await vscode.window.showInformationMessage(summary, { modal: true }, 'Start'))) return;
    tellOutcome(await perform(folder, summary, { name: 'start', args: [planned, setting('hosts')] }, run));
  }

  return {
    async start(folder, request, { onPlanned, onStored } = {}) {
      if (started.size === 0) clearProblems();
      const planned = await planWithProgress(request);
      if (!planned) return;
      const [, twin] = [...started].find(([plan]) => isEqual(plan, planned.plan)) ?? [];
      if (twin) return void (twin.id && began.fire(twin.id));
      const run = { onStored, controller: new AbortController() };
      started.set(planned.plan, run);
      try {
        await onPlanned?.();
        await conduct(folder, planned, run);
      } finally {
        started.delete(planned.plan);
      }
    },
    async resume(folder, id, how) {
      // The second click of a double click.
      if ([...live.keys()].some((other) => (other.id ?? other.resumes) === id)) return;
      clearProblems();
      const run = { resumes: id, controller: new AbortController() };
      tellOutcome(await perform(folder, `Resuming run ${id}.`, { name: 'resume', args: [id, how] }, run));
    },
    search(folder, plan, controller) {
      clearProblems();
      return perform(folder, SEARCHING, { name: 'suggest', args: [plan] }, { controller });
    },
    cancel,
    leave() {
      leaving.abort();
      return Promise.allSettled(live.values());
    },
    onDidBegin: began.event,
    onDidEnd: ended.event,
    onDidProgress: progressed.event,
  };
}

function tellOutcome(outcome?: Conducted): void {
  if (!outcome) return;
  const { run, error, isCancelled } = outcome;
  const failures = [error ?? [], currentFailures(run).map(({ message }) => message)].flat();
  for (const each of failures) {
    addWorkloadProblems(
      messageOf(each),
      run.plan.workloads.map(({ path }) => path),
    );
  }
  if (failures.length > 0) showError(failures[0]);
  else if (isCancelled) {
    const state = run.status === 'complete' ? 'is still complete' : 'can be resumed';
    void vscode.window.showInformationMessage(
      `Patchbench: the run was cancelled. What it had found is kept, and it ${state}.`,
    );
  }
}

/** Gives the text that it showed. */
type ShowProgress = (event: Extract<RunEvent, { type: 'progress' }>) => string;

/** Does `work` under a notification whose Cancel button aborts `controller`. */
async function withRunProgress<T>(
  summary: string,
  controller: AbortController,
  work: (showProgress: ShowProgress) => Promise<T>,
): Promise<T> {
  const options = { location: vscode.ProgressLocation.Notification, title: 'Patchbench', cancellable: true };
  return vscode.window.withProgress(options, (progress, token) => {
    token.onCancellationRequested(() => controller.abort());
    // With an increment the bar stands still. An endless animation would take CPU from the samples.
    let percent = 1;
    const startedAt = Date.now();
    progress.report({ message: summary, increment: percent });
    return work(({ activity, message, remainingSeconds }) => {
      const text = message + (remainingSeconds ? `, ${formatDuration(remainingSeconds)} left` : '');
      const spentSeconds = (Date.now() - startedAt) / 1000;
      const share = spentSeconds / (spentSeconds + (remainingSeconds ?? Infinity));
      const increment = Math.max(0, share * 100 - percent);
      percent += increment;
      progress.report({ message: plainText(activity === 'build' ? `${text}. ${summary}` : text), increment });
      return text;
    });
  });
}
