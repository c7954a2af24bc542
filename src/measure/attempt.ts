import { NO_DELAY } from '../disk/disk';
import { hasCode, messageOf } from '../model/errors';
import { blameOf } from '../postgres/faults';
import { SideFailure } from './sampler';
import type { Rig } from './server-spec';

/** Work on one side's server, whose failure leaves the run able to go on. */
export async function attempt<T>(
  { signal, dataDisk }: Rig,
  work: () => Promise<T>,
): Promise<T | SideFailure> {
  try {
    return await work();
  } catch (error) {
    signal.throwIfAborted();
    // This throws if the disk itself is what failed, which is no fault of the side's.
    await dataDisk.disk.setDelays(NO_DELAY);
    const message = messageOf(error);
    return hasCode(error, 'ENOSPC')
      ? new SideFailure(`the disk is full (${message}). Free some space, then resume the run.`)
      : new SideFailure(message, blameOf(error));
  }
}
