/** Chooses the workloads of a job for which none were named. */
import { messageOf } from '../../model/errors';
import { linesOfScript, MOST_SCRIPT_LINES } from '../../model/exploration';
import { currentFailures } from '../../model/facts';
import { asFitted, choiceOf, nothingFoundFor, withReviewLimit } from '../../plan/review';
import { chooseWorkloads } from '../../plan/workloads';
import type { Journal } from '../../store/journal';
import { parseWorkload } from '../../workload/parse';
import type { Testbed } from '../testbed';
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
    if (plan.explores) await shortenScripts(journal, testbed);
  },
};

/** The failure is stored already, so it is the outcome however this ends. */
async function shortenScripts(journal: Journal, testbed: Testbed): Promise<void> {
  for (const failure of currentFailures(journal.run)) {
    const lines = linesOfScript(failure.reproducer);
    if (lines <= MOST_SCRIPT_LINES || failure.kind === 'hang') continue;
    const message = `"${failure.side}" fails on a script of ${lines} lines. Looking for a shorter one`;
    testbed.emit({ type: 'progress', activity: 'search', message });
    try {
      const reproducer = await testbed.shorten(journal.run, failure);
      if (reproducer && linesOfScript(reproducer) < lines) await journal.save({ ...failure, reproducer });
    } catch (error) {
      testbed.signal.throwIfAborted();
      await journal.save({ type: 'note', message: `The script was not shortened: ${messageOf(error)}` });
    }
  }
}
