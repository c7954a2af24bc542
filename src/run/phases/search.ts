/** Chooses the workloads of a job for which none were named. */
import { control } from '../../model/controls';
import { InputError } from '../../model/errors';
import { abridge } from '../../model/format';
import { asFitted, choiceOf } from '../../plan/review';
import { changedFunctions, chooseWorkloads } from '../../plan/workloads';
import { parseWorkload } from '../../workload/parse';
import { replan, type Phase } from './phase';

/** A review is meant to be waited for. */
const SECONDS_PER_CASE = 25;

export const search: Phase = {
  isDue: ({ plan }) => !!plan.search,
  async conduct(journal, testbed) {
    const { plan } = journal.run;
    const found = await testbed.search(plan);
    const known = { workloads: plan.workloads.map(parseWorkload), problems: [] };
    const workloads = await chooseWorkloads(known, asFitted(plan, found, choiceOf(plan, found)));
    const notes = [...plan.notes, ...found.notes];
    if (workloads.length === 0) {
      const what = plan.search?.focus ?? (abridge(changedFunctions(plan.sides), 5) || 'what changed');
      const cause = `No workload and no test was found that runs ${what}. Write one, and name it with ${control('--workload')}.`;
      throw new InputError([cause, ...found.notes].join('\n'));
    }

    const isSound = found.faults.length === 0;
    const conditions = { ...plan.conditions };
    const isQuick = workloads.every(({ path, kind }) => !path && kind === 'cpu');
    if (isQuick && isSound && !plan.willHunt && !conditions.reps && !conditions.timeLimitSeconds) {
      conditions.timeLimitSeconds = SECONDS_PER_CASE * Math.max(2, workloads.length);
      notes.push(
        `The workloads were found by a search, and share a time limit of ${conditions.timeLimitSeconds} s.`,
      );
    }
    const outline = {
      ...plan,
      conditions,
      notes,
      search: undefined,
      willHunt: isSound ? plan.willHunt : undefined,
    };
    await replan(journal, testbed, outline, workloads, found.faults);
  },
};
