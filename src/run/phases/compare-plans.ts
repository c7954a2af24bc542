/** Explains many queries on both sides, and executes those whose plans differ. */
import { omit } from 'es-toolkit';
import { findsOf } from '../../analysis/explored';
import { planComparisonsOf } from '../../analysis/query-plans';
import { InputError, messageOf } from '../../model/errors';
import { parseWorkload } from '../../workload/parse';
import { doScriptsFit, isCondemning, takeUpFinds, timeFor } from './finds';
import { replan, type Phase } from './phase';

/** Of the time for looking, if the explorer comes after it. */
const SHARE = 0.45;
const MOST_SECONDS = 150;

export const comparePlans: Phase = {
  isDue: ({ plan }) => !!plan.queryPlans && !plan.queryPlans.isDone,
  async conduct(journal, testbed) {
    const { run } = journal;
    const { plan } = run;
    const { isAlone = false, isOfWorkloads = false } = plan.queryPlans ?? {};
    const [looking, total = Infinity] = timeFor(plan);
    const seconds = isOfWorkloads ? total / 2 : Math.min(MOST_SECONDS, looking * (isAlone ? 1 : SHARE));
    try {
      if (isAlone || doScriptsFit(plan)) await testbed.comparePlans(journal, seconds);
    } catch (error) {
      if (isAlone || error instanceof InputError || testbed.signal.aborted) throw error;
      await journal.save({ type: 'unexplored', reason: `no plans were compared: ${messageOf(error)}` });
    }
    const done = { ...plan, queryPlans: { isAlone, isOfWorkloads, isDone: true } };
    if (isOfWorkloads) {
      const wanted = planComparisonsOf(run).flatMap(({ cases = [] }) => cases);
      await replan(journal, testbed, done, plan.workloads.map(parseWorkload), [], ({ id }) =>
        wanted.includes(id),
      );
    } else if (isAlone || findsOf(run).some(isCondemning)) {
      await takeUpFinds(journal, testbed);
    } else await journal.save({ type: 'plan', plan: omit(done, ['sides']) });
  },
};
