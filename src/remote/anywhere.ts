/** The steps of a job that are the same whether it is conducted here or on other machines. */
import type { Planned } from '../plan/plan';
import { asConducted, detachJob } from '../run/detach';
import { storeJob } from '../run/job';
import type { Conducted, Resumption } from '../run/record';
import type { Services } from '../run/services';
import { followRun, stopRun } from '../store/following';
import { hasWriter, readRun } from '../store/journal';
import { readPlacement } from '../store/placement';
import { callToConfirm } from '../store/store';
import { followHosts } from './follow';
import { resumeOnHosts, startOnHosts, tellHosts } from './send';

/** With no hosts, it is here. Gives the run's id as soon as it goes on by itself. */
export async function launch(planned: Planned, hosts: string[], services: Services): Promise<string> {
  if (hosts.length > 0) return startOnHosts(planned, hosts, services);
  const { id } = await storeJob(planned, services);
  await detachJob(id, services);
  return id;
}

export async function relaunch(id: string, services: Services, how: Resumption = {}): Promise<void> {
  const placement = await readPlacement(services.home, id);
  await (placement
    ? resumeOnHosts(placement, services, { ...how, repo: undefined })
    : detachJob(id, services, how));
}

/** An abort ends only the watching. */
export async function watch(id: string, services: Services): Promise<Conducted> {
  const { home, signal, emit } = services;
  const placement = await readPlacement(home, id);
  // Where another process is copying the run from its hosts, that copy is followed.
  if (placement && !(await hasWriter(home, id))) {
    return asConducted(await followHosts(id, placement, services));
  }
  let said = '';
  await followRun(home, id, signal, (message) => {
    if (message && message !== said) {
      emit({ type: 'progress', activity: 'sample', message: (said = message) });
    }
  });
  return asConducted(await readRun(home, id));
}

export type Telling = Pick<Services, 'home' | 'signal' | 'emit'>;

export async function tell(id: string, what: 'stop' | 'confirm', services: Telling): Promise<void> {
  const placement = await readPlacement(services.home, id);
  if (placement) return tellHosts(placement, what, services);
  return (what === 'stop' ? stopRun : callToConfirm)(services.home, id);
}
