import { groupBy, unique } from '../model/collections';
import { InputError } from '../model/errors';
import type { Case, Plan } from '../model/plan';
import type { Request } from '../model/request';
import { chooseWorkload, type Catalogue } from '../workload/catalogue';
import { parseWorkload, type Workload } from '../workload/parse';

/** A SET in the workload would win over the setting that a case or side is labelled with. */
export function requireSettingsInForce(workload: Workload, matrix: Case[], sides: Plan['sides']): void {
  const labels = [...matrix.filter((each) => each.workload === workload.name), ...sides].map(
    ({ settings }) => settings,
  );
  for (const { name, value, line } of workload.assignments) {
    const label = labels.find((settings) => (settings[name] ?? value).toLowerCase() !== value.toLowerCase());
    if (!label) continue;
    throw new InputError(
      `${workload.fileName}:${line}: this sets ${name} to ${value}, so the ${name}=${label[name]} that was asked for would have no effect. Remove one of the two.`,
    );
  }
}

export function changedFunctions(sides: Plan['sides']): string[] {
  const hunks = sides.flatMap(({ changes }) => changes).flatMap((change) => change.hunks);
  return unique(hunks.flatMap(({ functions }) => functions));
}

export function requireWorkloads(plan: Plan): void {
  if (plan.workloads.length > 0) return;
  const functions = changedFunctions(plan.sides);
  const cause = plan.sides.every(({ changes }) => changes.length === 0)
    ? 'No file differs from the base, so no workload can be chosen for you.'
    : `No workload is known to reach ${functions.slice(0, 5).join(', ') || 'what changed'}.`;
  throw new InputError(
    `${cause} Name one with --workload: a .sql file, or one that "patchbench workloads" lists.`,
  );
}

export async function chooseWorkloads(
  request: Request,
  catalogue: Catalogue,
  reaching: Workload[],
): Promise<Workload[]> {
  const ofRecipe = request.recipe?.workloads.map(parseWorkload);
  const choose = async (wanted: string): Promise<Workload> =>
    ofRecipe?.find(({ name }) => name === wanted) ?? chooseWorkload(catalogue, wanted);
  const workloads = request.workloads
    ? await Promise.all(unique(request.workloads).map(choose))
    : (ofRecipe ?? reaching);
  for (const [name, twins] of groupBy(workloads, (workload) => workload.name)) {
    if (twins.length > 1) {
      throw new InputError(
        `Two workloads are named ${name}: ${twins.map(({ fileName }) => fileName).join(' and ')}. Rename one.`,
      );
    }
  }
  return workloads;
}
