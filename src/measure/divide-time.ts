/** Divides a run's time limit between its cases. */
import { sortBy } from 'es-toolkit';
import { comparisonsOf } from '../analysis/analyse';
import { FIRST_STOP } from '../analysis/stops';
import { openLossOf } from '../analysis/urgency';
import { sum } from '../model/collections';
import { factsOf, isCaseDone } from '../model/facts';
import type { Case } from '../model/plan';
import type { Run } from '../model/run';
import { claimOf, usualLimitOf } from '../plan/time-claims';
import type { Progress, Schedule } from './compare';

/** `later` are the cases that still have a claim after this one. */
type Measure = (
  benchCase: Case,
  time: Pick<Schedule, 'budgetSeconds' | 'isFirstLook' | 'earlier' | 'leastPairs'>,
  later: Case[],
) => Promise<Progress>;

/** Of what is left, for a case that looks like a loss. */
const LIONS_SHARE = 2 / 3;

/**
 * What a case leaves of its share goes to the cases after it. If they `canPause`, each first gets half of its
 * share, and the rest goes to those that are undecided, first and most to the one that looks worst.
 */
export async function divideTime(
  run: Run,
  cases: Case[],
  canPause: boolean,
  measure: Measure,
): Promise<void> {
  const sides = run.plan.sides.length;
  const shareOf = (benchCase: Case, later: Case[]): number =>
    claimOf(benchCase, sides) / sum([benchCase, ...later].map((each) => claimOf(each, sides)));
  const limit = run.plan.conditions.timeLimitSeconds;
  let leftSeconds = (limit ?? Infinity) - sum(factsOf(run, 'case-done').map(({ seconds }) => seconds));
  const hasFirstLooks = canPause && limit !== undefined && cases.length > 1;
  const leastPairs = run.plan.isLimitOurs ? FIRST_STOP : 0;
  const paused: { benchCase: Case; earlier: Progress }[] = [];
  for (const [index, benchCase] of cases.entries()) {
    const later = [...cases.slice(index + 1), ...paused.map((each) => each.benchCase)];
    const most = mostFor(run, benchCase);
    const budgetSeconds =
      limit === undefined
        ? usualLimitOf(benchCase, sides)
        : Math.min(most, leftSeconds * shareOf(benchCase, later));
    const isFirstLook = hasFirstLooks && most === Infinity;
    const progress = await measure(benchCase, { budgetSeconds, isFirstLook, leastPairs }, later);
    leftSeconds -= progress.seconds;
    if (progress.isPaused) paused.push({ benchCase, earlier: progress });
  }

  const worstFirst = sortBy(
    paused.map((each) => ({ ...each, gain: openLossOf(run, each.benchCase) ?? 1 })),
    ['gain'],
  );
  for (const [index, { benchCase, earlier, gain }] of worstFirst.entries()) {
    const later = worstFirst.slice(index + 1).map((each) => each.benchCase);
    const share = Math.max(shareOf(benchCase, later), gain < 1 ? LIONS_SHARE : 0);
    const budgetSeconds = Math.min(
      mostFor(run, benchCase),
      earlier.seconds + Math.max(0, leftSeconds) * share,
    );
    leftSeconds -=
      (await measure(benchCase, { budgetSeconds, earlier, leastPairs }, later)).seconds - earlier.seconds;
  }
}

/** Once a review has shown a loss, the user waits only for that case, and for one load to show what it comes to. */
function mostFor(run: Run, benchCase: Case): number {
  if (!run.plan.isLimitOurs) return Infinity;
  const losing = comparisonsOf(run, run.plan.cases).filter(
    ({ losses, isInvalid }) => isInvalid || losses.length > 0,
  );
  if (losing.length === 0) return Infinity;
  const hasLoadLost = losing.some(
    ({ caseId, durationSeconds }) => durationSeconds && isCaseDone(run, caseId),
  );
  const matters = benchCase.durationSeconds
    ? !hasLoadLost
    : losing.some(({ caseId }) => caseId === benchCase.id);
  return claimOf(benchCase, run.plan.sides.length) / (matters ? 1 : 2);
}
