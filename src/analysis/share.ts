/** How much of a case's work is in the changed functions, and so how large a slowdown of them it could show. */
import { mapValues, unique } from '../model/collections';
import { lastFact } from '../model/facts';
import type { Hunk, Side } from '../model/plan';
import type { Comparison } from '../model/result';
import type { Run } from '../model/run';
import { newFunctionsOf } from './diff-lines';

/** `no-change` is earned only where a slowdown of this factor would have shown. */
export const MUST_SHOW = 2;

/** Those that it is in or, for a macro or a type, that use it. A new function's time is its callers'. */
export function baseFunctionsOf(side: Side, { kind, functions, users = [] }: Hunk): string[] {
  const added = newFunctionsOf(side);
  const names = functions.length > 0 ? functions : users.flatMap((user) => user.functions);
  return kind === 'inert' ? [] : unique(names).filter((name) => !added.has(name));
}

export function shareOf(
  run: Run,
  caseId: string,
  side: string,
  bandPercent: number,
): Pick<Comparison, 'share' | 'wouldShow'> {
  const { looks = 0, inAny = 0, byFunction = {} } = lastFact(run, 'share', { caseId, side }) ?? {};
  if (looks === 0) return {};
  function wouldShow(count: number): number | null {
    // The lower 95% limit of a Poisson count, by its square root, so that a few lucky looks earn nothing.
    const least = count === looks ? count : Math.max(0, Math.sqrt(count) - 0.82) ** 2;
    return least > 0 ? 1 + bandPercent / 100 / (least / looks) : null;
  }
  return { share: inAny / looks, wouldShow: mapValues(byFunction, wouldShow) };
}

/** Whether even twice the time in all of the changed functions would have stayed within the band. */
export function isTooThin({ share, bandPercent }: Pick<Comparison, 'share' | 'bandPercent'>): boolean {
  return share !== undefined && share * (MUST_SHOW - 1) < bandPercent / 100;
}

/** Over the cases that found no change, the smallest slowdown of any of these functions that one would have shown. */
export function smallestShown(comparisons: Comparison[], functions: string[]): number {
  return Math.min(
    ...comparisons
      .filter(({ metrics }) => metrics.elapsed.verdict === 'no-change')
      .flatMap(({ wouldShow = {} }) =>
        Object.entries(wouldShow).map(([name, factor]) => (functions.includes(name) && factor) || Infinity),
      ),
  );
}

/** Each must be shown by itself. Any one user of a macro stands for the macro. */
export function functionGroupsOf(side: Side): string[][] {
  return side.changes.flatMap(({ hunks }) =>
    hunks.flatMap((hunk) => {
      const names = baseFunctionsOf(side, hunk);
      return hunk.functions.length > 0 || names.length === 0 ? names.map((name) => [name]) : [names];
    }),
  );
}
