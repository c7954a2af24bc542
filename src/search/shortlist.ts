/** From the survey, what is worth trying on a patch's own coverage build. */
import { memoize, sortBy, zip } from 'es-toolkit';
import { readObjects, type Repository } from '../git/repository';
import { sum, unique } from '../model/collections';
import type { Change } from '../model/plan';
import type { Surveyed } from './survey-parts';

/** For each hunk, the functions that it is in or that use it. */
export function functionsOfHunks(changes: Change[]): string[][] {
  return changes.flatMap(({ hunks }) =>
    hunks.map(({ functions, users = [] }) => [...functions, ...users.flatMap((user) => user.functions)]),
  );
}

/** Those that call any of them: the one that calls each group most for its time, then the second best of each. */
export function byCalls(surveyed: Surveyed[], groups: string[][]): string[] {
  const rankings = groups.map((functions) =>
    surveyed
      .map((each) => ({ name: each.name, rate: callsIn(each, functions) / each.elapsedMs }))
      .filter(({ rate }) => rate > 0)
      .sort((a, b) => b.rate - a.rate)
      .map(({ name }) => name),
  );
  return unique(zip(...rankings).flat()).filter(Boolean);
}

function callsIn({ calls }: Surveyed, functions: string[]): number {
  return sum(functions.map((each) => (Object.hasOwn(calls, each) ? (calls[each] ?? 0) : 0)));
}

/**
 * A function that is called once, on all rows, comes last by its calls, and only there would a fault in large
 * inputs show. These come first where its file does the most work for each call.
 */
export function byInput(surveyed: Surveyed[], groups: string[][], files: string[][]): string[] {
  const rankings = groups.map((changed) => {
    const beside = files.filter((functions) => changed.some((each) => functions.includes(each))).flat();
    const calling = surveyed.filter((each) => callsIn(each, changed) > 0);
    return sortBy(calling, [(each) => -callsIn(each, beside) / callsIn(each, changed)]).map(
      ({ name }) => name,
    );
  });
  return unique(zip(...rankings).flat()).filter(Boolean);
}

/** For each changed file, the names of all its functions. */
export async function functionsBeside(
  repo: Repository,
  tree: string,
  changes: Change[],
): Promise<string[][]> {
  const texts = await readObjects(
    repo,
    changes.map(({ path }) => `${tree}:${path}`),
  );
  // In PostgreSQL's style, a definition's name begins its line.
  return texts.map((text) => text?.toString().match(/^\w+(?=\()/gm) ?? []);
}

/** Of those that call any of `groups`, first the ones that are about a changed file: they call most of its functions. */
export function byTopic(surveyed: Surveyed[], groups: string[][], files: string[][]): string[] {
  const calling = byCalls(surveyed, groups);
  const callsOf = new Map(surveyed.map(({ name, calls }) => [name, calls]));
  const rankings = files.map((functions) => {
    const breadth = memoize(
      (name: string): number =>
        functions.filter((each) => Object.hasOwn(callsOf.get(name) ?? {}, each)).length,
    );
    return calling.toSorted((a, b) => breadth(b) - breadth(a));
  });
  return unique(zip(...rankings).flat());
}
