/** The untimed passes that go with a case's samples. */
import { comparisonsOf } from '../analysis/analyse';
import { mayContend } from '../analysis/locking';
import { agreement, compareResults } from '../analysis/pairs';
import { pairsOf } from '../analysis/stopping';
import { codeChanges } from '../c-source/hunks';
import type { Builder } from '../meson/build-folder';
import { mapValues } from '../model/collections';
import { control } from '../model/controls';
import { Fault } from '../model/errors';
import type { Activity, Emit } from '../model/events';
import { BASE, lastFact, latestSample } from '../model/facts';
import { countsInstructions } from '../model/options';
import type { PreparedCase, PreparedSide } from '../prepare/cases';
import type { Journal } from '../store/journal';
import { isCountable, isFromTest } from '../workload/parse';
import { attempt } from './attempt';
import { specOn } from './case-sampler';
import type { Measurer } from './compare';
import { countInstructions } from './count-instructions';
import { countLocks } from './count-locks';
import { differingRows } from './differing-rows';
import { explainCase } from './explain';
import { perfStacks } from './instruments/perf';
import { findReach } from './reach';
import { setCacheState, underDelay, withReadyServer } from './ready-server';
import { driverOf, hasWritten, takeSample, undelayed } from './sample';
import type { SideFailure } from './sampler';
import type { Rig, ServerSpec } from './server-spec';
import { changedFunctionsOf, lookAtBase, shareIn } from './share';
import { briefly } from './sustained/scaling';

const MOST_EXECUTIONS = 20;
const QUICK_TO_COUNT_MS = 50;
/** A longer step is not run once more for its share, unless the verdict turns on that. */
const QUICK_TO_LOOK_AT_MS = 2000;
/** Nor is a longer one for the actual rows of its plan. */
const QUICK_TO_EXPLAIN_MS = 30_000;

interface CaseAtHand {
  prepared: PreparedCase;
  rig: Rig;
  builder: Builder;
  journal: Journal;
  emit: Emit;
}

export function passesOf(given: CaseAtHand): Required<Pick<Measurer, 'afterRound' | 'afterAll'>> {
  const { prepared, rig, builder, journal, emit } = given;
  const [{ run }, { benchCase, workload }] = [journal, prepared];
  const { conditions } = run.plan;
  const caseId = benchCase.id;
  const specOf = (side: string): ServerSpec => specOn(prepared, journal, side);
  const say = (activity: Activity, message: string): void => emit({ type: 'progress', activity, message });

  /** For a pass whose failure takes nothing from the samples, unless it is the server of `side` that fails. */
  async function orNote(
    missing: string,
    work: () => Promise<void>,
    side = BASE,
  ): Promise<SideFailure | void> {
    let isOfServer = false;
    const failure = await attempt(rig, () =>
      work().catch((error: unknown) => {
        isOfServer = error instanceof Fault;
        throw error;
      }),
    );
    if (failure && isOfServer && side !== BASE) return failure;
    if (failure) await journal.save({ type: 'note', message: `${missing}: ${failure.message}` });
  }

  /** Where a side's results differ, runs it and the base again until chance is ruled in or out. */
  async function recheck(side: string): Promise<void> {
    const spec = undelayed(specOf(side));
    let baseAgain: PreparedSide | undefined;
    for (;;) {
      const { difference } = compareResults(run, caseId, side, pairsOf(run, caseId, side));
      if (!difference || difference.isProven || difference.executions >= MOST_EXECUTIONS) return;
      say('sample', `Checking whether the results of ${side} differ by chance`);
      // Two loads differ by themselves if the setup uses now(), say.
      const { base } = prepared;
      baseAgain ??= spec.on.side.ownData ? { ...base, dataset: await base.load(true) } : base;
      for (const on of [baseAgain, spec.on]) {
        const { resultDigest, checkDigest } = (await takeSample(rig, { ...spec, on })).measurement;
        await journal.save({ type: 'recheck', caseId, side: on.side.name, resultDigest, checkDigest });
      }
    }
  }

  async function keepRows(side: string): Promise<void> {
    const { difference } = compareResults(run, caseId, side, pairsOf(run, caseId, side));
    if (!difference?.isProven || difference.diff || benchCase.durationSeconds) return;
    say('sample', `Finding the rows of ${side} that differ`);
    const diff = await differingRows(rig, specOf(BASE), specOf(side), difference.digest);
    await journal.save({ type: 'differing-rows', caseId, side, diff });
  }

  /** The base is looked at only if the side has damage, which the workload may have done on purpose. */
  async function verify(side: string): Promise<void> {
    if (lastFact(run, 'verified', { caseId, side })) return;
    say('sample', `Verifying the tables and indexes of ${side}`);
    const { damage } = await takeSample(rig, undelayed({ ...specOf(side), verifies: true }));
    if (damage && side !== BASE) await verify(BASE);
    await journal.save({ type: 'verified', caseId, side, damage });
  }

  const reachTried = new Set<string>();
  async function reach(side: string): Promise<SideFailure | void> {
    if (conditions.reach === false || reachTried.has(side) || lastFact(run, 'reach', { caseId, side })) {
      return;
    }
    reachTried.add(side);
    async function find(): Promise<void> {
      const facts = await findReach(rig, builder, briefly(specOf(side)), emit);
      if (facts) await journal.save({ type: 'reach', caseId, side, ...facts });
    }
    return orNote(`Whether ${workload.name} reaches "${side}" is not known`, find, side);
  }

  async function share(): Promise<void> {
    const { elapsedMs = 0, repeats = 1 } = latestSample(run, caseId, BASE) ?? {};
    const due = comparisonsOf(run, [benchCase])
      .filter((each) => each.reach === 'reached' && each.share === undefined && !each.isInvalid)
      .filter(
        ({ losses, gains }) =>
          elapsedMs * repeats < QUICK_TO_LOOK_AT_MS || losses.length + gains.length === 0,
      )
      .map(({ side }) => specOf(side).on.side);
    // A script's programs are not looked at.
    if (due.length === 0 || workload.timed.kind === 'shell') return;
    say('reach', `Finding the changed functions' share of ${workload.name}`);
    const spec = briefly(specOf(BASE));
    const looks = await lookAtBase(rig, spec, spec.sustain ? spec.sustain.seconds * 1000 : elapsedMs);
    for (const side of due) {
      const functions = changedFunctionsOf(side);
      if (functions.length > 0) {
        await journal.save({ type: 'share', caseId, side: side.name, ...shareIn(looks, functions) });
      }
    }
  }

  /** A test's statement is mostly so short that its instructions tell more than its time. */
  async function countsUnasked(sides: string[]): Promise<boolean> {
    if (!isFromTest(workload) || !isCountable(workload) || conditions.instructions === false) return false;
    // Beside wrong results, nobody waits for them.
    const wrong = comparisonsOf(run, run.plan.cases).flatMap((each) => (each.isInvalid ? each.side : []));
    if (sides.every((side) => side === BASE || wrong.includes(side))) return false;
    const { elapsedMs = 0, workers } = latestSample(run, caseId, BASE) ?? {};
    if (elapsedMs < QUICK_TO_COUNT_MS && !workers) return true;
    const message = `Counting the instructions of ${workload.name} could take minutes, so it needs ${control('--instructions')}.`;
    await journal.save({ type: 'note', message });
    return false;
  }

  async function instructions(sides: string[]): Promise<void> {
    if (!countsInstructions(conditions) && !(await countsUnasked(sides))) return;
    say('count', `Counting the instructions of ${workload.name}`);
    const count = (): Promise<void> => countInstructions(prepared, sides, rig, journal);
    // Without the metric that leads there is no result, and nothing for a gate to go by.
    if (conditions.metric === 'instructions') await count();
    else await orNote(`The instructions of ${workload.name} were not counted`, count);
  }

  async function locks(sides: string[]): Promise<void> {
    const isAsked =
      ['locks', 'lock_time'].includes(conditions.metric ?? '') &&
      !workload.metrics?.[conditions.metric ?? ''];
    const isContended = (benchCase.clients ?? 1) > 1 && run.plan.sides.some(mayContend);
    if (!isAsked && !isContended && !benchCase.durationSeconds) return;
    say('count', `Counting the locks of ${workload.name}`);
    const count = (): Promise<void> => countLocks(prepared, sides, rig, builder, journal);
    await (isAsked ? count() : orNote(`The locks of ${workload.name} were not counted`, count));
  }

  async function explain(sides: string[]): Promise<void> {
    const differing = sides.filter(
      (side) => agreement(pairsOf(run, caseId, side), 'planShape') === 'different',
    );
    for (const side of differing.length > 0 ? [BASE, ...differing] : []) {
      if (lastFact(run, 'explained', { caseId, side })) continue;
      say('reach', `Explaining ${workload.name} on ${side}`);
      const executes = (latestSample(run, caseId, side)?.elapsedMs ?? 0) < QUICK_TO_EXPLAIN_MS;
      await journal.save({
        type: 'explained',
        caseId,
        side,
        plans: await explainCase(rig, specOf(side), executes),
      });
    }
  }

  /** One more execution under perf, on the build and conditions that were timed. */
  async function profile(side: string): Promise<void> {
    say('profile', `Profiling ${side} on ${workload.name}`);
    const [spec, { userCpuMs = 0, systemCpuMs = 0 } = {}] = [
      briefly(specOf(side)),
      latestSample(run, caseId, side),
    ];
    let scale = 1;
    const { stacks, caveats } = await withReadyServer(rig, spec, async (ready) => {
      await setCacheState(ready);
      const work = async (): Promise<void> => void ({ scale = 1 } = await driverOf(workload).run(ready));
      return perfStacks(
        (spec.sustain ? spec.sustain.seconds * 1000 : userCpuMs + systemCpuMs) * spec.repeats,
      )(ready, () => underDelay(ready, work));
    });
    // A sustained case is profiled for a few seconds, and scaled to a whole repetition.
    scale *= (specOf(side).sustain?.seconds ?? 1) / (spec.sustain?.seconds ?? 1);
    for (const message of caveats) await journal.save({ type: 'note', message });
    await journal.save({ type: 'profile', caseId, side, stacks: mapValues(stacks, (ms) => ms * scale) });
  }

  return {
    // From the first round on, so that a first figure comes early and a useless workload is not sampled for long.
    async afterRound(side) {
      const mayDamage =
        hasWritten(latestSample(run, caseId, side) ?? {}) && codeChanges(specOf(side).on.side).length > 0;
      const failure = await attempt(rig, async () => {
        await recheck(side);
        if (mayDamage && workload.timed.kind !== 'replay') await verify(side);
      });
      return failure ?? reach(side);
    },
    async afterAll(sides, fail) {
      for (const side of sides) {
        await orNote(`The rows of "${side}" that differ are not known`, () => keepRows(side));
      }
      await locks(sides);
      await orNote(`The changed functions' share of ${workload.name} is not known`, share);
      await orNote(`The plans of ${workload.name} have no figures`, () => explain(sides));
      await instructions(sides);
      for (const side of conditions.profile ? sides : []) {
        if (lastFact(run, 'profile', { caseId, side })) continue;
        const failure = await orNote(
          `There is no profile of "${side}" on ${workload.name}`,
          () => profile(side),
          side,
        );
        if (failure) await fail(side, failure);
      }
    },
  };
}
