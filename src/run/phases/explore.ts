/** Looks for inputs on which a side loses, by counting. What it finds is then measured like any workload. */
import { findsOf } from '../../analysis/explored';
import { InputError, messageOf, RunError } from '../../model/errors';
import { nothingFoundFor } from '../../plan/review';
import { doScriptsFit, takeUpFinds, timeFor } from './finds';
import type { Phase } from './phase';

export const explore: Phase = {
  isDue: ({ plan }) => !!plan.explores,
  async conduct(journal, testbed) {
    const { run } = journal;
    const { plan } = run;
    try {
      if (!doScriptsFit(plan)) {
        throw new RunError(`the explorer's scripts do not have the metric ${plan.conditions.metric}`);
      }
      await testbed.explore(journal, timeFor(plan)[0]);
    } catch (error) {
      // The workloads that have been chosen still deserve their samples.
      if (error instanceof InputError || testbed.signal.aborted) throw error;
      await journal.save({ type: 'unexplored', reason: messageOf(error) });
    }
    if (!plan.sustains && plan.workloads.length + findsOf(run).length === 0) {
      throw nothingFoundFor(plan, undefined, plan.notes);
    }
    await takeUpFinds(journal, testbed);
  },
};
