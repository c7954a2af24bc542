/** The words for a case, from the axis table. */
import { sortBy } from 'es-toolkit';
import { axesOf, type AxisName } from '../model/axes';
import { plural } from '../model/format';
import type { Case, Plan } from '../model/plan';
import type { Comparison, Result } from '../model/result';

type AnyCase = Omit<Case, 'id'>;

export function conditionsOf(comparison: Comparison): string[] {
  const { repeats, warmUp, isSized, loadedRows } = comparison;
  return [
    ...axesOf(comparison)
      .filter(({ name }) => isSized || name !== 'size')
      .flatMap((axis) => axis.describe?.(comparison[axis.name]) ?? axis.labels(comparison[axis.name])),
    ...(loadedRows ? [`${plural(loadedRows, 'row')} loaded`] : []),
    ...(warmUp === 'planned' ? ['planned but not executed beforehand'] : []),
    ...(repeats > 1 ? [`the mean of ${repeats} executions a sample`] : []),
  ];
}

export function conditionsText(comparison: Comparison): string {
  return conditionsOf(comparison).join(', ');
}

/** The workload, and whatever tells this case from the workload's others, but for one axis. */
export function labelParts(plan: Plan, benchCase: AnyCase, except?: AxisName): string[] {
  const siblings = plan.cases.filter(({ workload }) => workload === benchCase.workload);
  const varying = axesOf(benchCase)
    .filter(({ name }) => name !== except)
    .flatMap((axis) =>
      axis
        .labels(benchCase[axis.name])
        .filter((label) => siblings.some((each) => !axis.labels(each[axis.name]).includes(label))),
    );
  return [benchCase.workload, ...varying];
}

export function caseLabel(plan: Plan, benchCase: AnyCase, except?: AxisName): string {
  return labelParts(plan, benchCase, except).join(', ');
}

/** What tells its case from the run's others. One alone is named by its workload. */
export function caseParts(plan: Plan, comparison: Comparison): string[] {
  const [workload = '', ...rest] = labelParts(plan, comparison);
  return plan.workloads.length > 1 || rest.length === 0 ? [workload, ...rest] : rest;
}

/** What tells it from the run's other comparisons. */
export function partsOf(plan: Plan, comparison: Comparison): string[] {
  if (plan.sides.length === 2) return caseParts(plan, comparison);
  return [...(plan.cases.length > 1 ? caseParts(plan, comparison) : []), comparison.side];
}

export function labelOf(plan: Plan, comparison: Comparison, withSide = true): string {
  return (withSide ? partsOf : caseParts)(plan, comparison).join(', ');
}

/** As the axes and sides were given, rather than worst first. */
export function inPlannedOrder({ plan, comparisons }: Result): Comparison[] {
  const cases = new Map(plan.cases.map(({ id }, index) => [id, index]));
  return sortBy(comparisons, [
    ({ caseId }) => cases.get(caseId),
    ({ side }) => plan.sides.findIndex(({ name }) => name === side),
  ]);
}

export function fullCaseLabel(benchCase: AnyCase): string {
  return [benchCase.workload, ...axesOf(benchCase).flatMap((axis) => axis.labels(benchCase[axis.name]))].join(
    ', ',
  );
}

export function comparisonLabel(plan: Plan, comparison: Comparison, except?: AxisName): string {
  return caseLabel(plan, comparison, except) + (plan.sides.length > 2 ? ` [${comparison.side}]` : '');
}
