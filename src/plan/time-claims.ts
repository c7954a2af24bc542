/** The time that a case may ask for. A sustained one needs whole repetitions, however long they are. */
import { DEFAULT_SECONDS_PER_CASE } from '../model/options';
import type { Case } from '../model/plan';

/** A review is meant to be waited for. */
export const REVIEW_SECONDS_PER_CASE = 25;
/** To restore the data and start the server. */
export const START_SECONDS = 2;
/** Each with half a pair to spare, for the trial. */
const [BRIEF_PAIRS, LONG_PAIRS] = [6.5, 4.5];
const LONG_SECONDS = 60;

/** Its weight, where cases share a limit. */
export function claimOf({ durationSeconds }: Partial<Pick<Case, 'durationSeconds'>>, sides: number): number {
  if (!durationSeconds) return REVIEW_SECONDS_PER_CASE;
  const pairs = durationSeconds < LONG_SECONDS ? BRIEF_PAIRS : LONG_PAIRS;
  return Math.ceil((durationSeconds * 1.1 + START_SECONDS) * sides * pairs);
}

/** Where the run has no limit. */
export function usualLimitOf(benchCase: Case, sides: number): number {
  return Math.max(DEFAULT_SECONDS_PER_CASE, claimOf(benchCase, sides));
}
