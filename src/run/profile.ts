import path from 'node:path';
import { NO_DELAY } from '../disk/disk';
import { recordStacks } from '../measure/instruments/perf';
import { withTrial, type Track } from '../measure/ready-server';
import { lastFact } from '../model/facts';
import type { Entrant, Heat } from '../prepare/cases';
import { attempt } from './attempt';

/** Saves the side's profile, or why there is none. */
export async function addProfile(track: Track, heat: Heat, entrant: Entrant): Promise<void> {
  const { journal } = track;
  const where = { caseId: heat.benchCase.id, side: entrant.side.name };
  if (lastFact(journal.run, 'profile', where)) return;
  const problem = await attempt(track, async () =>
    journal.save({ type: 'profile', ...where, stacks: await profileSide(track, heat, entrant) }),
  );
  if (!problem) return;
  const message = `There is no profile of "${where.side}" on ${heat.workload.name}: ${problem}`;
  await journal.save({ type: 'note', message });
}

/** One more execution under perf, on the build and conditions that were timed. It is not a sample. */
function profileSide(track: Track, heat: Heat, entrant: Entrant): Promise<Record<string, number>> {
  const { benchCase, workload } = heat;
  const { disk } = track.dataDisk;
  track.host.emit({
    type: 'phase',
    phase: 'profile',
    message: `Profiling ${entrant.side.name} on ${workload.name}`,
  });
  const {
    repeats = 1,
    warmUp,
    userCpuMs = 0,
    systemCpuMs = 0,
  } = track.journal.run.samples.findLast(
    ({ caseId, side }) => caseId === benchCase.id && side === entrant.side.name,
  ) ?? {};
  return withTrial(track, heat, entrant, { repeats, warmUp }, async (trial) => {
    await trial.setCacheState();
    return recordStacks(
      trial.server.pid,
      path.join(track.premises.workFolder, 'perf.data'),
      (userCpuMs + systemCpuMs) * repeats,
      async () => {
        await disk.setDelays(benchCase);
        await trial.execute();
        await disk.setDelays(NO_DELAY);
      },
    );
  });
}
