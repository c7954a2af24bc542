/** For a front end that shows a run on other machines as if it were conducted here. */
import { setTimeout as sleep } from 'node:timers/promises';
import type { Planned } from '../plan/plan';
import type { Conducted, Resumption } from '../run/record';
import type { Services } from '../run/services';
import { readRun } from '../store/journal';
import { hostsStillAt } from '../store/placement';
import { launch, relaunch, tell, watch } from './anywhere';

/** For a run that was told to stop to send its last records. */
const STOPPING_MS = 30_000;

/** `cancelled` stops the run there. The services' signal ends only the watching, as when this machine shuts down. */
export async function startAndAttend(
  planned: Planned,
  hosts: string[],
  services: Services,
  cancelled: AbortSignal,
): Promise<Conducted> {
  const starting = { ...services, signal: AbortSignal.any([services.signal, cancelled]) };
  return attend(await launch(planned, hosts, starting), services, cancelled);
}

/** One whose end has not been copied here may be going on there, and is first caught up with. */
export async function resumeAndAttend(
  id: string,
  how: Resumption,
  services: Services,
  cancelled: AbortSignal,
): Promise<Conducted> {
  if (await hostsStillAt(services.home, await readRun(services.home, id))) {
    const conducted = await attend(id, services, cancelled);
    if (conducted.run.status !== 'interrupted' || cancelled.aborted) return conducted;
  }
  await relaunch(id, services, how);
  return attend(id, services, cancelled);
}

async function attend(id: string, services: Services, cancelled: AbortSignal): Promise<Conducted> {
  services.emit({ type: 'saved', runId: id });
  const leaving = new AbortController();
  function stop(): void {
    tell(id, 'stop', services)
      .then(() => sleep(STOPPING_MS, undefined, { ref: false }))
      .then(
        () => leaving.abort(),
        (error: unknown) => leaving.abort(error),
      );
  }
  if (cancelled.aborted) stop();
  cancelled.addEventListener('abort', stop);
  try {
    return await watch(id, { ...services, signal: AbortSignal.any([services.signal, leaving.signal]) });
  } finally {
    cancelled.removeEventListener('abort', stop);
  }
}
