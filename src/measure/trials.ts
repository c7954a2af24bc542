/** The first sample of each side by itself, which shows how the later ones should be taken. */
import { sum } from '../model/collections';
import type { Execution, Measurement } from '../model/sample';
import { isFromTest } from '../workload/parse';
import { driverOf, takeSample } from './sample';
import type { Taken } from './sampler';
import type { Rig, ServerSpec } from './server-spec';

/** A loss so large that a few fresh pairs decide it, however noisy the machine. */
const FAR_SLOWER = 10;
/** Less than this in all could be one disturbance. */
const LEAST_LOSS_MS = 100;
const SLOW_SAMPLE_MS = 250;
/** A single execution also waits for its backend and its client to wake. */
const WAKING_MS = 1;
const MOST_WARM_UPS = 4;
const LONGEST_RETAKE_MS = 5000;

export interface Trial extends Taken {
  /** If the side is many times slower than the base: the least that makes a sound sample of it. */
  sparing?: Execution;
}

/** With the time that it would have taken had no other process wanted its core. */
export function undisturbed({ measurement, turnsMs }: Taken): Measurement {
  return turnsMs ? { ...measurement, elapsedMs: sum(turnsMs) / measurement.repeats } : measurement;
}

/** It is the base's, and only that must prove anything: a patch may find a way to do less. */
export async function takeFirstSample(rig: Rig, spec: ServerSpec): Promise<Taken> {
  const { prepared, spareWal } = spec;
  const next = (earlier?: Taken): Execution | undefined =>
    driverOf(prepared.workload).chooseExecution(prepared, earlier?.measurement);
  const take = (execution?: Execution): Promise<Taken> =>
    takeSample(rig, { ...spec, repeats: 1, warmUp: undefined, ...execution }, true);
  let taken = await take(next());
  for (let execution; (execution = next(taken));) taken = await take(execution);
  const { elapsedMs, repeats, warmUp, walBytes } = taken.measurement;
  // A long one is kept, and the other sides' first samples then make their own segments too.
  const wasShortOfWal = walBytes && elapsedMs * repeats <= LONGEST_RETAKE_MS && spareWal?.catchUp();
  return wasShortOfWal ? take({ repeats, warmUp }) : taken;
}

/** As many executions as the base took would use up the time limit on a side that is far slower, so that has fewer. */
export async function takeTrial(rig: Rig, spec: ServerSpec, base: Measurement): Promise<Trial> {
  const { workload } = spec.prepared;
  // A test's statement is repeated only to fill a sample. Any other @repeat may be what the workload is about.
  const mayShorten = spec.warmUp === 'executed' && (!workload.repeat || isFromTest(workload));
  const enough = (ms: number, most: number): number =>
    mayShorten ? Math.min(most, Math.ceil(SLOW_SAMPLE_MS / ms)) : most;
  const looksSlow = (ms: number): boolean => ms > base.elapsedMs * FAR_SLOWER + WAKING_MS;

  let firstMs = Infinity;
  async function warm(execute: () => Promise<number>): Promise<number> {
    let ms = (firstMs = await execute());
    // A session's first execution is slow on any side.
    for (let done = 1; done < MOST_WARM_UPS && mayShorten && looksSlow(ms) && ms < SLOW_SAMPLE_MS; done++) {
      ms = await execute();
    }
    return looksSlow(ms) ? enough(ms, spec.repeats) : spec.repeats;
  }
  const taken = await takeSample(rig, { ...spec, warm });
  const { elapsedMs, repeats } = undisturbed(taken);
  if (elapsedMs < base.elapsedMs * FAR_SLOWER || (elapsedMs - base.elapsedMs) * repeats < LEAST_LOSS_MS) {
    return repeats < spec.repeats ? takeSample(rig, spec) : taken;
  }
  const fewest = enough(elapsedMs, base.repeats);
  // A cost that a session pays only once must stay out of the samples, so the warm-up goes only if it made no odds.
  const isNeedless = fewest === 1 && !workload.settles && firstMs <= taken.measurement.elapsedMs * 1.25;
  return { ...taken, sparing: { repeats: fewest, warmUp: isNeedless ? 'planned' : spec.warmUp } };
}
