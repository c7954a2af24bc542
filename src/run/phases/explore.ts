/** Looks for inputs on which a side loses, by counting. What it finds is then measured like any workload. */
import { omit } from 'es-toolkit';
import { findsOf, secondsExplored } from '../../analysis/explored';
import { InputError, messageOf, RunError } from '../../model/errors';
import { HUNT_SECONDS, REVIEW_SECONDS } from '../../model/exploration';
import { JUDGED_NAMES, judgedMetric } from '../../model/metrics';
import { valueOrDefault } from '../../model/options';
import type { Plan } from '../../model/plan';
import { nothingFoundFor, withReviewLimit } from '../../plan/review';
import { parseWorkload } from '../../workload/parse';
import { replan, type Phase } from './phase';

/** Of a hunt's time, this share goes to confirming, up to so many seconds. */
const [CONFIRMING_SHARE, CONFIRMING_SECONDS] = [0.3, 120];

export const explore: Phase = {
  isDue: ({ plan }) => !!plan.explores,
  async conduct(journal, testbed) {
    const { run } = journal;
    const { plan } = run;
    const [seconds, total] = timeFor(plan);
    try {
      requireScriptsToFit(plan);
      await testbed.explore(journal, seconds);
    } catch (error) {
      // The workloads that have been chosen still deserve their samples.
      if (error instanceof InputError || testbed.signal.aborted) throw error;
      await journal.save({ type: 'unexplored', reason: messageOf(error) });
    }
    const finds = findsOf(run);
    const workloads = [...finds.map(({ workload: name, text }) => ({ name, text })), ...plan.workloads].map(
      parseWorkload,
    );
    if (workloads.length === 0) throw nothingFoundFor(plan, undefined, plan.notes);

    // The samples get what exploring has left, though a hunt that was cut short is not to go on for long.
    const most = plan.explores === 'hunt' ? 2 * CONFIRMING_SECONDS : Infinity;
    const left = total && Math.round(Math.max(total - seconds, Math.min(total - secondsExplored(run), most)));
    const outline = {
      ...omit(plan, ['explores']),
      conditions: { ...plan.conditions, timeLimitSeconds: left },
    };
    const faults = finds.flatMap(({ failure, side, workload, reproducer }) =>
      failure ? { ...failure, side, workload, reproducer } : [],
    );
    await replan(journal, testbed, withReviewLimit(outline, workloads), workloads, faults);
  },
};

/** For exploring, and for that and the samples together if they have a limit. */
function timeFor({ explores, conditions: { timeLimitSeconds: given } }: Plan): [number, number | undefined] {
  if (explores === 'review') return [Math.min(REVIEW_SECONDS, (given ?? Infinity) / 2), given];
  const total = given ?? HUNT_SECONDS;
  return [total - Math.min(CONFIRMING_SECONDS, total * CONFIRMING_SHARE), total];
}

function requireScriptsToFit({ conditions }: Plan): void {
  const metric = valueOrDefault(conditions, 'metric');
  if (!JUDGED_NAMES.includes(metric) || judgedMetric(metric).isPgbenchOnly || metric === 'program_memory') {
    throw new RunError(`the explorer's scripts do not have the metric ${metric}`);
  }
}
