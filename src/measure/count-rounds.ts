/** Untimed counts hardly vary, so two of each side mostly do. */
import { comparisonsOf } from '../analysis/analyse';
import { BASE } from '../model/facts';
import type { Case } from '../model/plan';
import type { Comparison } from '../model/result';
import type { Run } from '../model/run';

const LEAST_COUNTS = 2;

export interface Counting {
  most: number;
  /** How many the side has. */
  countsOf(side: string): number;
  isUndecided(comparison: Comparison): boolean;
}

/** The sides that are due in each round. A round goes by the counts that the one before has saved. */
export function* roundsOfCounts(
  run: Run,
  benchCase: Case,
  sides: string[],
  counting: Counting,
): Generator<string[]> {
  for (let wanted = 1; wanted <= Math.max(LEAST_COUNTS, counting.most); wanted++) {
    const open = comparisonsOf(run, [benchCase])
      .filter((each) => wanted <= LEAST_COUNTS || counting.isUndecided(each))
      .map(({ side }) => side);
    if (open.length === 0) return;
    const due = sides.filter(
      (side) => (side === BASE || open.includes(side)) && counting.countsOf(side) < wanted,
    );
    yield wanted % 2 ? due : due.toReversed();
  }
}
