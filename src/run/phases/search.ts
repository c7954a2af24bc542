/** Chooses the workloads of a job for which none were named. */
import { asFitted, choiceOf, nothingFoundFor, withReviewLimit } from '../../plan/review';
import { chooseWorkloads } from '../../plan/workloads';
import { parseWorkload } from '../../workload/parse';
import { replan, type Phase } from './phase';
import { sustainsIfLoadsFit } from './sustain';

export const search: Phase = {
  isDue: ({ plan }) => !!plan.search,
  async conduct(journal, testbed) {
    const { plan } = journal.run;
    const found = await testbed.search(plan);
    const known = { workloads: plan.workloads.map(parseWorkload), problems: [] };
    // The user's own files were read when the job was planned, perhaps on another machine.
    const wanted = asFitted(plan, found, choiceOf(plan, found)).map(
      (each) => plan.workloads.find(({ path }) => path === each) ?? each,
    );
    const workloads = await chooseWorkloads(known, wanted);
    const isSound = found.faults.length === 0;
    const explores = isSound ? plan.explores : undefined;
    // The explorer may yet write one.
    if (workloads.length === 0 && !explores) throw nothingFoundFor(plan, plan.search?.focus, found.notes);
    const outline = {
      ...plan,
      notes: [...plan.notes, ...found.notes],
      search: undefined,
      sustains: explores && (await sustainsIfLoadsFit(journal)),
      explores,
      queryPlans: explores && plan.queryPlans,
    };
    const limited = isSound && !explores ? withReviewLimit(outline, workloads) : outline;
    await replan(journal, testbed, limited, workloads, found.faults);
  },
};
