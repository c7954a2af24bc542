import { BASE } from '../model/facts';
import { InputError } from '../model/errors';
import type { Result } from '../model/result';
import { faultOf } from '../report/outcome';
import { parseWorkload, workloadFor } from '../workload/parse';
import { reproducerOf } from '../workload/reproducer';

/** The failure that is the outcome, else the worst case, as a script for plain psql. */
export function scriptOf(result: Result, caseId?: string): string {
  const { plan, comparisons } = result;
  const reproducer = faultOf(result)?.reproducer;
  if (reproducer && !caseId) return reproducer;
  const worst = comparisons.find((each) => each.caseId === (caseId ?? each.caseId));
  if (worst?.reproducer) return worst.reproducer;
  const benchCase = plan.cases.find(({ id }) => id === (caseId ?? worst?.caseId ?? id));
  const file = plan.workloads.find(({ name }) => name === benchCase?.workload);
  if (!benchCase || !file) {
    throw new InputError(
      `The run has no case "${caseId}". It has ${plan.cases.map(({ id }) => id).join(', ')}.`,
    );
  }
  const side = plan.sides.find(({ name }) => name === (worst?.side ?? BASE));
  return reproducerOf(workloadFor(parseWorkload(file), benchCase), benchCase, {
    ...benchCase.settings,
    ...side?.settings,
  });
}
