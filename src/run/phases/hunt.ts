/** Screens variations of a job's workloads for a loss. The worst are then measured afresh. */
import { chunk, minBy, noop, omit, pick, sortBy } from 'es-toolkit';
import { analyse } from '../../analysis/analyse';
import { gainOf } from '../../analysis/leading';
import { sum, unique } from '../../model/collections';
import { factsOf } from '../../model/facts';
import type { Options } from '../../model/options';
import type { FactOf } from '../../model/run';
import { planCases } from '../../plan/cases';
import { variationsOf, type Variation } from '../../search/variations';
import { journalInMemory, type Journal } from '../../store/journal';
import { newRun } from '../../store/store';
import { parseWorkload } from '../../workload/parse';
import type { Testbed } from '../testbed';
import { replan, type Phase } from './phase';

const USUAL_SECONDS = 300;
const SCREENING_SHARE = 0.5;
/** So many are loaded at a time, and the clock is looked at between them. */
const BATCH = 3;
const MOST_CONFIRMED = 3;
/** Few pairs, in the layouts that the builds came with, and with no need of root. */
const SCREENING: Options = {
  ...{ reps: 2, reach: false, layouts: false, instructions: false, profile: false },
  ...{ disk: 'local', readDelaysMs: [0], writeDelaysMs: [0] },
};

export const hunt: Phase = {
  isDue: ({ plan }) => !!plan.willHunt,
  async conduct(journal, testbed) {
    const { run } = journal;
    const { plan } = run;
    const seconds = plan.conditions.timeLimitSeconds ?? USUAL_SECONDS;
    const own = plan.workloads.map(parseWorkload);
    const variations = variationsOf(own, plan.conditions);
    const screened = (): FactOf<'screened'>[] => factsOf(run, 'screened');
    await testbed.build(plan);
    for (const batch of chunk(variations.slice(screened().length), BATCH)) {
      const isTimeUp = sum(screened().map((each) => each.seconds)) >= seconds * SCREENING_SHARE;
      if (isTimeUp || screened().some(({ faults }) => faults.length > 0)) break;
      const message = `Hunting: ${batch.map(({ of, label }) => `${of} ${label}`).join(', ')} (${screened().length} of ${variations.length} done)`;
      testbed.emit({ type: 'progress', activity: 'search', message });
      await screen(journal, testbed, batch);
    }

    const tried = screened().map((each, index) => ({ ...each, file: variations[index]?.workload }));
    const measured = sortBy(
      tried.filter(({ gain }) => gain !== undefined),
      ['gain'],
    );
    const worst = unique([...tried.filter(({ faults }) => faults.length > 0), ...measured]).slice(
      0,
      MOST_CONFIRMED,
    );
    const timeLimitSeconds = plan.conditions.reps ? undefined : seconds * (1 - SCREENING_SHARE);
    const outline = {
      ...omit(plan, ['willHunt']),
      conditions: { ...plan.conditions, timeLimitSeconds },
      hunt: {
        tried: tried.map((each) => ({
          ...pick(each, ['workload', 'variation', 'gain']),
          confirmedAs: worst.includes(each) ? each.file?.name : undefined,
        })),
        untried: variations.length - tried.length,
      },
    };
    const workloads = [...worst.flatMap(({ file }) => file ?? []), ...own];
    await replan(
      journal,
      testbed,
      outline,
      workloads,
      worst.flatMap(({ faults }) => faults),
    );
  },
};

async function screen(journal: Journal, testbed: Testbed, batch: Variation[]): Promise<void> {
  const { plan } = journal.run;
  const began = Date.now();
  const conditions = {
    ...omit(plan.conditions, ['timeLimitSeconds', 'diskProfiles', 'readaheadKb']),
    ...SCREENING,
  };
  const workloads = batch.map(({ workload }) => workload);
  const trial = journalInMemory(newRun(await planCases(testbed.repo, { ...plan, conditions }, workloads)));
  await testbed.measure(trial, noop);
  const seconds = (Date.now() - began) / 1000 / batch.length;
  const { comparisons, failures } = analyse(trial.run);
  for (const {
    of,
    label,
    workload: { name },
  } of batch) {
    const gains = comparisons
      .filter(({ workload }) => workload === name)
      // Wrong results are the worst loss of all.
      .map((each) => (each.isInvalid ? 0 : (gainOf(each).estimate ?? 1)));
    const faults = failures.filter(({ workload, kind }) => kind && workload === name);
    await journal.save({
      type: 'screened',
      workload: of,
      variation: label,
      gain: minBy(gains, Number),
      faults,
      seconds,
    });
  }
}
