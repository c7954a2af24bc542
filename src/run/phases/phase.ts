import { difference, isEqual, omit } from 'es-toolkit';
import type { Failure } from '../../model/outcome';
import type { Case } from '../../model/plan';
import type { Run } from '../../model/run';
import { planCases, type Outline } from '../../plan/cases';
import { estimateSampling, planSummary } from '../../plan/estimate';
import { requireOptionsToApply } from '../../plan/fitting-options';
import { requireRoomForLoads } from '../../plan/loads';
import type { Journal } from '../../store/journal';
import { referenceTo } from '../../workload/catalogue';
import type { Workload } from '../../workload/parse';
import type { Testbed } from '../testbed';

/** A part of a job. It goes only by what is stored, so to resume it is to conduct it again. */
export interface Phase {
  isDue(run: Run): boolean;
  conduct(journal: Journal, testbed: Testbed): Promise<void>;
}

/** Saves what a phase has chosen to measure. The job goes on with `faults` as its failures. */
export async function replan(
  journal: Journal,
  { repo, home, cacheCapBytes, emit }: Testbed,
  outline: Outline,
  workloads: Workload[],
  faults: Failure[],
  isWanted: (benchCase: Case) => boolean = () => true,
): Promise<void> {
  if (workloads.length > 0) requireOptionsToApply(outline.conditions, workloads);
  const whole = await planCases(repo, outline, workloads);
  const cases = whole.cases.filter(isWanted);
  const plan = { ...whole, cases, matrixSize: whole.matrixSize - (whole.cases.length - cases.length) };
  await requireRoomForLoads(plan, home, cacheCapBytes);
  const isOpen = plan.explores ?? plan.sustains;
  const earlier = journal.run.plan;
  const isNews = !!earlier.search || !isEqual(earlier.workloads.map(referenceTo), workloads.map(referenceTo));
  const lines = [
    ...(isNews
      ? [`Chosen: ${workloads.map(referenceTo).join(', ') || (isOpen ? 'nothing so far' : 'nothing')}`]
      : []),
    ...difference(plan.notes, earlier.notes),
    ...(isOpen || cases.length === 0 ? [] : [planSummary(plan, await estimateSampling(home, plan))]),
  ];
  await journal.save({ type: 'plan', plan: omit(plan, ['sides']) });
  if (lines.length > 0) emit({ type: 'plan', message: lines.join('\n') });
  for (const { workload, ...fault } of faults) {
    const caseId = plan.cases.find((each) => each.workload === workload)?.id ?? '';
    await journal.save({ type: 'failure', caseId, ...fault });
  }
}
