/** The clusters that a run loads before its first sample, and keeps until its last. */
import { statfs } from 'node:fs/promises';
import { memoize } from 'es-toolkit';
import { AXIS_LIST } from '../model/axes';
import { sum } from '../model/collections';
import { control } from '../model/controls';
import { InputError } from '../model/errors';
import { formatBytes } from '../model/format';
import type { Case, Plan, Side } from '../model/plan';
import { listEntries } from '../system/cache';
import { hashOf } from '../system/files';
import { makeHome, type Home } from '../system/paths';
import { parseWorkload, workloadFor } from '../workload/parse';

/** One with no rows in it: four databases and a segment of WAL. */
export const LEAST_CLUSTER_BYTES = 44 * 2 ** 20;
/** A small cap says how little is to be kept afterwards, and must not refuse an ordinary run. */
const ALWAYS_ALLOWED_BYTES = 2 ** 31;

export function dataKeyOf(benchCase: Case): unknown[] {
  return AXIS_LIST.filter(({ changesData }) => changesData === true).map(({ name }) => benchCase[name]);
}

/** Whether the side runs on data that its own build has made. */
export function loadsApart({ ownData, changes }: Side, { age }: Pick<Case, 'age'>): boolean {
  return !!ownData || (age === 'aged' && changes.length > 0);
}

export function countLoads({ workloads, cases, sides }: Plan): number {
  const loaders = memoize(
    (age: Case['age']) => 1 + sides.slice(1).filter((side) => loadsApart(side, { age })).length,
  );
  if (cases.length < 2) return sum(cases.map(({ age }) => loaders(age)));
  const loads = workloads.map(parseWorkload).flatMap((workload) =>
    cases
      .filter((benchCase) => benchCase.workload === workload.name)
      .map((benchCase): [string, number] => {
        const { script, variables } = workloadFor(workload, benchCase).setup;
        return [hashOf(script.trim(), variables, dataKeyOf(benchCase)), loaders(benchCase.age)];
      }),
  );
  return sum([...new Map(loads).values()]);
}

/** Refuses only what is sure not to fit, since the size of a workload's tables is not known beforehand. */
export async function requireRoomForLoads(plan: Plan, home: Home, capBytes: number): Promise<void> {
  const count = countLoads(plan);
  const bytes = count * LEAST_CLUSTER_BYTES;
  if (bytes <= ALWAYS_ALLOWED_BYTES) return;
  const refuse = (limit: string, remedy: string): InputError =>
    new InputError(
      `This run would load ${count} clusters, one for each size and each value that a @setup uses. They take at least ${formatBytes(bytes)}, and ${limit}. Give fewer values, use the variable only after @setup, or ${remedy}.`,
    );
  if (bytes > capBytes) {
    throw refuse(
      `the cache is capped at ${formatBytes(capBytes)}`,
      `raise ${control('PATCHBENCH_CACHE_GB')}`,
    );
  }
  await makeHome(home);
  const { bavail, bsize } = await statfs(home.cache);
  // Those that are cached may be the very ones.
  const room = bavail * bsize + sum((await listEntries(home, 'data')).map((entry) => entry.bytes ?? 0));
  if (bytes > room) throw refuse(`${home.cache} has room for ${formatBytes(room)}`, 'free some space');
}
