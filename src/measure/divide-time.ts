/** Divides a run's time limit between its cases. */
import { sortBy } from 'es-toolkit';
import { openLossOf } from '../analysis/urgency';
import { sum } from '../model/collections';
import { factsOf } from '../model/facts';
import type { Case } from '../model/plan';
import type { Run } from '../model/run';
import { claimOf, usualLimitOf } from '../plan/time-claims';
import type { Progress, Schedule } from './compare';

/** `later` are the cases that still have a claim after this one. */
type Measure = (
  benchCase: Case,
  time: Pick<Schedule, 'budgetSeconds' | 'isFirstLook' | 'earlier'>,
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
  const isFirstLook = canPause && limit !== undefined && cases.length > 1;
  const paused: { benchCase: Case; earlier: Progress }[] = [];
  for (const [index, benchCase] of cases.entries()) {
    const later = [...cases.slice(index + 1), ...paused.map((each) => each.benchCase)];
    const budgetSeconds =
      limit === undefined ? usualLimitOf(benchCase, sides) : leftSeconds * shareOf(benchCase, later);
    const progress = await measure(benchCase, { budgetSeconds, isFirstLook }, later);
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
    const budgetSeconds = earlier.seconds + Math.max(0, leftSeconds) * share;
    leftSeconds -= (await measure(benchCase, { budgetSeconds, earlier }, later)).seconds - earlier.seconds;
  }
}
