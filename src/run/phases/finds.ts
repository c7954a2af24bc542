/** What exploring and comparing plans have in common: their time, and the step from their finds to samples. */
import { omit } from 'es-toolkit';
import { findsOf, secondsExplored } from '../../analysis/explored';
import { sum } from '../../model/collections';
import { HUNT_SECONDS, REVIEW_SECONDS } from '../../model/exploration';
import { JUDGED_NAMES, judgedMetric } from '../../model/metrics';
import { valueOrDefault } from '../../model/options';
import type { Plan } from '../../model/plan';
import { withReviewLimit } from '../../plan/review';
import { claimOf } from '../../plan/time-claims';
import type { Journal } from '../../store/journal';
import { parseWorkload } from '../../workload/parse';
import type { Testbed } from '../testbed';
import { replan } from './phase';

/** Of a hunt's time, this share goes to confirming, up to so many seconds. */
const [CONFIRMING_SHARE, CONFIRMING_SECONDS] = [0.3, 120];

/** For looking, and for that and the samples together if they have a limit. */
export function timeFor(plan: Plan): [number, number | undefined] {
  const given = plan.conditions.timeLimitSeconds;
  const forLoads = secondsForLoads(plan);
  if (plan.explores !== 'hunt') {
    const usual = Math.max(REVIEW_SECONDS / 3, REVIEW_SECONDS - forLoads);
    return [Math.min(usual, (given ?? Infinity) / 2), given];
  }
  const total = given ?? HUNT_SECONDS;
  const confirming = Math.min(CONFIRMING_SECONDS, total * CONFIRMING_SHARE);
  return [total - Math.min(confirming + forLoads, Math.max(confirming, total / 2)), total];
}

/** They take it from the looking, so that a review lasts no longer for them. */
function secondsForLoads({ cases, sides }: Plan): number {
  return sum(cases.map((each) => (each.durationSeconds ? claimOf(each, sides.length) : 0)));
}

/** Whether a script that was found would have the metric that leads. */
export function doScriptsFit({ conditions }: Plan): boolean {
  const metric = valueOrDefault(conditions, 'metric');
  return JUDGED_NAMES.includes(metric) && !judgedMetric(metric).isPgbenchOnly && metric !== 'program_memory';
}

/** Ends the looking. The finds are measured ahead of the workloads that have been chosen. */
export async function takeUpFinds(journal: Journal, testbed: Testbed): Promise<void> {
  const { run } = journal;
  const { plan } = run;
  const [seconds, total] = timeFor(plan);
  const finds = findsOf(run);
  const workloads = [...finds.map(({ workload: name, text }) => ({ name, text })), ...plan.workloads].map(
    parseWorkload,
  );
  // The samples get what looking has left, though a hunt that was cut short is not to go on for long.
  const most = plan.explores === 'hunt' ? 2 * CONFIRMING_SECONDS + secondsForLoads(plan) : Infinity;
  const left = total && Math.round(Math.max(total - seconds, Math.min(total - secondsExplored(run), most)));
  const outline = {
    ...omit(plan, ['explores']),
    queryPlans: plan.queryPlans && { ...plan.queryPlans, isDone: true },
    conditions: { ...plan.conditions, timeLimitSeconds: left },
  };
  const faults = finds.flatMap(({ failure, side, workload, reproducer }) =>
    failure ? { ...failure, side, workload, reproducer } : [],
  );
  await replan(
    journal,
    testbed,
    workloads.length > 0 ? withReviewLimit(outline, workloads) : outline,
    workloads,
    faults,
  );
}
