/** Compares the plans of each of a run's sides with the base's. One that was cut off is begun again. */
import { mapValues } from 'es-toolkit';
import { planComparisonsOf } from '../analysis/query-plans';
import { countableChanges } from '../measure/changed-lines';
import { requireCoverage } from '../meson/coverage';
import { commitsOf } from '../model/facts';
import { valueOrDefault } from '../model/options';
import { buildSides } from '../prepare/builds';
import { compareGivenQueries, compareOwnQueries, type Comparing } from '../query-plans/compare-side';
import { suitesOf } from '../query-plans/given';
import { planCountsText } from '../report/query-plans';
import type { Journal } from '../store/journal';
import { isCalledToConfirm } from '../store/store';
import { keepFind } from './explore-run';
import type { Holdings } from './services';

export async function comparePlansOfRun(
  holdings: Holdings,
  journal: Journal,
  seconds: number,
): Promise<void> {
  const { repo, builder, home, emit } = holdings;
  const { run } = journal;
  const { plan } = run;
  await requireCoverage(builder.toolchain);
  const [base, ...built] = await buildSides(repo, builder, journal, emit);
  // The last commit of a series has the changes of all.
  const sides = built.filter(({ name }) => !commitsOf(plan).slice(0, -1).includes(name));
  for (const side of sides) {
    if (!base || planComparisonsOf(run).some((each) => each.side === side.name && each.isDone)) continue;
    emit({ type: 'progress', activity: 'explore', message: `Building ${side.name} to compare its plans` });
    const comparing: Comparing = {
      ...{ ...holdings, base, side },
      changes: countableChanges(side),
      settings: mapValues(plan.conditions.settings ?? {}, ([first = '']) => first),
      timeoutSeconds: plan.queryPlans?.isOfWorkloads
        ? valueOrDefault(plan.conditions, 'timeoutSeconds')
        : undefined,
      seed: valueOrDefault(plan.conditions, 'seed'),
      seconds: seconds / sides.length,
      isCalledOff: () => isCalledToConfirm(home, run.id),
      async report(comparison) {
        const changes = comparison.changes.map((each) =>
          sides.length > 1 ? { ...each, name: `${each.name} on ${side.name}` } : each,
        );
        await journal.save({ type: 'plans', side: side.name, ...comparison, changes });
        const message = `Comparing plans${sides.length > 1 ? ` of ${side.name}` : ''}: ${planCountsText(comparison)}`;
        emit({ type: 'progress', activity: 'explore', message });
      },
      keep: (found) => keepFind(journal, side.name, found),
    };
    await (plan.queryPlans?.isOfWorkloads
      ? compareGivenQueries(comparing, suitesOf(plan))
      : compareOwnQueries(comparing));
  }
}
