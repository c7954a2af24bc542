/** Which of the workloads that a search found are measured. */
import { unique } from '../model/collections';
import type { Plan, WorkloadSource } from '../model/plan';
import type { Search, Suggestion } from '../model/suggestion';
import { referenceTo } from '../workload/catalogue';
import { parseWorkload } from '../workload/parse';
import { isTakenOnItsHint } from './workloads';

/** A loss may be on a workload that adds no line to the cover, so a hunt takes more. */
const HUNTED = 3;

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
  const more = plan.willHunt ? suggestions.filter(({ source }) => source !== 'regress').slice(0, HUNTED) : [];
  return unique([...failing.map(referenceOf), ...keptBy(plan), ...[...best, ...more].map(referenceOf)]);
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
