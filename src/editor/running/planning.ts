/** From a request to a plan that can be started. */
import { isString } from 'es-toolkit';
import * as vscode from 'vscode';
import { control } from '../../model/controls';
import { InputError, messageOf } from '../../model/errors';
import type { Request } from '../../model/request';
import { planRun, type Planned } from '../../plan/plan';
import { requireWorkloads } from '../../plan/workloads';
import { addWorkloadProblems } from './problems';

/** Another base may be all that the request needs. */
export class UnfitBase extends InputError {}

/** Nothing if the user cancels. */
export async function planWithProgress(request: Request): Promise<Planned | undefined> {
  const controller = new AbortController();
  const { Notification, Window } = vscode.ProgressLocation;
  const options = request.commitfest
    ? { location: Notification, title: 'Patchbench: fetching the CommitFest entry', cancellable: true }
    : { location: Window, title: 'Patchbench: planning' };
  let planned: Planned | undefined;
  try {
    planned = await vscode.window.withProgress(options, (_, token) => {
      token.onCancellationRequested(() => controller.abort());
      return planRun(request, controller.signal);
    });
    controller.signal.throwIfAborted();
    requireWorkloads(planned.plan);
    return planned;
  } catch (error) {
    if (controller.signal.aborted) return undefined;
    const message = messageOf(error);
    addWorkloadProblems(message, request.workloads?.filter(isString));
    const isUnchanged = planned?.plan.sides.every(({ changes }) => changes.length === 0);
    throw isUnchanged || message.includes(control('--base')) ? new UnfitBase(message) : error;
  }
}
