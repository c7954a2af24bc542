import { lastFact } from '../model/facts';
import type { Side } from '../model/plan';
import type { Run } from '../model/run';
import { FIRST_LOOK } from './looks';
import { designOf, pairUp, resultsDiffer } from './pairs';
import { isNotReached, reachOf } from './reach';
import { isDecided } from './statistics';

export function pairsOf(run: Run, caseId: string, side: string): ReturnType<typeof pairUp> {
  return pairUp(
    run.samples.filter((sample) => sample.caseId === caseId),
    side,
  );
}

/** The number of pairs asked for, unless sampling goes on until decided. */
export function pairTarget(run: Run, caseId: string): number | undefined {
  return lastFact(run, 'extend', { caseId })?.pairs ?? run.plan.conditions.reps;
}

export function needsAnotherPair(run: Run, caseId: string, side: Side): boolean {
  const pairs = pairsOf(run, caseId, side.name);
  const count = pairs.ratios.length;
  const target = pairTarget(run, caseId);
  if (target !== undefined) return count < target;
  // Two pairs show that the base agrees with itself.
  if (count >= 2 && resultsDiffer(pairs)) return false;
  if (count >= FIRST_LOOK && isNotReached(side, reachOf(run, caseId, side))) return false;
  return !isDecided(pairs.ratios, designOf(run.plan));
}

/** ABC, CBA, ABC and so on, which cancels steady drift and any cost of going first. */
export function balancedOrder<T>(sides: readonly T[], pairsSoFar: number): T[] {
  return pairsSoFar % 2 === 0 ? [...sides] : sides.toReversed();
}
