import { lastFact, workloadOfCase } from '../model/facts';
import { plural } from '../model/format';
import { valueOrDefault } from '../model/options';
import type { Hunk, Side } from '../model/plan';
import type { Comparison, HunkReach } from '../model/result';
import type { FileCoverage, Run } from '../model/run';

/** `reached` and `not-reached` each need proof. All else is `unknown`. A workload's own metric also has what its query ran. */
export function reachOf(
  run: Run,
  caseId: string,
  side: Side,
  metric = valueOrDefault(run.plan.conditions, 'metric'),
): Pick<Comparison, 'reach' | 'reachDoubt' | 'hunks'> {
  const fact = lastFact(run, 'reach', { caseId, side: side.name });
  const files = (workloadOfCase(run, caseId)?.metrics?.[metric] && fact?.withMetrics) ?? fact?.files ?? {};
  const absentHunks = lastFact(run, 'build', { side: side.name })?.absent ?? [];
  const hunks = side.changes.flatMap(({ path, hunks: inFile }) =>
    inFile.map((hunk): HunkReach => {
      const file = files[path];
      const absent = absentHunks.find((each) => each.path === path && each.newStart === hunk.newStart);
      return {
        path,
        line: Math.max(1, hunk.newStart),
        lineCount: hunk.newCount,
        functions: hunk.functions,
        state: absent ? 'not-reached' : stateOf(hunk, file),
        counts: countsIn(file?.lines, hunk.newStart, hunk.newCount),
        removedCounts: onlyRemoves(hunk, file) && file?.base ? removedIn(hunk, file) : undefined,
        absent: absent && { reason: absent.reason, option: absent.option },
      };
    }),
  );
  if (hasRun(files)) return { reach: 'reached', hunks };

  const count = (state: HunkReach['state']): number => hunks.filter((hunk) => hunk.state === state).length;
  const mayHaveLoaded = side.ownData && hunks.some(({ state, absent }) => state === 'not-reached' && !absent);
  const reachDoubt = [
    run.plan.commits && 'a bisection checks only its culprits',
    hunks.length === 0 && 'no code differs from the base',
    count('unknown') > 0 && run.plan.conditions.reach === false && 'the check was turned off',
    count('unknown') > 0 && `${plural(count('unknown'), 'hunk')} not counted`,
    count('reached') > 0 && 'a changed function ran, but the changed lines have no counts',
    Object.keys(side.settings).length > 0 && 'no changed line ran, but the side has settings of its own',
    mayHaveLoaded && !fact?.hasSameData && 'no changed line ran, but the side loaded other data',
  ].find((doubt) => typeof doubt === 'string' && doubt !== '');
  return reachDoubt ? { reach: 'unknown', reachDoubt, hunks } : { reach: 'not-reached', hunks };
}

/** Whether a new line ran, or the patch kept an old one from running. */
export function hasRun(files: Record<string, FileCoverage>): boolean {
  return Object.values(files).some(
    ({ lines, base }) => anyRan(lines) || anyRan(base?.lines ?? {}) || (base?.diverted.length ?? 0) > 0,
  );
}

export function countsIn(
  lines: Record<string, number> = {},
  start: number,
  count: number,
): Record<string, number> {
  return Object.fromEntries(
    Object.entries(lines).filter(([line]) => Number(line) >= start && Number(line) < start + count),
  );
}

/** Whether it takes code away and puts none in its place, so that only the base can count it. */
export function onlyRemoves({ kind, oldCount, newStart, newCount }: Hunk, file?: FileCoverage): boolean {
  return (
    kind === 'body' && oldCount > 0 && Object.keys(countsIn(file?.lines, newStart, newCount)).length === 0
  );
}

export function removedIn({ oldStart, oldCount }: Hunk, file?: FileCoverage): Record<string, number> {
  return countsIn(file?.base?.lines, oldStart, oldCount);
}

function stateOf(hunk: Hunk, file: FileCoverage | undefined): HunkReach['state'] {
  if (hunk.kind === 'inert') return 'no-code';
  const added = countsIn(file?.lines, hunk.newStart, hunk.newCount);
  const removed = removedIn(hunk, file);
  if (anyRan(added) || anyRan(removed)) return 'reached';
  if (hunk.kind === 'opaque' || hunk.users || !file) return 'unknown';
  if (hunk.functions.some((name) => file.base?.diverted.includes(name))) return 'reached';
  if (!hunk.functions.some((name) => (file.functions[name] ?? 0) > 0)) return 'not-reached';
  // Declarations, and lines that were removed, have no counts of their own.
  if (Object.keys({ ...added, ...removed }).length === 0) return 'reached';
  // A line that never runs may be the very work that the patch skips, which only the base's counts can tell.
  return file.base || anyRan(file.lines) ? 'not-reached' : 'unknown';
}

function anyRan(counts: Record<string, number>): boolean {
  return Object.values(counts).some((count) => count > 0);
}
