/** What a run's comparison of query plans came to. */
import { maxBy, minBy, sortBy } from 'es-toolkit';
import { groupBy, sum } from '../model/collections';
import { BASE, factsOf, lastFact, latestOfEachSide } from '../model/facts';
import type { PlanChange, PlanComparison, PlanCounts, PlanGroup, QueryPlans } from '../model/query-plans';
import type { Comparison } from '../model/result';
import type { Run } from '../model/run';
import { isSamePlan } from './plan-lines';

/** From this ratio on, a plan is called better or worse. */
export const MATTERS = 1.25;

/** The latest of each side. */
export function planComparisonsOf(run: Pick<Run, 'facts'>): PlanComparison[] {
  return latestOfEachSide(factsOf(run, 'plans'));
}

/** The side's over the base's. It is a bound if one of them was stopped. */
export function workRatioOf({ base, patch }: Pick<PlanChange, 'base' | 'patch'>): number {
  return base.work && patch.work ? patch.work / base.work : 1;
}

export function timeRatioOf({ base, patch }: PlanChange): number | undefined {
  return base.ms && patch.ms ? patch.ms / base.ms : undefined;
}

/** By its times, if it has any. */
export function ratioOf(change: PlanChange): number {
  return timeRatioOf(change) ?? workRatioOf(change);
}

/** Those with the most work lost come first. */
export function groupsOf(changes: PlanChange[]): PlanGroup[] {
  const groups = [...groupBy(changes, ({ kind }) => kind)].map(([kind, own]) => {
    const worse = own.filter((each) => workRatioOf(each) >= MATTERS);
    const better = own.filter((each) => workRatioOf(each) <= 1 / MATTERS);
    const [worst, best] = [maxBy(worse, workRatioOf), minBy(better, workRatioOf)];
    const group = { kind, queries: own.length, better: better.length, worse: worse.length };
    return {
      group: { ...group, worst: worst?.name, best: best?.name },
      order: [worst ? -ratioOf(worst) : 0, best ? ratioOf(best) : 1],
    };
  });
  return sortBy(groups, [
    ({ order }) => order[0],
    ({ order }) => order[1],
    ({ group }) => -group.queries,
  ]).map(({ group }) => group);
}

export function changesOf(run: Pick<Run, 'facts'>): PlanChange[] {
  return planComparisonsOf(run).flatMap(({ changes }) => changes);
}

/** Of those that both the counts and the clock call worse. */
export function worstChangeIn(changes: PlanChange[]): PlanChange | undefined {
  return maxBy(
    changes.filter((each) => Math.min(workRatioOf(each), timeRatioOf(each) ?? 1) >= MATTERS),
    ratioOf,
  );
}

export function queryPlansIn(run: Run): QueryPlans | undefined {
  const all = planComparisonsOf(run);
  if (all.length === 0) return undefined;
  const total = (countOf: (counts: PlanCounts) => number): number => sum(all.map(countOf));
  return {
    queries: total(({ queries }) => queries),
    changed: total(({ changed }) => changed),
    better: total(({ better }) => better),
    worse: total(({ worse }) => worse),
    estimates: {
      better: total(({ estimates }) => estimates.better),
      worse: total(({ estimates }) => estimates.worse),
    },
    reaching: total(({ reaching }) => reaching),
    suspects: total(({ suspects }) => suspects),
    groups: groupsOf(changesOf(run)),
  };
}

export function plansOfCase(
  run: Run,
  { caseId, side }: Pick<Comparison, 'caseId' | 'side'>,
): Comparison['plans'] {
  const [base, patch] = [BASE, side].map((name) => lastFact(run, 'explained', { caseId, side: name })?.plans);
  return base && patch && !isSamePlan([base, patch]) ? { base, patch } : undefined;
}
