import path from 'node:path';
import { baseFunctionsOf } from '../analysis/share';
import { codeChanges } from '../c-source/hunks';
import { CLIENT_PROGRAMS } from '../meson/features';
import { groupBy, unique } from '../model/collections';
import { control } from '../model/controls';
import { InputError } from '../model/errors';
import { abridge } from '../model/format';
import type { Options } from '../model/options';
import type { Plan, WorkloadSource } from '../model/plan';
import { chooseWorkload, workloadsReaching, workloadsRunning, type Catalogue } from '../workload/catalogue';
import { isPlain, type Workload } from '../workload/parse';
import { isAboutIo, mayNeedLoads } from './patch-kind';

const IO_OPTIONS = [
  'ioMethods',
  'directIo',
  'caches',
  'diskProfiles',
  'readDelaysMs',
  'writeDelaysMs',
] as const;

export function changedFunctions(sides: Plan['sides']): string[] {
  const hunks = sides.flatMap(({ changes }) => changes).flatMap((change) => change.hunks);
  return unique(hunks.flatMap(({ functions }) => functions));
}

/** Those whose @reaches names a changed function, or that run a changed program. */
export function hintedWorkloads(catalogue: Catalogue, sides: Plan['sides'], focus?: string): Workload[] {
  const files = sides
    .flatMap(codeChanges)
    .filter(({ hunks }) => !focus || hunks.some(({ functions }) => functions.includes(focus)));
  return unique([
    ...workloadsReaching(catalogue, focus ? [focus] : changedFunctions(sides)),
    ...workloadsRunning(
      catalogue,
      files.map((change) => change.path),
    ),
  ]);
}

/**
 * One vacuum on a slow disk says nothing of what a patch to storage leaves behind. Unless the patch or the run is
 * about I/O, our I/O workloads are left to the search, which measures them warm.
 */
export function hintsToFollow(reaching: Workload[], sides: Plan['sides'], conditions: Options): Workload[] {
  const isOfUpkeep = sides.some(mayNeedLoads) && !sides.some(isAboutIo);
  const isLeft =
    isOfUpkeep && conditions.reach !== false && !IO_OPTIONS.some((name) => conditions[name] !== undefined);
  return reaching.filter(({ kind, path: file }) => !isLeft || kind !== 'io' || file);
}

/** Counting lines cannot tell that a patch is about I/O, or that the user wrote a workload for it. */
function isMadeForIt({ kind, path: file }: Workload): boolean {
  return kind === 'io' || file !== undefined;
}

export function isTakenOnItsHint(workload: Workload): boolean {
  return isMadeForIt(workload) || !isPlain(workload);
}

/** Whether such a workload names every changed function, and one in every changed file, which leaves nothing to search for. */
export function hintsSuffice(reaching: Workload[], sides: Plan['sides'], focus?: string): boolean {
  const named = reaching.filter(isMadeForIt).flatMap(({ reaches }) => reaches);
  const searchable = sides
    .flatMap(codeChanges)
    .filter(
      ({ path: file, hunks }) =>
        !CLIENT_PROGRAMS.test(file) && (file.endsWith('.c') || hunks.some(({ users }) => users)),
    );
  if (focus) return named.includes(focus) || searchable.length === 0;
  const changed = sides.flatMap((side) =>
    codeChanges(side)
      .filter(({ path: file }) => searchable.some((each) => each.path === file))
      .flatMap(({ hunks }) => hunks.filter(({ functions }) => functions.length > 0))
      .flatMap((hunk) => baseFunctionsOf(side, hunk)),
  );
  return (
    changed.every((name) => named.includes(name)) &&
    searchable.every(({ hunks }) =>
      hunks.some(({ functions }) => functions.some((name) => named.includes(name))),
    )
  );
}

/** Why no search could find a workload, if that is plain without a build. */
export function whyNothingToRun({ sides, reachingWorkloads }: Plan): string | undefined {
  const code = sides.flatMap(codeChanges).map((change) => change.path);
  if (sides.every(({ changes }) => changes.length === 0)) {
    return 'No file differs from the base, so no workload can be chosen for you.';
  }
  if (code.length === 0) {
    return 'The patch changes only documentation, tests, comments or declarations, so there is nothing to measure.';
  }
  if (code.every((file) => CLIENT_PROGRAMS.test(file))) {
    return reachingWorkloads.length > 0
      ? `The patch changes only client programs, which need no search: a run takes ${abridge(reachingWorkloads, 5)}.`
      : 'The patch changes only client programs that no workload runs. One with @shell can time them.';
  }
  return hintsSuffice([], sides)
    ? `The changes to ${abridge(code, 3)} cannot be followed to any function, so no workload can be chosen for you.`
    : undefined;
}

export function requireWorkloads(plan: Plan): void {
  if (plan.workloads.length > 0 || plan.search || plan.queryPlans || plan.sustains) return;
  const cause =
    whyNothingToRun(plan) ??
    `No workload's @reaches names ${abridge(changedFunctions(plan.sides), 5) || 'what changed'}, and none was searched for.`;
  throw new InputError(
    `${cause} To run one all the same, name it with ${control('--workload')}: a .sql file, or one that ${control('"patchbench workloads"')} lists.`,
  );
}

/** For a script without markers, so that no guess goes unseen. */
export function describeReading({ reading, fileName }: Workload): string[] {
  if (!reading) return [];
  const saving = `To change that, save it with its markers, as ${control('"patchbench workloads FILE"')} shows it.`;
  return [`${path.basename(fileName)} is read as follows. ${saving}\n${reading.summary}`];
}

export function chooseWorkloads(
  catalogue: Catalogue,
  wanted: (string | WorkloadSource)[],
): Promise<Workload[]> {
  return Promise.all(unique(wanted).map((each) => chooseWorkload(catalogue, each)));
}

export function requireOwnNames(workloads: Workload[]): void {
  for (const [name, twins] of groupBy(workloads, (workload) => workload.name)) {
    if (twins.length > 1) {
      throw new InputError(
        `Two workloads are named ${name}: ${twins.map(({ fileName }) => fileName).join(' and ')}. Rename one.`,
      );
    }
  }
}
