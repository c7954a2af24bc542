/** What exploring and comparing plans have in common: their time, and the step from their finds to samples. */
import { omit } from 'es-toolkit';
import { findsOf, secondsExplored } from '../../analysis/explored';
import { HUNT_SECONDS, REVIEW_SECONDS, type Find } from '../../model/exploration';
import { JUDGED_NAMES, judgedMetric } from '../../model/metrics';
import { valueOrDefault } from '../../model/options';
import type { Plan } from '../../model/plan';
import { mayNeedLoads } from '../../plan/patch-kind';
import { withReviewLimit } from '../../plan/review';
import type { Journal } from '../../store/journal';
import { parseWorkload } from '../../workload/parse';
import type { Testbed } from '../testbed';
import { replan } from './phase';

/** Of a hunt's time, this share goes to confirming, up to so many seconds. */
const [CONFIRMING_SHARE, CONFIRMING_SECONDS] = [0.3, 120];
/** Taken from the looking where sustained loads are likely to follow, so that a review lasts little longer for them. */
const LOADS_SECONDS = 120;

/** For looking, and for that and the samples together if they have a limit. */
export function timeFor(plan: Plan): [number, number | undefined] {
  const given = plan.conditions.timeLimitSeconds;
  const forLoads = secondsForLoads(plan);
  if (plan.explores !== 'hunt') return [Math.min(REVIEW_SECONDS - forLoads, (given ?? Infinity) / 2), given];
  const total = given ?? HUNT_SECONDS;
  const confirming = Math.min(CONFIRMING_SECONDS, total * CONFIRMING_SHARE);
  return [total - Math.min(confirming + forLoads, Math.max(confirming, total / 2)), total];
}

function secondsForLoads({ sustains, sides }: Plan): number {
  return sustains && sides.some(mayNeedLoads) ? LOADS_SECONDS : 0;
}

/** Whether a script that was found would have the metric that leads. */
export function doScriptsFit({ conditions }: Plan): boolean {
  const metric = valueOrDefault(conditions, 'metric');
  return JUDGED_NAMES.includes(metric) && !judgedMetric(metric).isPgbenchOnly && metric !== 'program_memory';
}

/** After it, nothing more needs to be looked for. */
export function isCondemning({ kind }: Find): boolean {
  return kind === 'fault' || kind === 'rows';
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
    sustains: finds.some(isCondemning) ? undefined : plan.sustains,
    queryPlans: plan.queryPlans && { ...plan.queryPlans, isDone: true },
    conditions: { ...plan.conditions, timeLimitSeconds: left },
  };
  const faults = finds.flatMap(({ failure, side, workload, reproducer }) =>
    failure ? { ...failure, side, workload, reproducer } : [],
  );
  await replan(
    journal,
    testbed,
    workloads.length > 0 && !outline.sustains ? withReviewLimit(outline, workloads) : outline,
    workloads,
    faults,
  );
}
