import { omit } from 'es-toolkit';
import type { Case, Plan, Side, WorkloadFile } from './plan';
import type { Fact, FactOf, Run } from './run';
import type { Sample, Sampling } from './sample';

/** The name of the first side. */
export const BASE = 'base';

export function factsOf<T extends Fact['type']>(
  run: Pick<Run, 'facts'>,
  type: T,
  where: Partial<FactOf<T>> = {},
): FactOf<T>[] {
  const wanted = Object.entries(where);
  return run.facts.filter(
    (fact): fact is FactOf<T> =>
      fact.type === type && wanted.every(([key, value]) => Reflect.get(fact, key) === value),
  );
}

export function lastFact<T extends Fact['type']>(
  run: Pick<Run, 'facts'>,
  type: T,
  where: Partial<FactOf<T>> = {},
): FactOf<T> | undefined {
  return factsOf(run, type, where).at(-1);
}

export function latestOfEachSide<T extends { side: string }>(facts: T[]): T[] {
  return [...new Map(facts.map((fact) => [fact.side, fact])).values()];
}

/** Nothing until it has been chosen. */
export function samplingOf(run: Run, caseId: string): Sampling | undefined {
  return lastFact(run, 'sampling', { caseId })?.sampling;
}

export function latestSample({ samples }: Run, caseId: string, side: string): Sample | undefined {
  return samples.findLast((each) => each.caseId === caseId && each.side === side);
}

export function workloadOfCase({ plan }: Pick<Run, 'plan'>, caseId: string): WorkloadFile | undefined {
  const { workload } = plan.cases.find(({ id }) => id === caseId) ?? {};
  return plan.workloads.find(({ name }) => name === workload);
}

/** The sides that --each-commit made, in their order. */
export function commitsOf({ sides, isSeries = true }: Plan): string[] {
  return isSeries ? sides.map(({ name }) => name).filter((name, place) => name === commitName(place)) : [];
}

export function commitName(place: number): string {
  return String(place).padStart(4, '0');
}

/** What a side is set against besides the base. The first has nothing else before it. */
export function sideBefore({ sides }: Plan, name: string): Side | undefined {
  const place = sides.findIndex((side) => side.name === name);
  return place > 1 ? sides[place - 1] : undefined;
}

/** Whether every side is the base over again. */
export function isNoiseOnly({ sides }: Plan): boolean {
  return sides.every(({ tree, settings }) => tree === sides[0].tree && Object.keys(settings).length === 0);
}

export function comparisonCount(plan: Plan): number {
  return Math.max(1, plan.matrixSize * (plan.sides.length - 1));
}

/** The failures since the run was last started or resumed. */
export function currentFailures(run: Pick<Run, 'facts'>): FactOf<'failure'>[] {
  const start = run.facts.findLastIndex((fact) => fact.type === 'start');
  const failures = factsOf({ facts: run.facts.slice(start + 1) }, 'failure');
  // One is stored again once it has a shorter script.
  const latest = new Map(failures.map((each) => [[each.caseId, each.side, each.message].join(), each]));
  return [...latest.values()].filter(({ caseId }) => !lastFact(run, 'withdrawn', { caseId }));
}

/** A case is open again once more samples are asked for. */
export function isCaseDone(run: Pick<Run, 'facts'>, caseId: string): boolean {
  const last = run.facts.findLast(
    (fact) => (fact.type === 'case-done' || fact.type === 'extend') && fact.caseId === caseId,
  );
  return last?.type === 'case-done';
}

export function unfinishedCases(run: Run): Case[] {
  return run.plan.cases.filter(({ id }) => !isCaseDone(run, id));
}

/** Whether it is yet to compare plans or to explore, and so to choose its cases. */
export function isStillLooking({ explores, queryPlans }: Pick<Plan, 'explores' | 'queryPlans'>): boolean {
  return !!explores || (!!queryPlans && !queryPlans.isDone);
}

/** With the conditions for doing it all again. A comparison of our queries has left a limit that is for its samples. */
export function forRepeating(plan: Plan): Plan {
  const { isAlone, isOfWorkloads, isDone } = plan.queryPlans ?? {};
  return isAlone && isDone && !isOfWorkloads
    ? { ...plan, conditions: omit(plan.conditions, ['timeLimitSeconds']) }
    : plan;
}
