/** The sampling loop. It knows no server, so a search or a simulation can call it as a run does. */
import { needsAnotherPair, pairsOf, pairTarget } from '../analysis/stopping';
import { nextStop } from '../analysis/stops';
import { isHugeLossOpen } from '../analysis/urgency';
import type { Emit } from '../model/events';
import { BASE, currentFailures, lastFact } from '../model/facts';
import type { Blame, Failure } from '../model/outcome';
import type { Case, Side } from '../model/plan';
import type { Journal } from '../store/journal';
import { SideFailure, type Sampler } from './sampler';

export interface Schedule {
  /** For this case, unless its number of pairs is fixed. */
  budgetSeconds: number;
  /** What the cases after this one are expected to take. */
  laterSeconds: number;
  /** Of the case, in lines of progress. */
  title: string;
  emit: Emit;
  /** Then the case is paused at half of its budget, so that the rest can go to whichever looks worst. */
  isFirstLook?: boolean;
  /** It takes so many, if it is undecided, whatever its budget. */
  leastPairs?: number;
  /** Of its first look. */
  earlier?: Progress;
}

/** What a case has taken since the run was last started. */
export interface Progress {
  seconds: number;
  /** Of the last round. */
  roundSeconds: number;
  samples: number;
  isPaused?: boolean;
}

/** The means of measuring one case. */
export interface Measurer {
  sampler: Sampler;
  /** Untimed work after each round that the side has come through. */
  afterRound?(side: string): Promise<SideFailure | void>;
  /** Untimed work for the sides that have come through them all, the base first. */
  afterAll?(sides: string[], fail: (side: string, failure: SideFailure) => Promise<void>): Promise<void>;
  describeFault?(side: string, blame: Blame): Partial<Failure> | undefined;
}

/** Takes rounds until each of `sides` is decided against the base, has failed, or is out of time. */
export async function compareSides(
  benchCase: Case,
  sides: Side[],
  measurer: Measurer,
  journal: Journal,
  schedule: Schedule,
): Promise<Progress> {
  const { run } = journal;
  const caseId = benchCase.id;
  const target = pairTarget(run, caseId) ?? 0;
  const failed = new Set(currentFailures(run).flatMap((each) => (each.caseId === caseId ? each.side : [])));
  const isSound = (side: string): boolean => !failed.has(BASE) && !failed.has(side);
  async function fail(side: string, { message, fault }: SideFailure): Promise<void> {
    failed.add(side);
    await journal.save({
      type: 'failure',
      ...(fault && measurer.describeFault?.(side, fault)),
      caseId,
      side,
      message: `"${side}" failed on ${benchCase.workload}: ${message}`,
    });
  }

  const openSides = (): string[] =>
    sides.filter((side) => isSound(side.name) && needsAnotherPair(run, caseId, side)).map(({ name }) => name);
  const preparation = openSides().length > 0 ? await measurer.sampler.prepare?.() : undefined;
  for (const [side, failure] of preparation?.failures ?? []) await fail(side, failure);

  let { seconds = 0, roundSeconds = 0, samples = 0 } = schedule.earlier ?? {};
  seconds += preparation?.seconds ?? 0;
  let open: string[];
  while ((open = openSides()).length > 0) {
    const done = Math.min(...open.map((side) => pairsOf(run, caseId, side).ratios.length));
    const isOwed = done < target;
    const budgetSeconds = schedule.budgetSeconds / (schedule.isFirstLook ? 2 : 1);
    if (!isOwed && roundSeconds > 0 && seconds + roundSeconds > budgetSeconds) {
      if (schedule.isFirstLook) return { seconds, roundSeconds, samples, isPaused: true };
      if (done >= (schedule.leastPairs ?? 0) && !isHugeLossOpen(run, benchCase, open)) break;
    }

    const remainingSeconds = roundSeconds
      ? ((isOwed ? target : nextStop(done)) - done) * roundSeconds + schedule.laterSeconds
      : undefined;
    const onSide = (side: string): void => {
      const message = `${schedule.title}: ${side}, pair ${done + 1}${isOwed ? ` of ${target}` : ''}`;
      schedule.emit({ type: 'progress', activity: 'sample', message, remainingSeconds });
    };
    // A round that an interruption split is never completed: its halves would be from different times.
    const pair = (run.samples.findLast((sample) => sample.caseId === caseId)?.pair ?? -1) + 1;
    const start = performance.now();
    for await (const [side, outcome] of measurer.sampler.takeRound([BASE, ...open], done, onSide)) {
      if (outcome instanceof SideFailure) await fail(side, outcome);
      else {
        if (!lastFact(run, 'server', { caseId, side })) {
          await journal.save({ type: 'server', caseId, side, ...outcome.server });
        }
        await journal.save({ type: 'sample', caseId, side, pair, ...outcome.measurement });
        samples++;
      }
      if (!open.some(isSound)) break;
    }
    roundSeconds = (performance.now() - start) / 1000;
    seconds += roundSeconds;

    for (const side of open.filter(isSound)) {
      const failure = await measurer.afterRound?.(side);
      if (failure) await fail(side, failure);
    }
  }
  const sound = (): string[] => sides.map(({ name }) => name).filter(isSound);
  if (sound().length > 0) await measurer.afterAll?.([BASE, ...sound()], fail);
  // A side that did not build or load is still owed its samples.
  if (sound().length === run.plan.sides.length - 1) {
    await journal.save({ type: 'case-done', caseId, seconds, outOfTime: open });
  }
  return { seconds, roundSeconds, samples };
}
