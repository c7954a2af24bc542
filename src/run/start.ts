/** Starting and resuming a run. */
import { openRepository } from '../git/repository';
import { takeMachine } from '../machine/lock';
import { cannotResume } from '../model/errors';
import { factsOf } from '../model/facts';
import { countsInstructions } from '../model/options';
import type { Plan } from '../model/plan';
import { requireRoomForLoads } from '../plan/loads';
import type { Planned } from '../plan/plan';
import { requireWorkloads } from '../plan/workloads';
import { buildSides } from '../prepare/builds';
import { journalInMemory, openJournal } from '../store/journal';
import { newRun, storeRun } from '../store/store';
import { makeHome } from '../system/paths';
import { describeMachine } from '../system/procfs';
import { findInstructionCounters, requirePerf, requireTools } from '../system/tools';
import { conductBisection } from './bisect';
import { builderFor } from './builder';
import { conductRun } from './conduct';
import { amended, conductAndRecord, type Conducted, type Resumption } from './record';
import type { Services } from './services';

export async function startRun({ plan, blobs, faults }: Planned, services: Services): Promise<Conducted> {
  requireWorkloads(plan);
  await requireToolsFor(plan);
  await requireRoomForLoads(plan, services.home, services.cacheCapBytes);
  await makeHome(services.home);
  const run = newRun(plan);
  await storeRun(services.home, run, blobs);
  await using journal = await openJournal(services.home, run.id, () =>
    services.emit({ type: 'saved', runId: run.id }),
  );
  return await conductAndRecord(journal, services, async () => {
    for (const { workload, ...fault } of faults) {
      const caseId = plan.cases.find((each) => each.workload === workload)?.id ?? '';
      await journal.save({ type: 'failure', caseId, ...fault });
    }
    await conductorOf(plan)(journal, services);
  });
}

/** Goes on from the next pair of each unfinished case, and tries failed ones again. */
export async function resumeRun(
  id: string,
  services: Services,
  { more = [], ...changes }: Resumption = {},
): Promise<Conducted> {
  await using journal = await openJournal(services.home, id, () =>
    services.emit({ type: 'saved', runId: id }),
  );
  const { run } = journal;
  if (run.status === 'complete' && more.length === 0) return { run };
  const now = describeMachine();
  for (const { machine: then } of factsOf(run, 'machine')) {
    const aspect = (['host', 'cpu', 'cores', 'kernel', 'governor'] as const).find(
      (each) => then[each] !== now[each],
    );
    if (aspect) throw cannotResume(`the machine's ${aspect} was ${then[aspect]}, and is now ${now[aspect]}`);
  }
  await requireToolsFor(run.plan);
  run.plan = amended(run.plan, changes);
  return await conductAndRecord(journal, services, conductorOf(run.plan), more);
}

/** Fills the cache with a plan's builds, and stores no run. */
export async function prebuild(plan: Plan, services: Services): Promise<void> {
  const { home, signal, emit } = services;
  await requireTools('build');
  await using _machine = await takeMachine('a build', home, signal, emit);
  await using repo = await openRepository(plan.repo);
  const journal = journalInMemory(newRun(plan));
  await buildSides(repo, await builderFor(journal.run, services), journal, emit);
}

function conductorOf({ commits }: Plan): typeof conductRun {
  return commits ? conductBisection : conductRun;
}

export async function requireToolsFor({ disk, conditions }: Plan): Promise<void> {
  await requireTools('build', ...(disk === 'local' ? [] : (['delayed disk'] as const)));
  if (conditions.profile) await requirePerf();
  if (countsInstructions(conditions)) await findInstructionCounters();
}
