/** From what a search found to the request that measures it. */
import { unique } from '../model/collections';
import { control } from '../model/controls';
import { InputError } from '../model/errors';
import { abridge } from '../model/format';
import type { Request } from '../model/request';
import type { Search, Suggestion } from '../model/suggestion';
import { referenceTo } from '../workload/catalogue';
import { parseWorkload } from '../workload/parse';
import type { Planned } from './plan';
import { changedFunctions } from './workloads';

/** A review is meant to be waited for. */
const SECONDS_PER_CASE = 25;
/** A loss may be on a workload that adds no line to the cover, so a hunt takes more. */
const HUNTED = 3;

export function referenceOf({ workload: name, path }: Suggestion): string {
  return referenceTo({ name, path });
}

/** The workloads that a review takes unless the user picks others. */
export function usualChoice({ hinted }: Planned, { suggestions }: Search, hunts = false): string[] {
  const more = hunts ? suggestions.filter(({ source }) => source !== 'regress').slice(0, HUNTED) : [];
  return unique([
    ...hinted,
    ...[...suggestions.filter(({ isChosen }) => isChosen), ...more].map(referenceOf),
  ]);
}

export function reviewRequest(request: Request, planned: Planned, search: Search, wanted: string[]): Request {
  const { faults } = search;
  const failing = search.suggestions.filter((each) =>
    faults.some(({ workload }) => workload === each.workload),
  );
  const chosen = unique([...failing.map(referenceOf), ...wanted]);
  if (chosen.length === 0) {
    const what =
      abridge(request.focus ? [request.focus] : changedFunctions(planned.plan.sides), 5) || 'what changed';
    throw new InputError(
      [
        `No workload and no test was found that runs ${what}. Write one, and name it with ${control('--workload')}.`,
        ...search.notes,
      ].join('\n'),
    );
  }
  // What is there for its hint is measured as its file says.
  const workloads = search.suggestions
    .filter(
      (each) => chosen.includes(referenceOf(each)) && !each.path && !planned.hinted.includes(each.workload),
    )
    .map(({ workload: name, text }) => ({ name, text }));
  const hinted = planned.plan.workloads.filter(
    ({ name, path }) => !path && chosen.includes(name) && planned.hinted.includes(name),
  );
  const builtIn = [...workloads, ...hinted];
  const isQuick =
    builtIn.length === chosen.length && builtIn.every((each) => parseWorkload(each).kind === 'cpu');
  const { reps, timeLimitSeconds } = request.conditions;
  const limit =
    isQuick && faults.length === 0 && !reps && !timeLimitSeconds && !request.hunt
      ? SECONDS_PER_CASE * Math.max(2, chosen.length)
      : undefined;
  const notes = limit
    ? [...search.notes, `The workloads were found by a search, and share a time limit of ${limit} s.`]
    : search.notes;
  return {
    ...request,
    workloads: chosen,
    hunt: request.hunt && faults.length === 0,
    found: { workloads, notes, faults },
    conditions: { ...request.conditions, timeLimitSeconds: timeLimitSeconds ?? limit },
  };
}
