/** The worst thing that a run found. */
import { BASE, currentFailures, workloadOfCase } from '../model/facts';
import { OUTCOMES, type Failure, type Outcome } from '../model/outcome';
import type { Run } from '../model/run';
import { doubtsOf, type SideEvidence } from './doubts';

/** What the base failed at too is no fault of another side's. */
export function failuresOf(run: Run): Failure[] {
  const all = currentFailures(run);
  return all.map(({ caseId, side, message, kind, statement, reproducer }) => {
    const isItsOwn = !all.some((other) => other.caseId === caseId && other.side === BASE);
    const workload = workloadOfCase(run, caseId)?.name ?? '';
    return { workload, side, message, ...(kind && isItsOwn && { kind, statement, reproducer }) };
  });
}

export function outcomeOf(
  evidence: SideEvidence,
  failures: Failure[],
): { outcome: Outcome; doubts: string[] } {
  const { side, comparisons } = evidence;
  const settled = (outcome: Outcome): ReturnType<typeof outcomeOf> => ({ outcome, doubts: [] });
  if (failures.some((each) => each.side === side.name && each.kind)) return settled('crashes');
  if (comparisons.some(({ isInvalid }) => isInvalid)) return settled('wrong-results');
  const hasGain = comparisons.some(({ gains }) => gains.length > 0);
  if (comparisons.some(({ losses }) => losses.length > 0)) return settled(hasGain ? 'trade-off' : 'slower');
  const doubts = doubtsOf(evidence, hasGain);
  return doubts.length > 0 ? { outcome: 'unknown', doubts } : settled(hasGain ? 'faster' : 'no-change');
}

export function worstOf(outcomes: Outcome[]): Outcome {
  return OUTCOMES.find((each) => outcomes.includes(each)) ?? 'unknown';
}

export function isSlowerOrWorse(outcome: Outcome): boolean {
  return OUTCOMES.indexOf(outcome) <= OUTCOMES.indexOf('trade-off');
}
