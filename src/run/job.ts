/** A job is a stored run, from its request to its outcome. Only this file knows the order of its phases. */
import { control } from '../model/controls';
import { cannotResume, InputError } from '../model/errors';
import { factsOf, isStillLooking } from '../model/facts';
import { formatList } from '../model/format';
import { countsInstructions } from '../model/options';
import type { Plan } from '../model/plan';
import type { Run } from '../model/run';
import type { Search } from '../model/suggestion';
import { estimateSampling, planLines, planSummary } from '../plan/estimate';
import { requireRoomForLoads } from '../plan/loads';
import type { Planned } from '../plan/plan';
import { requireWorkloads } from '../plan/workloads';
import { suitesOf } from '../query-plans/given';
import { notingProgress } from '../store/following';
import { openJournal, type Journal } from '../store/journal';
import { readPlacement } from '../store/placement';
import { newRun, storeRun } from '../store/store';
import { makeHome, packageVersion } from '../system/paths';
import { describeMachine } from '../system/procfs';
import { findInstructionCounters, requirePerf, requireTools } from '../system/tools';
import { bisect } from './phases/bisect';
import { comparePlans } from './phases/compare-plans';
import { explore } from './phases/explore';
import { measure } from './phases/measure';
import type { Phase } from './phases/phase';
import { search } from './phases/search';
import { sustain } from './phases/sustain';
import { amended, conductAndRecord, type Conducted, type MorePairs, type Resumption } from './record';
import type { Services } from './services';
import { withTestbed, type Testbed } from './testbed';

const PHASES: Phase[] = [search, comparePlans, explore, sustain, bisect, measure];

export async function startJob(planned: Planned, services: Services): Promise<Conducted> {
  const { id } = await storeJob(planned, services);
  await using journal = await openJournal(services.home, id, () =>
    services.emit({ type: 'saved', runId: id }),
  );
  return await conductJob(journal, services);
}

/** Says what it will do, and stores it for whichever process is to conduct it. That may be on another machine. */
export async function storeJob({ plan, blobs }: Planned, services: Services, isForHere = true): Promise<Run> {
  const { home, emit } = services;
  requireWorkloads(plan);
  if (plan.queryPlans?.isOfWorkloads) suitesOf(plan);
  const summary =
    plan.search || plan.sustains || isStillLooking(plan)
      ? []
      : [planSummary(plan, await estimateSampling(home, plan))];
  emit({ type: 'plan', message: [...planLines(plan), ...summary].join('\n') });
  if (isForHere) {
    await requireToolsFor(plan);
    await requireRoomForLoads(plan, home, services.cacheCapBytes);
  }
  await makeHome(home);
  const run = newRun(plan);
  await storeRun(home, run, blobs);
  return run;
}

/** Goes on in whichever phase it was, from the next pair of each unfinished case, and tries failed ones again. */
export async function resumeJob(
  id: string,
  services: Services,
  { more = [], ...changes }: Resumption = {},
): Promise<Conducted> {
  const hosts = (await readPlacement(services.home, id))?.map(({ host }) => host);
  if (hosts) {
    throw new InputError(
      `Run ${id} is conducted on ${formatList(hosts)}. Resume it with ${control('"patchbench resume"')}.`,
    );
  }
  await using journal = await openJournal(services.home, id, () =>
    services.emit({ type: 'saved', runId: id }),
  );
  const { run } = journal;
  if (run.status === 'complete' && more.length === 0) return { run };
  const now = describeMachine();
  for (const { machine: then, patchbench } of factsOf(run, 'machine')) {
    if (patchbench !== packageVersion()) {
      throw cannotResume(`Patchbench ${patchbench} measured it, under its own conditions`);
    }
    const aspect = (['host', 'cpu', 'cores', 'kernel', 'governor'] as const).find(
      (each) => then[each] !== now[each],
    );
    if (aspect) throw cannotResume(`the machine's ${aspect} was ${then[aspect]}, and is now ${now[aspect]}`);
  }
  await requireToolsFor(run.plan);
  run.plan = amended(run.plan, changes);
  return await conductJob(journal, services, more);
}

function conductJob(journal: Journal, given: Services, more?: MorePairs[]): Promise<Conducted> {
  const { run } = journal;
  const services = { ...given, emit: notingProgress(given.home, run.id, given.emit) };
  const conduct = (): Promise<void> =>
    withTestbed(run, `run ${run.id}`, services, async (testbed, holdings) => {
      // Now, while the user is still there to give a password.
      await holdings.helperFor(run.plan.disk);
      await conductPhases(journal, testbed);
    });
  return conductAndRecord(journal, services.signal, PHASES, conduct, more);
}

/** A phase that is still due afterwards has met a failure, and the later ones have nothing to go on. */
export async function conductPhases(journal: Journal, testbed: Testbed): Promise<void> {
  for (const phase of PHASES) {
    if (!phase.isDue(journal.run)) continue;
    await phase.conduct(journal, testbed);
    if (phase.isDue(journal.run)) return;
  }
}

/** What a job's search would find. No run is stored. */
export function suggest(plan: Plan, services: Services): Promise<Search> {
  return withTestbed({ plan, facts: [] }, 'a search for workloads', services, (testbed) =>
    testbed.search(plan),
  );
}

async function requireToolsFor({ disk, conditions }: Plan): Promise<void> {
  await requireTools('build', ...(disk === 'local' ? [] : (['delayed disk'] as const)));
  if (conditions.profile) await requirePerf();
  if (countsInstructions(conditions)) await findInstructionCounters();
}
