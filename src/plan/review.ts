/** Which of the workloads that a search found are measured. */
import { sum, unique } from '../model/collections';
import { control } from '../model/controls';
import { InputError } from '../model/errors';
import { abridge } from '../model/format';
import type { Plan, WorkloadSource } from '../model/plan';
import type { Search, Suggestion } from '../model/suggestion';
import { referenceTo } from '../workload/catalogue';
import { parseWorkload, type Workload } from '../workload/parse';
import { claimOf, REVIEW_SECONDS_PER_CASE } from './time-claims';
import { changedFunctions, isTakenOnItsHint } from './workloads';

/** An I/O workload has a case for each method, and its samples wait for the disk. */
const IO_SECONDS = 120;

export function referenceOf({ workload: name, path }: Suggestion): string {
  return referenceTo({ name, path });
}

/** Those of the plan's that a search does not replace. */
export function keptBy({ search, workloads }: Plan): string[] {
  const isKept = (each: WorkloadSource): boolean =>
    !search || !!search.isPicked || isTakenOnItsHint(parseWorkload(each));
  return workloads.filter(isKept).map(referenceTo);
}

/** Any that a side fails on come first. */
export function choiceOf(plan: Plan, { suggestions, faults }: Search): string[] {
  const failing = suggestions.filter((each) => faults.some(({ workload }) => workload === each.workload));
  const best = plan.search?.isPicked ? [] : suggestions.filter(({ isChosen }) => isChosen);
  return unique([...failing.map(referenceOf), ...keptBy(plan), ...best.map(referenceOf)]);
}

/** Each at the size that the search fitted to the patch. One that was kept is measured as its file says. */
export function asFitted(
  plan: Plan,
  { suggestions }: Search,
  references: string[],
): (string | WorkloadSource)[] {
  const kept = keptBy(plan);
  return references.map((name) => {
    const found = suggestions.find(({ workload, path }) => !path && workload === name);
    return found && !kept.includes(name) ? { name, text: found.text } : name;
  });
}

/** Workloads that were found, and are not the user's, share a short time limit unless the user gave one. */
export function withReviewLimit<T extends Pick<Plan, 'conditions' | 'notes' | 'sides'>>(
  plan: T,
  workloads: Workload[],
): T {
  const { conditions, notes } = plan;
  if (workloads.some(({ path }) => path) || conditions.reps || conditions.timeLimitSeconds) return plan;
  const claims = workloads.flatMap(({ kind, durationSeconds: usual, clients = [1] }) =>
    usual
      ? (conditions.durationsSeconds ?? [usual]).map(
          (durationSeconds) =>
            claimOf({ durationSeconds }, plan.sides.length) * (conditions.clients ?? clients).length,
        )
      : kind === 'io'
        ? IO_SECONDS
        : REVIEW_SECONDS_PER_CASE,
  );
  const timeLimitSeconds = Math.max(2 * REVIEW_SECONDS_PER_CASE, sum(claims));
  const note = `The workloads were found for the patch, and share a time limit of ${timeLimitSeconds} s.`;
  return {
    ...plan,
    conditions: { ...conditions, timeLimitSeconds },
    notes: [...notes, note],
    isLimitOurs: true,
  };
}

export function nothingFoundFor(plan: Plan, focus: string | undefined, notes: string[]): InputError {
  const what = focus ?? (abridge(changedFunctions(plan.sides), 5) || 'what changed');
  const cause = `No workload and no test was found that runs ${what}. Write one, and name it with ${control('--workload')}.`;
  return new InputError([cause, ...notes].join('\n'));
}
