import path from 'node:path';
import { hasRun } from '../analysis/reach';
import { NO_DELAY } from '../disk/disk';
import type { Builder } from '../meson/build-folder';
import { ensureCoverageBuild, type Counts } from '../meson/coverage';
import { mapValues } from '../model/collections';
import { Fault, RunError } from '../model/errors';
import type { Emit } from '../model/events';
import { reachFactsSchema, type ReachFacts } from '../model/run';
import { haveSameRelations } from '../postgres/relation-files';
import { fullCaseLabel } from '../report/cases';
import { findEntry, makeEntry } from '../system/cache';
import { hashOf } from '../system/files';
import { countableChanges, filesToCount, oldFilesToCount, withinHunks } from './changed-lines';
import { lineCounts } from './instruments/coverage';
import type { Instrument } from './instruments/instrument';
import { driverOf, takeSample, undelayed, type SampleSpec } from './sample';
import type { Taken } from './sampler';
import type { Rig, ServerSpec } from './server-spec';

/** Of the cached counts. */
const FORMAT = 2;

/** Which of the side's changed lines the workload runs. Nothing if it has none that can be counted. */
export async function findReach(
  rig: Rig,
  builder: Builder,
  spec: ServerSpec,
  emit: Emit,
): Promise<ReachFacts | undefined> {
  const { side, settings, dataset } = spec.on;
  const { benchCase, workload, base } = spec.prepared;
  const changes = countableChanges(side);
  if (changes.length === 0) return undefined;
  // Delays are not applied, so cases that differ only in them share their counts.
  const conditions = [
    workload.text,
    ...Object.values(workload.files ?? {}),
    settings,
    fullCaseLabel({ ...benchCase, ...NO_DELAY }),
  ];
  const builds = [side, base.side].map(({ build }) => build.value.key);
  const key = hashOf(FORMAT, builds, changes, path.basename(dataset.entry), conditions);
  const cached = await findEntry(builder.home, 'reach', key, reachFactsSchema);
  if (cached && !workload.setup.usesOutside) return cached.value;

  emit({
    type: 'progress',
    activity: 'reach',
    message: `Checking that ${workload.name} reaches ${side.name}`,
  });
  const { counts, withMetrics } = await countLines(rig, builder, spec, filesToCount(changes));
  const oldPaths = oldFilesToCount(changes, withinHunks(changes, counts), true);
  const before =
    oldPaths.length > 0
      ? await countLines(rig, builder, { ...spec, on: base }, oldPaths).catch(asOurFailure)
      : undefined;
  const files = withinHunks(changes, counts, before?.counts);
  const facts = {
    files,
    withMetrics: withMetrics && withinHunks(changes, withMetrics, before?.withMetrics),
    hasSameData:
      side.ownData && !hasRun(files)
        ? await haveSameRelations(base.dataset.folder, dataset.folder)
        : undefined,
  };
  return (await makeEntry(builder.home, 'reach', key, () => Promise.resolve(facts))).value;
}

/** What the base does is no fault of the side whose reach is asked for. */
function asOurFailure(error: unknown): never {
  throw error instanceof Fault ? new RunError(error.message) : error;
}

export interface Counted extends Taken {
  /** For one execution of the measured step alone. */
  counts: Counts;
  /** With those of the @metric queries, if it has any. */
  withMetrics?: Counts;
}

/** One undelayed sample, on a build in which `files` count their lines. */
export async function countLines(
  rig: Rig,
  builder: Builder,
  spec: SampleSpec,
  files: string[],
): Promise<Counted> {
  const build = await ensureCoverageBuild(builder, spec.on.side.tree, spec.on.side.spec, files);
  const prefix = path.join(rig.workArea.outbox, 'coverage');
  const on = { ...spec.on, installation: await rig.workArea.install(build.folder) };
  const [driver, count] = [driverOf(spec.prepared.workload), lineCounts(builder.toolchain, build, prefix)];
  const found: Pick<Counted, 'counts' | 'withMetrics'> = { counts: {} };
  const instrument: Instrument = async (ready, work) => {
    const overhead = driver.runOverhead ? await count(ready, async () => driver.runOverhead?.(ready)) : {};
    const once = (total: number, extra: number): number =>
      Math.ceil(Math.max(0, total - extra) / spec.repeats);
    found.counts = combined(await count(ready, work), overhead, once);
    return {};
  };
  const aroundOwnMetrics: Instrument = async (ready, work) => {
    found.withMetrics = combined(found.counts, await count(ready, work), (step, own) => step + own);
    return {};
  };
  const start = { ...spec.start, env: { GCOV_PREFIX: prefix } };
  const taken = await takeSample(rig, undelayed({ ...spec, on, start, instrument, aroundOwnMetrics }));
  return { ...taken, ...found };
}

function combined(counts: Counts, others: Counts, combine: (count: number, other: number) => number): Counts {
  return mapValues(counts, (inFile, file) => {
    const ofKind = (kind: 'lines' | 'functions'): Record<string, number> =>
      mapValues(inFile[kind], (count, name) => combine(count, others[file]?.[kind][name] ?? 0));
    return { ...inFile, lines: ofKind('lines'), functions: ofKind('functions') };
  });
}
