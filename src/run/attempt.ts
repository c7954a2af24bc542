import { NO_DELAY } from '../disk/disk';
import type { Track } from '../measure/ready-server';
import { hasCode, messageOf } from '../model/errors';

/** Gives the message if `work` fails in a way that leaves the run able to go on. */
export async function attempt(
  { host, dataDisk }: Track,
  work: () => Promise<void>,
): Promise<string | undefined> {
  try {
    await work();
    return undefined;
  } catch (error) {
    host.signal.throwIfAborted();
    // This throws if the disk itself is what failed, which is no fault of the side's.
    await dataDisk.disk.setDelays(NO_DELAY);
    return hasCode(error, 'ENOSPC')
      ? `the disk is full (${messageOf(error)}). Free some space, then resume the run.`
      : messageOf(error);
  }
}
