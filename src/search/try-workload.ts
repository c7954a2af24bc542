/** One workload on one side, and on the base wherever that is needed to make sense of it. */
import { attempt } from '../measure/attempt';
import { filesToCount, oldFilesToCount, withinHunks } from '../measure/changed-lines';
import { countLines, type Counted } from '../measure/reach';
import { takeSample } from '../measure/sample';
import { SideFailure, type Taken } from '../measure/sampler';
import type { ServerSpec } from '../measure/server-spec';
import type { Builder } from '../meson/build-folder';
import { rowsOf } from '../model/axes';
import { sum } from '../model/collections';
import type { Failure } from '../model/outcome';
import type { Change } from '../model/plan';
import type { BuiltSide } from '../prepare/builds';
import { faultIn } from '../prepare/cases';
import { workloadFor, type Workload } from '../workload/parse';
import { withMarker } from '../workload/variants';
import { fitted } from './fitting';
import { suspicionOf, type Suspicion } from './judge-trial';
import { countsByHunk, weighedCounts, type Tried } from './ranking';
import type { Surveyed } from './survey-parts';
import { TRIAL_SIZE, trialCase, type Trials } from './trials';

export interface Trier {
  trials: Trials;
  builder: Builder;
  base: BuiltSide;
  side: BuiltSide;
  changes: Change[];
}

export interface Candidate extends Tried {
  workload: Workload;
  /** As they were counted. */
  runsPerMs: number;
  /** Of the changed functions, in a millisecond. */
  callRate: number;
  suspicion?: Suspicion;
  /** Its time over the base's, if that was tried. */
  lag?: number;
}

/** Something that the side alone fails at, or that says nothing about it. */
export type Trial = { candidate: Candidate } | { fault: Failure; workload: Workload } | { note: string };

/** A side that takes this long, and `FAR_SLOWER` times the base's time, is measured on less data. */
const SLOW_MS = 2000;
const FAR_SLOWER = 5;
/** Coverage and noise alone seldom make a trial this much slower than the base's. */
const [LAGGING, LAGGING_MS] = [2, 5];
const SHRUNK_MS = 300;
const FEWEST_ROWS = 1000;
const FULL_SIZE = 'medium';

/** `expected` is what the survey had of the base. */
export async function tryWorkload(trier: Trier, workload: Workload, expected?: Surveyed): Promise<Trial> {
  const { trials, base, side, changes } = trier;
  const own = await count(trier, workload, side, filesToCount(changes));
  if (own instanceof SideFailure) {
    const isItsOwn = own.fault && !((await runOnBase(trier, workload)) instanceof SideFailure);
    if (!isItsOwn) return { note: `${workload.name} fails on "${side.name}": ${own.message}` };
    const candidate =
      own.fault.kind === 'hang' && (await shrunk(trier, workload, trials.rig.timeoutSeconds * 1000));
    return candidate ? { candidate } : faultOf(workload, side, own);
  }

  const { elapsedMs } = own.measurement;
  const oldFiles = oldFilesToCount(changes, withinHunks(changes, own.counts));
  // The survey's build is several times slower than the base's, except where it waits.
  const isOdd =
    !expected?.answers ||
    !!suspicionOf(expected.answers, own.measurement) ||
    !!own.damage ||
    elapsedMs > Math.min(SLOW_MS, expected.elapsedMs / LAGGING);
  const counted = oldFiles.length > 0 ? await count(trier, workload, base, oldFiles) : undefined;
  const ofBase = counted ?? (isOdd ? await runOnBase(trier, workload) : undefined);
  const candidate = candidateOf(changes, workload, own, counted instanceof SideFailure ? undefined : counted);
  if (!ofBase || ofBase instanceof SideFailure) return { candidate };

  const baseMs = ofBase.measurement.elapsedMs;
  const odd = own.damage && !ofBase.damage ? 'wrong' : suspicionOf(ofBase.measurement, own.measurement);
  // The patch's own cost lowers a workload's rank, which goes by runs in a millisecond.
  const suspicion = odd !== 'wrong' && elapsedMs > baseMs * LAGGING + LAGGING_MS ? 'lagging' : odd;
  if (suspicion !== 'wrong' && elapsedMs > Math.max(SLOW_MS, baseMs * FAR_SLOWER)) {
    return { candidate: (await shrunk(trier, workload, elapsedMs)) ?? { ...candidate, suspicion: 'slow' } };
  }
  // What was seen at one size may not be there at another.
  const asSeen =
    suspicion && !workload.path && !workload.origin ? withMarker(workload, `size ${TRIAL_SIZE}`) : undefined;
  return {
    candidate: { ...candidate, suspicion, lag: elapsedMs / baseMs, workload: asSeen ?? candidate.workload },
  };
}

/**
 * A fault may need more rows or larger values than a trial has. So this runs a workload once more, at the size at
 * which it would be measured. Nothing if the side does there as the base does.
 */
export async function tryAtFullSize(
  { trials, base, side }: Trier,
  tried: Candidate,
): Promise<Trial | undefined> {
  const workload = withMarker(tried.workload, `size ${FULL_SIZE}`);
  let spec: ServerSpec | undefined;
  const runOn = (each: BuiltSide): Promise<Taken | SideFailure> =>
    attempt(trials.rig, async () => {
      if (!spec || each.ownData) spec = await trials.specFor(workload, each, { size: FULL_SIZE });
      const installation = await trials.rig.workArea.install(each.build.folder);
      const on = {
        ...spec.on,
        side: each,
        installation,
        settings: { ...spec.on.settings, ...each.settings },
      };
      return takeSample(trials.rig, { ...spec, on, repeats: 1, warmUp: undefined });
    });
  const ofBase = await runOn(base);
  if (ofBase instanceof SideFailure) return undefined;
  const own = await runOn(side);
  const suspected = (suspicion: Suspicion): Trial => ({ candidate: { ...tried, workload, suspicion } });
  if (own instanceof SideFailure) {
    return own.fault?.kind === 'hang'
      ? suspected('lagging')
      : own.fault && faultOf(workload, side, own, FULL_SIZE);
  }
  if (suspicionOf(ofBase.measurement, own.measurement) === 'wrong') return suspected('wrong');
  return own.measurement.elapsedMs > ofBase.measurement.elapsedMs * FAR_SLOWER + LAGGING_MS
    ? suspected('lagging')
    : undefined;
}

export function faultOf(
  file: Workload,
  side: BuiltSide,
  { message, fault }: SideFailure,
  size = TRIAL_SIZE,
): Trial {
  const benchCase = trialCase(file, side, size);
  const cause = /out of memory/.test(message) ? 'ran out of memory' : 'failed';
  return {
    workload: file.path ? file : withMarker(file, `size ${size}`),
    fault: {
      ...faultIn(workloadFor(file, benchCase), benchCase, side, fault),
      workload: file.name,
      side: side.name,
      message: `"${side.name}" ${cause} on ${file.name}: ${message}`,
    },
  };
}

function count(
  { trials, builder }: Trier,
  workload: Workload,
  side: BuiltSide,
  files: string[],
  size?: string,
): Promise<Counted | SideFailure> {
  return attempt(trials.rig, async () =>
    countLines(
      trials.rig,
      builder,
      { ...(await trials.specFor(workload, side, { size })), verifies: true },
      files,
    ),
  );
}

function runOnBase({ trials, base }: Trier, workload: Workload, size?: string): Promise<Taken | SideFailure> {
  return attempt(trials.rig, async () =>
    takeSample(trials.rig, { ...(await trials.specFor(workload, base, { size })), verifies: true }, true),
  );
}

/** Nothing unless the workload still does its job on so little data, and the side is still far slower. */
async function shrunk(trier: Trier, workload: Workload, slowMs: number): Promise<Candidate | undefined> {
  if (workload.origin || !/:rows\b/.test(workload.text)) return undefined;
  const size = String(
    Math.max(FEWEST_ROWS, Number(((rowsOf(TRIAL_SIZE) * SHRUNK_MS) / slowMs).toPrecision(1))),
  );
  const ofBase = await runOnBase(trier, workload, size);
  if (ofBase instanceof SideFailure) return undefined;
  const own = await count(trier, workload, trier.side, filesToCount(trier.changes), size);
  if (own instanceof SideFailure || own.measurement.elapsedMs < ofBase.measurement.elapsedMs * FAR_SLOWER) {
    return undefined;
  }
  const smaller = workload.path ? workload : withMarker(workload, `size ${size}`);
  return { ...candidateOf(trier.changes, workload, own), workload: smaller, suspicion: 'slow' };
}

function candidateOf(changes: Change[], workload: Workload, own: Counted, ofBase?: Counted): Candidate {
  const { elapsedMs } = own.measurement;
  const inHunks = withinHunks(changes, own.withMetrics ?? own.counts, ofBase?.counts);
  const counts = weighedCounts(changes, inHunks);
  const calls = sum(Object.values(inHunks).flatMap(({ functions }) => Object.values(functions)));
  return {
    workload: fitted(workload, Math.max(0, ...counts.flat()), elapsedMs),
    rates: counts.map((lines) => lines.map((each) => each / elapsedMs)),
    runsPerMs: Math.max(0, ...countsByHunk(changes, inHunks).flat()) / elapsedMs,
    callRate: calls / elapsedMs,
  };
}
