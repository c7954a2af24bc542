import { sum } from '../model/collections';
import type { Comparison, Exercised, HunkReach } from '../model/result';

/** Over all the cases of one side. Nothing until some line has been counted. */
export function exercisedBy(side: string, comparisons: Comparison[]): Exercised | undefined {
  const perCase = comparisons.filter((each) => each.side === side).map(({ hunks }) => hunks);
  const hunks = (perCase[0] ?? [])
    .map((_, index) => perCase.flatMap((inCase) => inCase[index] ?? []))
    .filter(([hunk]) => hunk?.state !== 'no-code') as [HunkReach, ...HunkReach[]][];
  if (hunks.flat().every(({ state }) => state === 'unknown')) return undefined;
  const lines = (holds: (count: number) => boolean): number =>
    sum(
      hunks.map(
        (cases) =>
          new Set(cases.flatMap(countsOf).flatMap(([line, count]) => (holds(count) ? line : []))).size,
      ),
    );
  const missed = hunks.filter((cases) => cases.every(({ state }) => state !== 'reached'));
  return {
    side,
    linesReached: lines((count) => count > 0),
    linesChanged: lines(() => true),
    hunksReached: hunks.length - missed.length,
    hunksChanged: hunks.length,
    missed: missed.map((cases) => ({
      path: cases[0].path,
      line: cases[0].line,
      functions: cases[0].functions,
      isCertain: cases.every(({ state }) => state === 'not-reached'),
    })),
  };
}

/** A removed line's number is the base's, and so must not be taken for an added one's. */
function countsOf({ counts, removedCounts = {} }: HunkReach): [string, number][] {
  return [
    ...Object.entries(counts),
    ...Object.entries(removedCounts).map(([line, count]): [string, number] => [`-${line}`, count]),
  ];
}

export function formatPlace(path: string, line: number): string {
  return `${path.slice(path.lastIndexOf('/') + 1)}:${line}`;
}
