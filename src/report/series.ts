import { groupBy } from '../model/collections';
import type { Comparison, Result } from '../model/result';
import { fullCaseLabel } from './wording';

/** Comparisons that differ only in the read delay, from the quickest disk to the slowest. */
export function latencyCurves({ comparisons }: Result): Comparison[][] {
  const curves = groupBy(comparisons, (each) => `${each.side} ${fullCaseLabel({ ...each, readDelayMs: 0 })}`);
  return [...curves.values()]
    .filter((curve) => curve.length > 1)
    .map((curve) => curve.sort((a, b) => a.readDelayMs - b.readDelayMs));
}

/** The sides of one case, in the order of the plan: for a series, commit by commit. */
export function stepsOf({ comparisons, plan }: Result, caseId: string): Comparison[] {
  return plan.sides.flatMap(({ name }) =>
    comparisons.filter((each) => each.caseId === caseId && each.side === name),
  );
}
