/** Adds the sustained loads that the patch calls for to the workloads. */
import { omit, partition } from 'es-toolkit';
import { findFor } from '../../analysis/explored';
import { mayContend } from '../../analysis/locking';
import { control } from '../../model/controls';
import { InputError, messageOf } from '../../model/errors';
import { JUDGED_NAMES } from '../../model/metrics';
import { countsInstructions, valueOrDefault } from '../../model/options';
import type { Plan } from '../../model/plan';
import { nothingFoundFor, withReviewLimit } from '../../plan/review';
import type { Journal } from '../../store/journal';
import { parseWorkload, type Workload } from '../../workload/parse';
import { replan, type Phase } from './phase';

/** A review with a shorter limit has no room for a few repetitions of a load. */
const LEAST_SECONDS = 240;

export const sustain: Phase = {
  isDue: ({ plan }) => !!plan.sustains,
  async conduct(journal, testbed) {
    const { run } = journal;
    const { plan } = run;
    let loads: Workload[] = [];
    try {
      loads = await testbed.chooseLoads(plan);
    } catch (error) {
      // The workloads that have been chosen still deserve their samples.
      if (plan.sustains === 'alone' || error instanceof InputError || testbed.signal.aborted) throw error;
      await journal.save({
        type: 'unsustained',
        reason: `no sustained load could be tried: ${messageOf(error)}`,
      });
    }
    const chosen = plan.workloads.filter(({ name }) => !loads.some((load) => load.name === name));
    const [finds, others] = partition(chosen.map(parseWorkload), ({ name }) => !!findFor(run, name));
    const workloads = [...finds, ...loads, ...others];
    if (workloads.length === 0) throw nothingFoundFor(plan, undefined, plan.notes);
    await replan(journal, testbed, withReviewLimit(omit(plan, ['sustains']), workloads), workloads, []);
  },
};

/** It goes by the whole time limit, so it is asked before any of that is spent. */
export async function sustainsIfLoadsFit(journal: Journal): Promise<Plan['sustains']> {
  const { sustains, conditions, sides } = journal.run.plan;
  const metric = valueOrDefault(conditions, 'metric');
  const doTheyFit =
    (conditions.timeLimitSeconds ?? Infinity) >= LEAST_SECONDS &&
    JUDGED_NAMES.includes(metric) &&
    metric !== 'program_memory' &&
    !countsInstructions(conditions);
  if (!sustains || doTheyFit) return sustains;
  if (sides.some(mayContend)) {
    const reason = `no curve of clients was measured, which needs the usual metrics and ${control('--time-limit')} of ${LEAST_SECONDS} s or more`;
    await journal.save({ type: 'unsustained', reason });
  }
  return undefined;
}
