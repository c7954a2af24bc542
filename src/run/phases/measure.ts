import { omit } from 'es-toolkit';
import { findFor } from '../../analysis/explored';
import { BASE, currentFailures, unfinishedCases, workloadOfCase } from '../../model/facts';
import type { Journal } from '../../store/journal';
import type { Phase } from './phase';

export const measure: Phase = {
  isDue: (run) => unfinishedCases(run).length > 0,
  async conduct(journal, testbed) {
    await testbed.measure(journal);
    await withdrawBrokenFinds(journal);
  },
};

/** A script that we wrote and the base cannot run is our own fault, and must not fail a run that has other cases. */
async function withdrawBrokenFinds(journal: Journal): Promise<void> {
  const { run } = journal;
  for (const { caseId, side, kind, message } of currentFailures(run)) {
    const { plan } = run;
    const find = findFor(run, workloadOfCase(run, caseId)?.name ?? '');
    // Without a kind, it is the machine that failed, and a resumed run may do better.
    if (side !== BASE || !kind || !find || find.failure || plan.cases.length < 2) continue;
    const cases = plan.cases.filter(({ id }) => id !== caseId);
    await journal.save({ type: 'withdrawn', caseId, workload: find.workload });
    await journal.save({ type: 'note', message: `${find.workload} was not measured. ${message}` });
    await journal.save({
      type: 'plan',
      plan: { ...omit(plan, ['sides']), cases, matrixSize: plan.matrixSize - 1 },
    });
  }
}
