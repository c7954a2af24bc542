import { openRepository } from '../git/repository';
import { sweep } from '../machine/clean';
import { takeMachine } from '../machine/lock';
import { openWorkArea } from '../machine/work-area';
import type { Schedule } from '../measure/compare';
import { measureCase } from '../measure/measure-case';
import { sum } from '../model/collections';
import { factsOf } from '../model/facts';
import { DEFAULT_SECONDS_PER_CASE, valueOrDefault } from '../model/options';
import type { Run } from '../model/run';
import { estimateSampling } from '../plan/estimate';
import { buildSides } from '../prepare/builds';
import { datasetsOf, prepareCases, reloadIfOverwritten, type PreparedCase } from '../prepare/cases';
import { provisionDisk, startHelperFor } from '../prepare/data-disk';
import type { Journal } from '../store/journal';
import { trimCache } from '../system/cache';
import { packageVersion, type Home } from '../system/paths';
import { describeMachine } from '../system/procfs';
import { builderFor } from './builder';
import type { Services } from './services';

/** Builds, loads, provisions and samples whatever of a run is not done yet. */
export async function conductRun(journal: Journal, services: Services): Promise<void> {
  const { home, cacheCapBytes, signal, emit, settle } = services;
  const { id, plan } = journal.run;
  const builder = await builderFor(journal.run, services);

  await using _machine = await takeMachine(`run ${id}`, home, signal, emit);
  await sweep(home);
  await journal.save({ type: 'machine', machine: describeMachine(), patchbench: packageVersion() });
  // Started before the builds, so that the password is asked for while the user is still there.
  await using helper = await (services.borrowHelper?.() ?? startHelperFor(plan.disk, services, emit));

  await using repo = await openRepository(plan.repo);
  const sides = await buildSides(repo, builder, journal, emit);

  await using workArea = await openWorkArea(builder);
  const timeoutSeconds = valueOrDefault(plan.conditions, 'timeoutSeconds');
  const isTimeoutGiven = plan.conditions.timeoutSeconds !== undefined;
  const loader = { home, workArea, timeoutSeconds, isTimeoutGiven, signal, emit };
  const cases = await prepareCases(sides, loader, journal);
  const inUse = [
    ...sides.map(({ build }) => build.folder),
    ...cases.flatMap(datasetsOf).map(({ entry }) => entry),
  ];
  await trimCache(home, cacheCapBytes, inUse);
  if (cases.length === 0) return;

  emit({ type: 'phase', phase: 'provision', message: 'Preparing the disk' });
  await using dataDisk = await provisionDisk(cases, helper, workArea, home, journal);
  const testbed = { dataDisk, workArea, timeoutSeconds, signal, settle };

  for (const prepared of cases) {
    await reloadIfOverwritten(prepared, cases);
    const schedule = await scheduleOf(prepared, cases, journal.run, home);
    await measureCase(prepared, testbed, builder, journal, { ...schedule, emit });
  }
}

/** What a case leaves of its share of the time limit goes to the cases after it. */
async function scheduleOf(
  prepared: PreparedCase,
  cases: PreparedCase[],
  run: Run,
  home: Home,
): Promise<Omit<Schedule, 'emit'>> {
  const index = cases.indexOf(prepared);
  const later = cases.slice(index + 1).map(({ benchCase }) => benchCase);
  const limit = run.plan.conditions.timeLimitSeconds;
  const spentSeconds = sum(factsOf(run, 'case-done').map(({ seconds }) => seconds));
  return {
    budgetSeconds:
      limit === undefined ? DEFAULT_SECONDS_PER_CASE : (limit - spentSeconds) / (later.length + 1),
    laterSeconds: later.length > 0 ? (await estimateSampling(home, run.plan, later)).leastSeconds : 0,
    title: (cases.length > 1 ? `[${index + 1}/${cases.length}] ` : '') + prepared.workload.name,
  };
}
