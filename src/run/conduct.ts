import { openRepository } from '../git/repository';
import { sweep } from '../machine/clean';
import { takeMachine } from '../machine/lock';
import { openWorkArea } from '../machine/work-area';
import { divideTime } from '../measure/divide-time';
import { measureCase } from '../measure/measure-case';
import { valueOrDefault } from '../model/options';
import { estimateSampling } from '../plan/estimate';
import { buildSides } from '../prepare/builds';
import { datasetsOf, prepareCases, reloadIfOverwritten, type PreparedCase } from '../prepare/cases';
import { provisionDisk, startHelperFor } from '../prepare/data-disk';
import type { Journal } from '../store/journal';
import { trimCache } from '../system/cache';
import { packageVersion } from '../system/paths';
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
  const rig = { dataDisk, workArea, timeoutSeconds, signal, settle };

  const byCase = new Map(cases.map((prepared) => [prepared.benchCase, prepared]));
  // A setup that uses outside files would have to be run again.
  const canPause = !cases.some(({ workload }) => workload.setup.usesOutside);
  await divideTime(journal.run, [...byCase.keys()], canPause, async (benchCase, time, later) => {
    const prepared = byCase.get(benchCase) as PreparedCase;
    await reloadIfOverwritten(prepared, cases);
    const laterSeconds = later.length > 0 ? (await estimateSampling(home, plan, later)).leastSeconds : 0;
    const place = cases.length > 1 ? `[${cases.indexOf(prepared) + 1}/${cases.length}] ` : '';
    const schedule = { ...time, laterSeconds, title: place + prepared.workload.name, emit };
    return measureCase(prepared, rig, builder, journal, schedule);
  });
}
