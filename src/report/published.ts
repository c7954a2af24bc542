/** A result as JSON and CSV give it, where elapsed time has fields of its own. */
import { gainIn } from '../analysis/leading';
import type { Comparison, Ratio, Result } from '../model/result';
import { inWords } from './ratios';

export interface Timing {
  verdict: string;
  /** The base's elapsed time over the side's. */
  speedup: Ratio;
}

export function timingOf({ isInvalid, metrics: { elapsed } }: Comparison): Timing {
  return { verdict: inWords('elapsed', isInvalid ? 'invalid' : elapsed.verdict), speedup: gainIn(elapsed) };
}

export function published(
  result: Result,
): Omit<Result, 'comparisons'> & { comparisons: (Comparison & Timing)[] } {
  return { ...result, comparisons: result.comparisons.map((each) => ({ ...each, ...timingOf(each) })) };
}
