/** One case on real servers: its samples, and the untimed passes that go with them. */
import type { Builder } from '../meson/build-folder';
import { isCaseDone, lastFact } from '../model/facts';
import { rememberTiming } from '../plan/estimate';
import { datasetsOf, faultIn, type PreparedCase } from '../prepare/cases';
import type { Journal } from '../store/journal';
import { attempt } from './attempt';
import { calibrate } from './calibrate';
import { caseSampler, specOn } from './case-sampler';
import { compareSides, type Measurer, type Progress, type Schedule } from './compare';
import { passesOf } from './passes';
import type { Rig } from './server-spec';

export async function measureCase(
  prepared: PreparedCase,
  rig: Rig,
  builder: Builder,
  journal: Journal,
  schedule: Schedule,
): Promise<Progress> {
  const { run } = journal;
  const { benchCase, workload, others } = prepared;
  const caseId = benchCase.id;
  const measurer: Measurer = {
    sampler: caseSampler(prepared, rig, builder, journal, schedule),
    ...passesOf({ prepared, rig, builder, journal, emit: schedule.emit }),
    describeFault: (side, blame) =>
      faultIn(workload, benchCase, specOn(prepared, journal, side).on.side, blame),
  };

  // A full disk shows again at the first sample, as the failure of a side.
  await attempt(rig, () => rig.dataDisk.holdOnly(datasetsOf(prepared), rig.signal));
  if (!schedule.earlier) await calibrate(rig, builder.home, benchCase, journal);
  const sides = others.map(({ side }) => side);
  const progress = await compareSides(benchCase, sides, measurer, journal, schedule);
  const seconds = isCaseDone(run, caseId) && lastFact(run, 'case-done', { caseId })?.seconds;
  if (seconds && progress.samples > 0) {
    await rememberTiming(builder.home, benchCase, seconds / progress.samples);
  }
  return progress;
}
