import { omit, pick } from 'es-toolkit';
import { NO_PROFILE } from '../model/disk-profile';
import { forRepeating } from '../model/facts';
import { overrideOptions } from '../model/options';
import { sourceOf, type Plan, type WorkloadSource } from '../model/plan';
import { recipeOf } from '../model/recipe';
import type { Request } from '../model/request';
import type { Comparison, NextRun } from '../model/result';
import { optionsOfCase } from './matrix';

export const LATENCY_CURVE: NextRun = {
  label: 'Run over four read delays',
  conditions: { readDelaysMs: [0, 0.1, 0.5, 2], disk: 'auto' },
};

/** As they were measured, or what is still to choose them. A recipe has them too, but not their paths. */
function workloadsOf(
  { workloads, search, explores, queryPlans }: Plan,
  give: (workload: WorkloadSource) => string | WorkloadSource = sourceOf,
): Partial<Request> {
  if (queryPlans?.isAlone) {
    return { plans: true, workloads: queryPlans.isOfWorkloads ? workloads.map(give) : [] };
  }
  return {
    ...search,
    hunt: explores === 'hunt',
    workloads: search && !search.isPicked ? [] : workloads.map(give),
  };
}

/** The same trees, workloads and conditions once more. */
export function repeatRequest(plan: Plan, repo: string): Request {
  const same = { repo, ...workloadsOf(plan), ...pick(plan, ['workRoot', 'shard']) };
  if (!plan.commits) return { ...same, recipe: recipeOf(forRepeating(plan)), conditions: {} };
  const [base, rev] = plan.sides.map(({ commit }) => commit);
  return { ...same, bisect: true, base, rev, conditions: plan.conditions };
}

/** The same conditions, on the working tree, patches and workload files as they are now. */
export function mendedRequest(plan: Plan, repo: string): Request {
  return {
    repo,
    ...plan.sources,
    ...workloadsOf(plan, (each) => each.path ?? sourceOf(each)),
    ...pick(forRepeating(plan), ['conditions', 'workRoot', 'shard']),
  };
}

/** The run that a finding suggests: its own case and side, with what it says to change. */
export function followUpRequest(plan: Plan, repo: string, comparison: Comparison, next: NextRun): Request {
  const recipe = recipeOf(plan);
  const general = pick(plan.conditions, [
    'mesonOptions',
    'bandPercent',
    'sampling',
    'layouts',
    'timeoutSeconds',
    'disk',
    'reps',
    'ownData',
  ]);
  // Another workload brings its own defaults.
  const conditions = next.workloads
    ? { ...general, sizes: [comparison.size], ioMethods: [comparison.ioMethod] }
    : {
        ...overrideOptions(
          omit(plan.conditions, ['readDelaysMs', 'writeDelaysMs']),
          optionsOfCase(comparison),
        ),
        ...(next.conditions?.readDelaysMs && { diskProfiles: [NO_PROFILE] }),
        queries: comparison.query ? [comparison.query] : undefined,
      };
  return {
    repo,
    recipe: { ...recipe, sides: recipe.sides.filter(({ name }) => name === comparison.side), conditions },
    workloads:
      next.workloads ?? plan.workloads.filter(({ name }) => name === comparison.workload).map(sourceOf),
    noise: next.noise,
    conditions: next.conditions ?? {},
    workRoot: next.conditions?.disk ? undefined : plan.workRoot,
  };
}
