/** Adds the sustained loads that the patch calls for to the workloads. */
import { omit } from 'es-toolkit';
import { mayContend } from '../../analysis/locking';
import { control } from '../../model/controls';
import { InputError, messageOf } from '../../model/errors';
import { JUDGED_NAMES } from '../../model/metrics';
import { countsInstructions, valueOrDefault } from '../../model/options';
import type { Plan } from '../../model/plan';
import { withReviewLimit } from '../../plan/review';
import { parseWorkload, type Workload } from '../../workload/parse';
import { replan, type Phase } from './phase';

/** A review with a shorter limit has no room for a few repetitions of a load. */
const LEAST_SECONDS = 240;

export const sustain: Phase = {
  isDue: ({ plan }) => !!plan.sustains,
  async conduct(journal, testbed) {
    const { plan } = journal.run;
    const isAlone = plan.sustains === 'alone';
    let loads: Workload[] = [];
    try {
      if (isAlone || doLoadsFit(plan)) loads = await testbed.chooseLoads(plan);
      else if (plan.sides.some(mayContend)) {
        const reason = `no curve of clients was measured, which needs the usual metrics and ${control('--time-limit')} of ${LEAST_SECONDS} s or more`;
        await journal.save({ type: 'unsustained', reason });
      }
    } catch (error) {
      // The workloads that have been chosen still deserve their samples.
      if (isAlone || error instanceof InputError || testbed.signal.aborted) throw error;
      await journal.save({
        type: 'unsustained',
        reason: `no sustained load could be tried: ${messageOf(error)}`,
      });
    }
    const rest = omit(plan, ['sustains']);
    if (loads.length === 0) return journal.save({ type: 'plan', plan: omit(rest, ['sides']) });
    const others = plan.workloads.filter(({ name }) => !loads.some((load) => load.name === name));
    const outline = isAlone ? withReviewLimit(rest, loads) : rest;
    await replan(journal, testbed, outline, [...loads, ...others.map(parseWorkload)], []);
  },
};

function doLoadsFit({ conditions }: Plan): boolean {
  const metric = valueOrDefault(conditions, 'metric');
  return (
    (conditions.timeLimitSeconds ?? Infinity) >= LEAST_SECONDS &&
    JUDGED_NAMES.includes(metric) &&
    metric !== 'program_memory' &&
    !countsInstructions(conditions)
  );
}
