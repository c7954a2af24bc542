import { lastFact } from '../model/facts';
import type { Hunk, Side } from '../model/plan';
import type { HunkReach } from '../model/result';
import type { FileCoverage, Run } from '../model/run';

export function reachOf(run: Run, caseId: string, side: Side): HunkReach[] {
  const coverage = lastFact(run, 'reach', { caseId, side: side.name })?.files;
  return side.changes.flatMap(({ path, hunks }) =>
    hunks.map((hunk) => {
      const file = coverage?.[path];
      const isChanged = (line: number): boolean =>
        line >= hunk.newStart && line < hunk.newStart + hunk.newCount;
      const counts = Object.fromEntries(
        Object.entries(file?.lines ?? {}).filter(([line]) => isChanged(Number(line))),
      );
      const state = stateOf(hunk, file, Object.values(counts));
      return {
        path,
        line: Math.max(1, hunk.newStart),
        lineCount: hunk.newCount,
        functions: hunk.functions,
        state,
        counts,
      };
    }),
  );
}

/** True only if we know that nothing the side changes can have affected the workload. */
export function isNotReached(side: Side, hunks: readonly HunkReach[]): boolean {
  if (hunks.length === 0 || Object.keys(side.settings).length > 0 || side.ownData) return false;
  return hunks.every(({ state }) => state === 'not-reached' || state === 'no-code');
}

function stateOf(hunk: Hunk, file: FileCoverage | undefined, counts: number[]): HunkReach['state'] {
  if (hunk.kind === 'inert') return 'no-code';
  if (counts.some((count) => count > 0)) return 'reached';
  if (hunk.kind === 'opaque' || !file) return 'unknown';
  // Lines that were removed, or that have no count of their own, ran if their function did.
  const calls = hunk.functions.flatMap((name) => file.functions[name] ?? []);
  if (counts.length > 0 && hunk.oldCount <= hunk.newCount) return 'not-reached';
  if (calls.length === 0) return counts.length > 0 ? 'not-reached' : 'no-code';
  return calls.some((count) => count > 0) ? 'reached' : 'not-reached';
}
