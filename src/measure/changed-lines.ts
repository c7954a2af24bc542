/** From the counts of whole files to those of a side's hunks. */
import { pick } from 'es-toolkit';
import { countsIn, hasRun, onlyRemoves } from '../analysis/reach';
import { codeChanges } from '../c-source/hunks';
import type { Counts, FileCounts } from '../meson/coverage';
import { sum, unique } from '../model/collections';
import type { Change, Hunk, User } from '../model/plan';
import type { FileCoverage } from '../model/run';
import type { BuiltSide } from '../prepare/builds';

/** Those that are in the side's build and can have counts. */
export function countableChanges(side: BuiltSide): Change[] {
  const isBuilt = (file: string, { newStart }: Hunk): boolean =>
    !side.absent.some((each) => each.path === file && each.newStart === newStart);
  return codeChanges(side).filter(
    ({ path, newBlob, hunks }) =>
      newBlob && hunks.some((hunk) => isBuilt(path, hunk) && (path.endsWith('.c') || hunk.users)),
  );
}

/** What must be compiled for coverage. */
export function filesToCount(changes: Change[]): string[] {
  return unique(
    changes.flatMap(({ path, hunks }) => [
      ...(path.endsWith('.c') ? [path] : []),
      ...hunks.flatMap(({ users = [] }) => users.map((user) => user.path)),
    ]),
  );
}

/**
 * What must be counted on the base too: a hunk that only takes code away and, with `ifSkipped`, a function that
 * ran none of its new lines, which may be there to skip old ones.
 */
export function oldFilesToCount(
  changes: Change[],
  files: Record<string, FileCoverage>,
  ifSkipped = false,
): string[] {
  const isCalled = ({ functions }: FileCoverage): boolean => Object.values(functions).some(Boolean);
  const removes = changes.some(({ path, hunks }) => hunks.some((hunk) => onlyRemoves(hunk, files[path])));
  const isDue = (removes || (ifSkipped && !hasRun(files))) && Object.values(files).some(isCalled);
  const due = changes.filter(({ oldBlob, path }) => isDue && oldBlob && path.endsWith('.c'));
  return filesToCount(due.map((change) => ({ ...change, path: change.oldPath })));
}

export function withinHunks(
  changes: Change[],
  counts: Counts,
  baseCounts?: Counts,
): Record<string, FileCoverage> {
  const files: Record<string, FileCoverage> = {};
  for (const { path, oldPath, hunks } of changes) {
    const uses = hunks.flatMap((hunk) => usesOf(hunk, counts));
    const after =
      counts[path] ?? (uses.length > 0 ? { lines: {}, functions: {}, functionOfLine: {} } : undefined);
    const before = path.endsWith('.c') ? baseCounts?.[oldPath] : undefined;
    if (!after) continue;
    const names = Object.keys(after.functions).filter((name) =>
      // A file that is included several times has its functions' names lengthened.
      hunks.some(({ functions, users }) =>
        functions.some((own) => (users ? name.endsWith(own) : name === own)),
      ),
    );
    const linesRun = ({ lines, functionOfLine }: FileCounts, name: string): number =>
      Object.keys(lines).filter((line) => lines[line] && functionOfLine[line] === name).length;
    const added = hunks.flatMap((hunk) =>
      Object.entries(countsIn(after.lines, hunk.newStart, hunk.newCount)),
    );
    const removed = hunks.flatMap((hunk) =>
      Object.entries(countsIn(before?.lines, hunk.oldStart, hunk.oldCount)),
    );
    const diverted = names.filter((name) => before && linesRun(before, name) !== linesRun(after, name));
    const base = before && { lines: Object.fromEntries(removed), diverted };
    files[path] = {
      lines: Object.fromEntries([...added, ...uses]),
      functions: pick(after.functions, names),
      base,
    };
  }
  return files;
}

/** A macro or a type has no counts, so its hunk's first line gets those of the lines that use it. */
function usesOf({ newStart, newCount, users = [] }: Hunk, counts: Counts): [string, number][] {
  const counted = users.filter(({ path, lines }) => lines.length > 0 && counts[path]);
  if (counted.length === 0 || newCount === 0) return [];
  return [[String(newStart), sum(counted.map((user) => timesUsed(user, counts[user.path] as FileCounts)))]];
}

/** A declaration, or the rest of a statement, goes with the last line before it that has a count. */
function timesUsed({ lines, functions }: User, { lines: counts, functionOfLine }: FileCounts): number {
  const counted = Object.keys(counts).map(Number);
  const places = unique(lines.flatMap((line) => counted.findLast((each) => each <= line) ?? []));
  return sum(
    places.map((line) => (functions.includes(functionOfLine[line] ?? '') ? (counts[line] ?? 0) : 0)),
  );
}
