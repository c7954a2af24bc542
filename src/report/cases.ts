/** The words for a case, from the axis table. */
import { AXIS_LIST, type AxisName } from '../model/axes';
import type { Case, Plan } from '../model/plan';
import type { Comparison } from '../model/result';

type AnyCase = Omit<Case, 'id'>;

export function conditionsText(comparison: Comparison): string {
  const { repeats, warmUp } = comparison;
  return [
    ...AXIS_LIST.flatMap(
      (axis) => axis.describe?.(comparison[axis.name]) ?? axis.labels(comparison[axis.name]),
    ),
    ...(warmUp === 'planned' ? ['planned but not executed beforehand'] : []),
    ...(repeats > 1 ? [`the mean of ${repeats} executions a sample`] : []),
  ].join(', ');
}

/** The workload, and whatever tells this case from the workload's others, but for one axis. */
export function caseLabel(plan: Plan, benchCase: AnyCase, except?: AxisName): string {
  const siblings = plan.cases.filter(({ workload }) => workload === benchCase.workload);
  const varying = AXIS_LIST.filter(({ name }) => name !== except).flatMap((axis) =>
    axis
      .labels(benchCase[axis.name])
      .filter((label) => siblings.some((each) => !axis.labels(each[axis.name]).includes(label))),
  );
  return [benchCase.workload, ...varying].join(', ');
}

export function fullCaseLabel(benchCase: AnyCase): string {
  return [benchCase.workload, ...AXIS_LIST.flatMap((axis) => axis.labels(benchCase[axis.name]))].join(', ');
}

export function comparisonLabel(plan: Plan, comparison: Comparison, except?: AxisName): string {
  return caseLabel(plan, comparison, except) + (plan.sides.length > 2 ? ` [${comparison.side}]` : '');
}
