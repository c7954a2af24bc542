import type { Entrant, Heat } from './entrants';
import { takeSample, type Taken } from './sample';
import type { Track } from './trial';

const SHORTEST_SAMPLE_MS = 50;
const REPEATED_SAMPLE_MS = 250;
const READ_ONLY = /^(select|with|table|values|set|execute|copy (.* )?to stdout) /;

/** Also finds how often to repeat a short statement, which is sound only if the first time changes nothing. */
export async function takeFirstSample(track: Track, heat: Heat, entrant: Entrant): Promise<Taken> {
  const { workload, benchCase } = heat;
  const canRepeat =
    benchCase.cache === 'warm' &&
    !workload.pgbench &&
    workload.measure.every(({ outline }) => READ_ONLY.test(outline));
  let taken = await takeSample(track, heat, entrant, 1);
  if (!canRepeat || (taken.measurement.walRecords ?? 0) > 0) return taken;
  while (taken.measurement.elapsedMs * taken.measurement.repeats < SHORTEST_SAMPLE_MS) {
    taken = await takeSample(
      track,
      heat,
      entrant,
      Math.ceil(REPEATED_SAMPLE_MS / taken.measurement.elapsedMs),
    );
  }
  return taken;
}
