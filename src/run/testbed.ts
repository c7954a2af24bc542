/** The one owner of the machine. It lends builds, disks and servers to the phases of a job. */
import { once } from 'es-toolkit';
import { diskState } from '../disk/disk';
import { startHelper, type HelperSession } from '../disk/helper-session';
import { openRepository, type Repository } from '../git/repository';
import { sweep } from '../machine/clean';
import { takeMachine } from '../machine/lock';
import { control } from '../model/controls';
import type { Emit } from '../model/events';
import type { DiskChoice } from '../model/options';
import type { Plan } from '../model/plan';
import type { FactOf, Run } from '../model/run';
import type { Search } from '../model/suggestion';
import { buildSides } from '../prepare/builds';
import { journalInMemory, type Journal } from '../store/journal';
import { newRun } from '../store/store';
import { requireTools } from '../system/tools';
import type { Workload } from '../workload/parse';
import { builderFor } from './builder';
import { loadsFor } from './choose-loads';
import { measureRun } from './measure-run';
import type { Holdings, Services } from './services';
import { shortScriptFor } from './shorten-run';
import { suggestWorkloads } from './suggest';
import { comparePlansOfRun } from './compare-plans-run';
import { exploreRun } from './explore-run';

export interface Testbed extends Pick<Holdings, 'home' | 'cacheCapBytes' | 'signal' | 'emit'> {
  repo: Repository;
  /** Fills the cache with a plan's builds. */
  build(plan: Plan): Promise<unknown>;
  /** Finds the workloads that run a plan's changes. */
  search(plan: Plan): Promise<Search>;
  /** Nothing if it finds no other script that fails in the same way. */
  shorten(run: Run, failure: FactOf<'failure'>): Promise<string | undefined>;
  chooseLoads(plan: Plan): Promise<Workload[]>;
  /** Saves how far it has got, and what it finds. The seconds are for all sides, and all starts of the job. */
  explore(journal: Journal, seconds: number): Promise<void>;
  /** The same for a comparison of query plans. */
  comparePlans(journal: Journal, seconds: number): Promise<void>;
  /** The journal may be the job's own, or one in memory for figures that only guide it. */
  measure(journal: Journal, emit?: Emit): Promise<void>;
}

/** `what` is told to whoever has to wait for the machine meanwhile. */
export async function withTestbed<T>(
  run: Pick<Run, 'plan' | 'facts'>,
  what: string,
  services: Services,
  use: (testbed: Testbed, holdings: Holdings) => Promise<T>,
): Promise<T> {
  const { home, signal, emit } = services;
  await requireTools('build');
  const builder = await builderFor(run, services);
  await using _machine = await takeMachine(what, home, signal, emit);
  await sweep(home);
  await using repo = await openRepository(run.plan.repo);

  let helper: HelperSession | undefined;
  await using _helper = { [Symbol.asyncDispose]: async () => helper?.[Symbol.asyncDispose]() };
  const tellOnce = once(() => tellOfLeftDisk(emit));
  async function helperFor(disk: DiskChoice): Promise<HelperSession | undefined> {
    if (!helper) await (disk === 'local' ? tellOnce() : requireTools('delayed disk'));
    return disk === 'local' ? undefined : (helper ??= await startHelper('session', services));
  }
  const holdings: Holdings = { ...services, repo, builder, helperFor };
  const testbed: Testbed = {
    ...holdings,
    build: (plan) => buildSides(repo, builder, journalInMemory(newRun(plan)), emit),
    search: (plan) => suggestWorkloads(holdings, plan),
    shorten: (own, failure) => shortScriptFor(holdings, own, failure),
    chooseLoads: (plan) => loadsFor(holdings, plan),
    explore: (journal, seconds) => exploreRun(holdings, journal, seconds),
    comparePlans: (journal, seconds) => comparePlansOfRun(holdings, journal, seconds),
    measure: (journal, own = emit) => measureRun({ ...holdings, emit: own }, journal),
  };
  return await use(testbed, holdings);
}

async function tellOfLeftDisk(emit: Emit): Promise<void> {
  const message = `An earlier run left its delayed disk. ${control('"patchbench clean"')} takes it down.`;
  if ((await diskState()).present) emit({ type: 'notice', message });
}
