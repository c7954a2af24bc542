/** How closely a case's sides can be paired without changing the answer. Each limit comes with its reason. */
import { median } from 'es-toolkit';
import { sum } from '../model/collections';
import { amountOf } from '../model/metrics';
import type { SamplingOptions } from '../model/options';
import type { Case } from '../model/plan';
import type { Measurement, Sampling } from '../model/sample';
import type { Workload } from '../workload/parse';

const SAMPLE_MS = 500;
/** After another side's turn the core's caches are cold, which must be a small part of one's own. */
const TURN_MS = 4;
/** From here on, the scheduler's turns are shorter than ours could be. */
const AT_ONCE_MS = 10;
/** A cost that recurs every 2, 3, 4, 5, 6, 10, 12, 15, 20 or 30 executions gets its exact share of this many. */
const CYCLE = 60;
const LONGEST_SAMPLE_MS = 1000;
/** The share of its time that a backend may wait, and still run at once with others. */
const MOST_WAITING = 0.2;
/** Layout is worth a few percent of CPU time, which is within the band of a case with less of it than this. */
const LEAST_CPU_FOR_LAYOUTS = 0.4;

export interface Room {
  /** What a copy of the data for every side takes. */
  neededBytes: number;
  freeMemoryBytes: number;
  freeDiskBytes: number;
  /** Whether a side asks for them, and the machine has some. */
  takesHugePages: boolean;
}

/** Why the sides cannot be up together, if they cannot. */
export function whyFresh(
  { cache, readDelayMs, writeDelayMs, diskProfile }: Case,
  workload: Workload,
  { sampling }: SamplingOptions,
  { neededBytes, freeMemoryBytes, freeDiskBytes, takesHugePages }: Room,
): string | undefined {
  return [
    sampling === 'fresh' && 'as asked',
    cache === 'cold' && 'the cache is cold',
    (readDelayMs + writeDelayMs > 0 || diskProfile !== undefined) && 'the disk is delayed',
    workload.backgrounds.some(({ loop }) => loop) && "each side's background load would disturb the others",
    workload.sharesOutside && 'the sides would share files outside the database',
    takesHugePages && 'one side might get the huge pages and another not',
    // Once in shared buffers and once in the page cache, with as much again for what the statements write.
    neededBytes * 3 > freeMemoryBytes && "memory is too short for every side's data",
    neededBytes * 2 > freeDiskBytes && "the disk is too short for every side's data",
  ].find((reason) => reason !== false);
}

/** Why fresh samples like this one are not worth a link each, if they are not. */
export function whyOneLayout(trial: Measurement): string | undefined {
  const isWaiting = (amountOf('cpu', trial) ?? 0) < trial.elapsedMs * LEAST_CPU_FOR_LAYOUTS;
  return isWaiting ? 'most of the time is spent waiting' : undefined;
}

/** From a trial of each side by itself, the base's first, without their waits for a core. */
export function closeSampling(
  trials: Measurement[],
  { clients = 1, ioMethod }: Case,
  { repeat, timed }: Workload,
  { sampling }: SamplingOptions,
  hasSchedulerClock: boolean,
  driversReason?: string,
): Sampling {
  const any = (holds: (trial: Measurement) => unknown): boolean => trials.some(holds);
  const helpersMs = (trial: Measurement): number => (amountOf('cpu', trial) ?? 0) - (trial.backendCpuMs ?? 0);
  const whyUnpinned = [
    driversReason !== undefined && driversReason,
    clients > 1 && 'there are several clients',
    any(({ workers }) => workers) && 'there are parallel workers',
    ioMethod === 'worker' &&
      any((trial) => trial.reads && helpersMs(trial) > trial.elapsedMs * 0.1) &&
      'I/O workers are busy',
    !hasSchedulerClock && 'this kernel has no scheduler statistics',
  ].find((reason) => reason !== false);

  const executionMs = sum(trials.map(({ elapsedMs }) => elapsedMs)) / trials.length;
  const isLong = !whyUnpinned && timed.kind !== 'pgbench' && executionMs >= AT_ONCE_MS;
  const whyInTurn = [
    sampling === 'in-turn' && 'as asked',
    // At once, what a side waits for would go on in the other's time, or be held up by the other's waiting.
    any(({ reads }) => reads) && 'a read could finish while another side has the core',
    any(({ backendCpuMs = 0, elapsedMs }) => backendCpuMs < elapsedMs * (1 - MOST_WAITING)) &&
      'much of the time is spent waiting',
  ].find((reason) => reason !== false);

  const warmUp = trials[0]?.warmUp;
  const repeats = repeat ?? (warmUp === 'executed' ? repeatsFor(executionMs) : 1);
  return {
    method: isLong && !whyInTurn ? 'at-once' : 'in-turn',
    isPinned: !whyUnpinned,
    reason: isLong ? whyInTurn : whyUnpinned,
    repeats,
    warmUp,
    perTurn: Math.max(1, Math.min(Math.round(TURN_MS / executionMs), repeats >> 1)),
    longestRun: warmUp === 'executed' ? repeats : undefined,
  };
}

function repeatsFor(executionMs: number): number {
  const step = executionMs * CYCLE <= LONGEST_SAMPLE_MS ? CYCLE : executionMs < SAMPLE_MS ? 2 : 1;
  return step * Math.ceil(SAMPLE_MS / executionMs / step);
}

/** A sample of fewer executions than this could miss a rare cost altogether, so one longer round looks for it. */
export const LONG_RUN = 30;

/** Whether some turn took one side far longer or shorter, against the base, than the others did. */
export function hasSpike([base = [], ...others]: number[][]): boolean {
  return others.some((turnsMs) => {
    const logs = turnsMs.map((ms, index) => Math.log(ms / (base[index] ?? ms)));
    const centre = median(logs);
    const distances = logs.map((value) => Math.abs(value - centre));
    return Math.max(...distances) > Math.max(Math.log(1.25), 8 * median(distances));
  });
}
