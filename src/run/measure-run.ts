import { noop } from 'es-toolkit';
import { openWorkArea } from '../machine/work-area';
import { divideTime } from '../measure/divide-time';
import { measureCase } from '../measure/measure-case';
import type { Rig } from '../measure/server-spec';
import { valueOrDefault } from '../model/options';
import { estimateSampling } from '../plan/estimate';
import { buildSides } from '../prepare/builds';
import { datasetsOf, prepareCases, reloadIfOverwritten, type PreparedCase } from '../prepare/cases';
import { provisionDisk } from '../prepare/data-disk';
import type { Journal } from '../store/journal';
import { trimCache } from '../system/cache';
import { packageVersion } from '../system/paths';
import { describeMachine } from '../system/procfs';
import type { Holdings } from './services';

/** Builds, loads and provisions what the unfinished cases need, for as long as `use` takes. */
export async function withCases(
  holdings: Holdings,
  journal: Journal,
  use: (cases: PreparedCase[], rig: Rig) => Promise<void>,
): Promise<void> {
  const { repo, builder, home, cacheCapBytes, signal, emit, settle } = holdings;
  const { disk, conditions } = journal.run.plan;
  // Before the builds, so that the password is asked for while the user is still there.
  const helper = await holdings.helperFor(disk);
  const sides = await buildSides(repo, builder, journal, emit);

  await using workArea = await openWorkArea(builder);
  const timeoutSeconds = valueOrDefault(conditions, 'timeoutSeconds');
  const isTimeoutGiven = conditions.timeoutSeconds !== undefined;
  const loader = { home, workArea, timeoutSeconds, isTimeoutGiven, signal, emit };
  const cases = await prepareCases(sides, loader, journal);
  const inUse = [
    ...sides.map(({ build }) => build.folder),
    ...cases.flatMap(datasetsOf).map(({ entry }) => entry),
  ];
  await trimCache(home, cacheCapBytes, inUse);
  if (cases.length === 0) return;

  emit({ type: 'progress', activity: 'provision', message: 'Preparing the disk' });
  // If the helper has gone, that has been said already.
  await using _disk = { [Symbol.asyncDispose]: async () => void (await helper?.send('destroy').catch(noop)) };
  await using dataDisk = await provisionDisk(cases, helper, workArea, holdings, journal);
  await use(cases, { dataDisk, workArea, timeoutSeconds, signal, settle });
}

/** Samples whatever of a run's cases is not done yet. */
export async function measureRun(holdings: Holdings, journal: Journal): Promise<void> {
  const { home, builder, emit } = holdings;
  const { run } = journal;
  await journal.save({ type: 'machine', machine: describeMachine(), patchbench: packageVersion() });
  await withCases(holdings, journal, async (cases, rig) => {
    const byCase = new Map(cases.map((prepared) => [prepared.benchCase, prepared]));
    // A setup that uses outside files would have to be run again.
    const canPause = !cases.some(({ workload }) => workload.setup.usesOutside);
    await divideTime(run, [...byCase.keys()], canPause, async (benchCase, time, later) => {
      const prepared = byCase.get(benchCase) as PreparedCase;
      await reloadIfOverwritten(prepared, cases);
      const laterSeconds =
        later.length > 0 ? (await estimateSampling(home, run.plan, later)).leastSeconds : 0;
      const place = cases.length > 1 ? `[${cases.indexOf(prepared) + 1}/${cases.length}] ` : '';
      const schedule = { ...time, laterSeconds, title: place + prepared.workload.name, emit };
      return measureCase(prepared, rig, builder, journal, schedule);
    });
  });
}
