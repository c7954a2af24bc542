/** Which workloads would show a change in a patch's lines best, and which few of them cover it. */
import { maxBy, zip } from 'es-toolkit';
import { countsIn, onlyRemoves, removedIn } from '../analysis/reach';
import { sum } from '../model/collections';
import type { Change } from '../model/plan';
import type { FileCoverage } from '../model/run';

/** For each hunk that can be counted, the executions of each of its lines, or those in a millisecond. */
export type HunkCounts = number[][];

export interface Tried {
  /** Weighed counts in a millisecond. */
  rates: HunkCounts;
}

/** Below this, even a line that took 10 microseconds more would cost only five percent. */
const THIN_PER_MS = 5;
/** A call may cost microseconds, but a pass of a loop seldom more than tens of nanoseconds. */
const PASSES_PER_CALL = 500;
const MOST_CHOSEN = 4;

/**
 * A hunk that only removes lines goes by the base's counts of them. One without counts goes by the calls of its function.
 * What a line runs beyond those calls is divided by `passesPerCall`.
 */
export function countsByHunk(
  changes: Change[],
  files: Record<string, FileCoverage>,
  passesPerCall = 1,
): HunkCounts {
  return changes.flatMap(({ path, hunks }) =>
    hunks.map((hunk) => {
      const [{ newStart, newCount, functions }, file] = [hunk, files[path]];
      const own = Object.values(
        onlyRemoves(hunk, file) ? removedIn(hunk, file) : countsIn(file?.lines, newStart, newCount),
      );
      const ofEach = functions.flatMap((name) => file?.functions[name] ?? []);
      if (ofEach.length === 0) return own;
      const calls = sum(ofEach);
      if (own.length === 0) return [calls];
      return own.map((count) => Math.min(count, calls) + Math.max(0, count - calls) / passesPerCall);
    }),
  );
}

/** So that a short loop in a function that is seldom called does not pass for hot code. */
export function weighedCounts(changes: Change[], files: Record<string, FileCoverage>): HunkCounts {
  return countsByHunk(changes, files, PASSES_PER_CALL);
}

/** Ten times as often is worth one more, so that neither a hot line nor many cold ones decide alone. */
export function worthOf(ratePerMs: number): number {
  return ratePerMs > 0 ? 0.5 + Math.log10(1 + 100 * ratePerMs) : 0;
}

export function rank<T extends Tried>(tried: T[]): T[] {
  const score = ({ rates }: T): number => sum(rates.flat().map(worthOf));
  return tried.filter((each) => score(each) > 0).sort((a, b) => score(b) - score(a));
}

/** The best, then each that runs lines which those before it do not, or do only thinly. */
export function cover<T extends Tried>(tried: T[]): T[] {
  const chosen: T[] = [];
  while (chosen.length < MOST_CHOSEN) {
    const best = bestRates(chosen);
    const gainOf = ({ rates }: T): number =>
      sum(
        rates.flatMap((lines, hunk) =>
          lines.map((rate, line) => {
            const soFar = best[hunk]?.[line] ?? 0;
            return soFar < THIN_PER_MS && rate > soFar * 5 ? worthOf(rate) - worthOf(soFar) : 0;
          }),
        ),
      );
    const next = maxBy(tried, gainOf);
    if (!next || gainOf(next) === 0) break;
    chosen.push(next);
  }
  return chosen;
}

export function bestRates(tried: Tried[]): HunkCounts {
  // Removed lines have counts only where their function was called.
  return (tried[0]?.rates ?? []).map((_, hunk) =>
    zip(...tried.map(({ rates }) => rates[hunk] ?? [])).map((rates) =>
      Math.max(...rates.map((rate = 0) => rate)),
    ),
  );
}

/** Whether nothing has been tried, or none runs any of the hunk's lines often. */
export function isThin(tried: Tried[], hunk: number): boolean {
  const best = bestRates(tried)[hunk];
  return !best || (best.length > 0 && Math.max(...best) < THIN_PER_MS);
}

/** Whether a hunk still wants a workload: it is thin, or has a line that nothing has run. */
export function isWanted(tried: Tried[], hunk: number): boolean {
  return isThin(tried, hunk) || !!bestRates(tried)[hunk]?.includes(0);
}
