import * as vscode from 'vscode';
import type { RunEvent } from '../../model/events';
import { formatDuration } from '../../model/format';
import { plainText } from '../log';

/** Gives the text that it showed. */
export type ShowPhase = (event: Extract<RunEvent, { type: 'phase' }>) => string;

/** Does `work` under a notification whose Cancel button aborts `controller`. */
export async function withRunProgress<T>(
  summary: string,
  controller: AbortController,
  work: (showPhase: ShowPhase) => Promise<T>,
): Promise<T> {
  const options = { location: vscode.ProgressLocation.Notification, title: 'Patchbench', cancellable: true };
  return vscode.window.withProgress(options, (progress, token) => {
    token.onCancellationRequested(() => controller.abort());
    // With an increment the bar stands still. An endless animation would take CPU from the samples.
    let percent = 1;
    const startedAt = Date.now();
    progress.report({ message: summary, increment: percent });
    return work(({ phase, message, remainingSeconds }) => {
      const text = message + (remainingSeconds ? `, ${formatDuration(remainingSeconds)} left` : '');
      const spentSeconds = (Date.now() - startedAt) / 1000;
      const share = spentSeconds / (spentSeconds + (remainingSeconds ?? Infinity));
      const increment = Math.max(0, share * 100 - percent);
      percent += increment;
      progress.report({ message: plainText(phase === 'build' ? `${text}. ${summary}` : text), increment });
      return text;
    });
  });
}
