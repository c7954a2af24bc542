/** The sampler of a case on real servers. It tries the sides out, chooses how to pair them, and keeps to that. */
import { statfs } from 'node:fs/promises';
import { freemem } from 'node:os';
import { FIRST_STOP } from '../analysis/stops';
import type { Builder } from '../meson/build-folder';
import { sum } from '../model/collections';
import { control } from '../model/controls';
import { cannotResume, RunError } from '../model/errors';
import { BASE, latestSample, samplingOf } from '../model/facts';
import type { Execution, Sampling } from '../model/sample';
import type { PreparedCase, PreparedSide } from '../prepare/cases';
import { haveSameBinaries, prepareLayouts, type Relink } from '../prepare/layouts';
import type { Journal } from '../store/journal';
import { hasSchedulerClock } from '../system/cores';
import { readKernelFile } from '../system/procfs';
import { attempt } from './attempt';
import { checkPairing, withoutCheck, type TakeRound } from './check-pairing';
import { closeSampling, hasSpike, LONG_RUN, whyFresh, whyOneLayout, type Room } from './choose-sampling';
import { canFixAddresses, takeCloseRound } from './close-round';
import type { Schedule } from './compare';
import { driverOf, takeSample } from './sample';
import { freshServerSampler, SideFailure, type Sampler, type Taken } from './sampler';
import type { Rig, ServerSpec } from './server-spec';
import { spareWalOf } from './spare-wal';
import { findSustain } from './sustained/pace';
import { takeRepetition } from './sustained/repetition';
import { takeFirstSample, takeTrial, undisturbed } from './trials';
import type { TimedTurn } from './turns';

const LONGEST_LOOK_SECONDS = 15;
const BRIEFER = 10;

type Layouts = Pick<Sampling, 'layouts' | 'layoutsReason'>;

/** How the sides that are many times slower than the base are executed. A case can have several samplers in turn. */
const sparingly = new WeakMap<PreparedSide, Execution>();

/** One side by itself, executed as its samples are, or else the base's. */
export function specOn(prepared: PreparedCase, { run }: Journal, side: string): ServerSpec {
  const caseId = prepared.benchCase.id;
  const on = prepared.others.find((each) => each.side.name === side) ?? prepared.base;
  const { repeats = 1, warmUp }: Partial<Execution> =
    sparingly.get(on) ??
    latestSample(run, caseId, side) ??
    latestSample(run, caseId, BASE) ??
    samplingOf(run, caseId) ??
    {};
  const { sustain } = samplingOf(run, caseId) ?? {};
  return { prepared, on, repeats, warmUp, sustain, spareWal: spareWalOf(prepared) };
}

export function caseSampler(
  prepared: PreparedCase,
  rig: Rig,
  builder: Builder,
  journal: Journal,
  { budgetSeconds, title, emit }: Schedule,
): Sampler {
  const { benchCase, workload, base, others } = prepared;
  const { run } = journal;
  const { conditions } = run.plan;
  const caseId = benchCase.id;
  const budget = conditions.reps ? Infinity : budgetSeconds;
  const hasFewPairs = (conditions.reps ?? FIRST_STOP) < FIRST_STOP;
  const say = (message: string): void =>
    emit({ type: 'progress', activity: 'sample', message: `${title}: ${message}` });
  const specOf = (on: PreparedSide): ServerSpec => ({ ...specOn(prepared, journal, on.side.name), on });
  const spareWal = spareWalOf(prepared);
  const layouts = layoutsFor(
    prepared,
    conditions.layouts === false ? 'as asked' : builder.toolchain.fixedLayout,
  );
  /** Trials that turned out to be as good as first samples. */
  const unused = new Map<string, Taken>();
  let relink: Relink | undefined;

  async function takeAlone(on: PreparedSide): Promise<Taken> {
    const { name } = on.side;
    const spec = specOf(on);
    if (spec.sustain) return takeRepetition(rig, spec, journal);
    const ofBase = latestSample(run, caseId, BASE);
    if (!ofBase && !samplingOf(run, caseId)?.repeats) return takeFirstSample(rig, spec);
    if (!ofBase || name === BASE || latestSample(run, caseId, name)) return takeSample(rig, spec);
    const trial = await takeTrial(rig, spec, ofBase);
    if (trial.sparing) sparingly.set(specOn(prepared, journal, name).on, trial.sparing);
    return trial;
  }

  function fresh(reason: string, whyFixed?: string): Sampling {
    const isFixed = whyFixed && layouts.layouts === 'varied';
    const chosen: Layouts = isFixed ? { layouts: 'fixed', layoutsReason: whyFixed } : layouts;
    return { method: 'fresh', isPinned: false, reason, ...chosen };
  }

  async function choose(failures: Map<string, SideFailure>): Promise<Sampling | undefined> {
    if (benchCase.durationSeconds) return chooseSustained(benchCase.durationSeconds, failures);
    const reason = whyFresh(benchCase, workload, conditions, await roomFor(prepared, rig));
    if (reason && (hasFewPairs || layouts.layouts !== 'varied')) {
      return fresh(reason, 'there are too few pairs');
    }
    say(reason ? 'trying the base' : 'trying each side');
    const first = await attempt(rig, () => takeFirstSample(rig, specOf(base)));
    if (first instanceof SideFailure) return void failures.set(BASE, first);
    const { elapsedMs, repeats, warmUp } = first.measurement;
    const isShortOfTime = ((elapsedMs * repeats) / 1000) * (others.length + 1) * FIRST_STOP > budget;
    if (!reason && !isShortOfTime) return chooseClose(first, failures);

    const whyFixed = isShortOfTime ? 'there is time for too few pairs' : whyOneLayout(undisturbed(first));
    const sampling = fresh(reason ?? 'the time limit leaves no room for a trial of each side', whyFixed);
    if (sampling.layouts === 'varied') return { ...sampling, repeats, warmUp };
    unused.set(BASE, first);
    return sampling;
  }

  async function chooseSustained(
    seconds: number,
    failures: Map<string, SideFailure>,
  ): Promise<Sampling | undefined> {
    say('finding how many transactions fill the time');
    const sustain = await attempt(rig, () => findSustain(rig, specOf(base), seconds));
    if (sustain instanceof SideFailure) return void failures.set(BASE, sustain);
    return {
      ...fresh('the load is sustained', hasFewPairs ? 'there are too few pairs' : undefined),
      sustain,
    };
  }

  async function chooseClose(
    first: Taken,
    failures: Map<string, SideFailure>,
  ): Promise<Sampling | undefined> {
    const { repeats, warmUp } = first.measurement;
    const briefly = { warmUp, repeats: workload.repeat ? repeats : Math.ceil(repeats / BRIEFER) };
    const trials = new Map([[base, undisturbed(first)]]);
    for (const on of others) {
      const spec = { ...specOf(on), ...briefly };
      const trial = await attempt(rig, () => takeTrial(rig, spec, undisturbed(first)));
      if (trial instanceof SideFailure) failures.set(on.side.name, trial);
      else if (!trial.sparing) trials.set(on, undisturbed(trial));
      else {
        sparingly.set(on, trial.sparing);
        unused.set(BASE, first).set(on.side.name, trial);
      }
    }
    if (unused.size > 0) return fresh('a side is many times slower', 'far less than this loss');
    if (trials.size < 2) return undefined;

    const [sides, measurements] = [[...trials.keys()], [...trials.values()]];
    const { whyUnpinned } = driverOf(workload);
    const sampling: Sampling = {
      ...closeSampling(measurements, benchCase, workload, conditions, hasSchedulerClock(), whyUnpinned),
      ...layouts,
      isRandomised: !(await canFixAddresses()) || undefined,
    };
    if (hasFewPairs) return withoutCheck(sampling, measurements);
    const takeRound: TakeRound = async (how, round, turns) => {
      spareWal.catchUp();
      const timed: TimedTurn[][] = [];
      const watched = (on: PreparedSide): ServerSpec => ({
        ...specOf(on),
        turns,
        onTurns: (own) => (timed[sides.indexOf(on)] = own),
      });
      const outcomes = await takeCloseRound(rig, watched, sides, how, round);
      return outcomes.some(([, outcome]) => outcome instanceof SideFailure) ? undefined : timed;
    };
    const allSidesMs = sum(measurements.map(({ elapsedMs }) => elapsedMs));
    return checkPairing(
      await lookForRareCost(sampling, allSidesMs, takeRound),
      measurements,
      budget,
      takeRound,
    );
  }

  /** Short samples make for more rounds, so they are lengthened only for a cost that they would miss. */
  async function lookForRareCost(
    sampling: Sampling,
    allSidesMs: number,
    takeRound: TakeRound,
  ): Promise<Sampling> {
    const isAffordable = (allSidesMs * LONG_RUN) / 1000 <= Math.min(LONGEST_LOOK_SECONDS, budget / 4);
    const isOpen = (sampling.longestRun ?? LONG_RUN) < LONG_RUN && !workload.repeat;
    if (!isOpen || !isAffordable) return sampling;
    say(`looking for a cost that comes once in ${LONG_RUN} executions`);
    const long = { ...sampling, repeats: LONG_RUN, longestRun: LONG_RUN };
    const sides = await takeRound(long, 0);
    // What fails only after many executions must be met again by the samples, which report it.
    return sides && !hasSpike(sides.map((turns) => turns.map(({ elapsedMs }) => elapsedMs)))
      ? { ...sampling, longestRun: LONG_RUN }
      : long;
  }

  return {
    async prepare() {
      const failures = new Map<string, SideFailure>();
      const start = performance.now();
      const earlier = samplingOf(run, caseId);
      const sampling = earlier ?? (await choose(failures));
      const seconds = (performance.now() - start) / 1000;
      if (sampling?.layouts === 'varied') {
        const { fixedLayout } = builder.toolchain;
        if (fixedLayout) throw cannotResume(`its layouts were varied, and now ${fixedLayout}`);
        emit({ type: 'progress', activity: 'build', message: 'Building the means to vary the layout' });
        relink = await prepareLayouts(prepared, builder, rig.workArea).catch((error: unknown) => {
          if (!(error instanceof RunError)) throw error;
          throw new RunError(
            `${error.message}\nRun with ${control('--no-layouts')} to measure the builds as they were linked.`,
          );
        });
      }
      if (sampling && !earlier) await journal.save({ type: 'sampling', caseId, sampling });
      return { seconds, failures };
    },
    async *takeRound(names, roundsSoFar, onSide) {
      const sampling = samplingOf(run, caseId);
      const isClose = sampling && sampling.method !== 'fresh';
      if (isClose) onSide('all sides');
      if (unused.size === 0) spareWal.catchUp();
      const asBuilt = [base, ...others].filter(({ side }) => names.includes(side.name));
      const sides = (await relink?.(asBuilt)) ?? asBuilt;
      if (isClose) {
        yield* await takeCloseRound(rig, specOf, sides, sampling, roundsSoFar);
        return;
      }
      yield* freshServerSampler(async (name) => {
        const on = sides.find(({ side }) => side.name === name) ?? base;
        return unused.get(name) ?? attempt(rig, () => takeAlone(on));
      }).takeRound(names, roundsSoFar, onSide);
      unused.clear();
    },
  };
}

function layoutsFor(prepared: PreparedCase, whyFixed?: string): Layouts {
  const { workload, base, others } = prepared;
  if (workload.timed.kind === 'shell' && others.some(({ side }) => side.tree !== base.side.tree)) {
    return { layouts: 'fixed', layoutsReason: "a script's programs are not linked anew" };
  }
  if (haveSameBinaries(prepared)) return { layouts: 'same' };
  return whyFixed ? { layouts: 'fixed', layoutsReason: whyFixed } : { layouts: 'varied' };
}

async function roomFor({ base, others, workload }: PreparedCase, { dataDisk }: Rig): Promise<Room> {
  const { bavail, bsize } = await statfs(dataDisk.folder);
  return {
    neededBytes:
      sum([base, ...others].map(({ dataset }) => dataset.bytes)) *
      (workload.hasStandby || workload.timed.kind === 'replay' ? 2 : 1),
    freeMemoryBytes: Math.min(freemem(), process.constrainedMemory() || Infinity),
    freeDiskBytes: bavail * bsize,
    takesHugePages:
      [base, ...others].some(({ settings }) => (settings.huge_pages ?? 'off') !== 'off') &&
      /^HugePages_Free:\s*[1-9]/m.test(readKernelFile('/proc/meminfo') ?? ''),
  };
}
