import type { Execution, Track } from '../measure/ready-server';
import { takeSample, type Taken } from '../measure/sample';
import type { Run } from '../model/run';
import type { Entrant, Heat } from '../prepare/cases';
import { plannedSqlOf, seemsReadOnly } from '../workload/statements';

const SHORTEST_SAMPLE_MS = 50;
const REPEATED_SAMPLE_MS = 250;

/** How the case's first sample was taken, which all others follow. */
export function executionOf(run: Run, caseId: string): Execution | undefined {
  const first = run.samples.find((sample) => sample.caseId === caseId);
  return first && { repeats: first.repeats, warmUp: first.warmUp };
}

/**
 * Also finds how to warm the session, and how often to repeat a short statement. Executing it more than was
 * asked is sound only if it changes nothing; otherwise it is only planned beforehand.
 */
export async function takeFirstSample(track: Track, heat: Heat, entrant: Entrant): Promise<Taken> {
  const { workload, benchCase } = heat;
  const take = (execution: Execution): Promise<Taken> => takeSample(track, heat, entrant, execution);
  const repeats = workload.repeat ?? 1;
  if (benchCase.cache === 'cold' || workload.pgbench) return take({ repeats });

  const hasPlan = workload.measure.some((statement) => plannedSqlOf(statement, {}));
  let taken = await take({ repeats, warmUp: hasPlan ? 'planned' : undefined });
  if (!workload.measure.every(seemsReadOnly) || taken.measurement.walRecords) return taken;
  do {
    const { elapsedMs } = taken.measurement;
    const enough = elapsedMs < SHORTEST_SAMPLE_MS ? Math.ceil(REPEATED_SAMPLE_MS / elapsedMs) : 1;
    taken = await take({ repeats: workload.repeat ?? enough, warmUp: 'executed' });
  } while (!workload.repeat && taken.measurement.elapsedMs * taken.measurement.repeats < SHORTEST_SAMPLE_MS);
  return taken;
}
