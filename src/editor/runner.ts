import * as vscode from 'vscode';
import { currentFailures } from '../model/facts';
import { formatDuration } from '../model/format';
import type { Request } from '../model/request';
import { planSummary } from '../report/plan';
import { resumeRun, startRun, type Conducted, type MorePairs } from '../run/conduct';
import { estimateSampling } from '../run/estimate';
import type { Host } from '../run/host';
import { planRun, requireWorkloads } from '../run/plan';
import { editorHost } from './host';
import type { Library } from './library';
import { log, plainText, showError } from './log';
import { configuredHome } from './settings';
import { runStepAsTask } from './tasks';

/** Conducts this window's runs, each under a progress notification that can cancel it. */
export interface Runner {
  start(folder: vscode.WorkspaceFolder, request: Request): Promise<void>;
  resume(folder: vscode.WorkspaceFolder, id: string, more?: MorePairs[]): Promise<void>;
  /** One run, or all. False if this window has no such run. */
  cancel(id?: string): boolean;
  /** When all have stopped and cleaned up. */
  stopAll(): Promise<unknown>;
  /** The run has an id, and can be shown. */
  onDidBegin: vscode.Event<string>;
  /** Without text once the run has ended. */
  onDidProgress: vscode.Event<{ id: string; text?: string }>;
}

// Longer than this, and the user is asked first.
const LONG_RUN_SECONDS = 600;

export function createRunner(library: Library): Runner {
  const began = new vscode.EventEmitter<string>();
  const progressed = new vscode.EventEmitter<{ id: string; text?: string }>();
  const live = new Set<{ id?: string; controller: AbortController; done?: Thenable<unknown> }>();

  async function conduct(
    folder: vscode.WorkspaceFolder,
    summary: string,
    work: (host: Host) => Promise<Conducted>,
  ): Promise<void> {
    const job: { id?: string; controller: AbortController; done?: Thenable<unknown> } = {
      controller: new AbortController(),
    };
    const options = {
      location: vscode.ProgressLocation.Notification,
      title: 'Patchbench',
      cancellable: true,
    };
    const done = vscode.window.withProgress(options, (progress, token) => {
      token.onCancellationRequested(() => job.controller.abort());
      // With an increment the bar stands still. An endless animation would take CPU from the samples.
      let percent = 1;
      const startedAt = Date.now();
      progress.report({ message: summary, increment: percent });
      return work(
        editorHost(
          job.controller.signal,
          (step) => runStepAsTask(folder, step, job.controller),
          (event) => {
            if (event.type === 'saved') {
              if (!job.id) began.fire((job.id = event.run.id));
              return void library.refresh();
            }
            log().info(event.message);
            if (event.type === 'notice')
              return void vscode.window.showWarningMessage(plainText(event.message));
            const text =
              event.message +
              (event.remainingSeconds ? `, ${formatDuration(event.remainingSeconds)} left` : '');
            const spentSeconds = (Date.now() - startedAt) / 1000;
            const share = spentSeconds / (spentSeconds + (event.remainingSeconds ?? Infinity));
            const increment = Math.max(0, share * 100 - percent);
            percent += increment;
            progress.report({
              message: plainText(event.phase === 'build' ? `${text}. ${summary}` : text),
              increment,
            });
            progressed.fire({ id: job.id ?? '', text });
          },
        ),
      );
    });
    live.add(Object.assign(job, { done }));
    try {
      const { run, error } = await done;
      const failure = error ?? currentFailures(run)[0]?.message;
      if (failure !== undefined) showError(failure);
      else if (run.status === 'interrupted')
        void vscode.window.showInformationMessage(
          'Patchbench: the run was cancelled. Its samples are kept, and it can be resumed.',
        );
    } finally {
      live.delete(job);
      progressed.fire({ id: job.id ?? '' });
    }
  }

  function cancel(id?: string): boolean {
    const jobs = [...live].filter((job) => !id || job.id === id);
    for (const { controller } of jobs) controller.abort();
    return jobs.length > 0;
  }

  return {
    async start(folder, request) {
      const planned = await vscode.window.withProgress(
        { location: vscode.ProgressLocation.Window, title: 'Patchbench: planning' },
        () => planRun(request),
      );
      requireWorkloads(planned.plan);
      const estimate = await estimateSampling(configuredHome(), planned.plan);
      const summary = planSummary(planned.plan, estimate);
      log().info([summary, ...planned.plan.notes].join('\n'));
      if (
        estimate.leastSeconds > LONG_RUN_SECONDS &&
        !(await vscode.window.showInformationMessage(summary, { modal: true }, 'Start'))
      )
        return;
      await conduct(folder, summary, (host) => startRun(planned, host));
    },
    resume: (folder, id, more) => conduct(folder, `Resuming run ${id}.`, (host) => resumeRun(id, host, more)),
    cancel,
    stopAll() {
      cancel();
      return Promise.allSettled([...live].map(({ done }) => Promise.resolve(done)));
    },
    onDidBegin: began.event,
    onDidProgress: progressed.event,
  };
}
