/** Sees a full disk coming, so that a run can stop while its journal can still be written. */
import { statfsSync } from 'node:fs';
import { control } from '../../model/controls';
import { OutOfRoom } from '../../model/errors';
import { formatBytes } from '../../model/format';

const RESERVE_BYTES = 2 ** 27;
/** The reserve also holds this many times the most that was ever taken between two looks. */
const LOOKS_AHEAD = 10;

/** Gives a function to call every now and then, which throws when it is time to stop. */
export function roomWatch(folders: string[]): () => void {
  const watched = folders.map((folder) => ({ folder, free: freeIn(folder), fastest: 0 }));
  return () => {
    for (const each of watched) {
      const free = freeIn(each.folder);
      Object.assign(each, { free, fastest: Math.max(each.fastest, each.free - free) });
      if (free > RESERVE_BYTES + LOOKS_AHEAD * each.fastest) continue;
      throw new OutOfRoom(
        `the load was stopped, because the disk of ${each.folder} has only ${formatBytes(free)} left. All that was recorded is kept. Free some space and resume the run, or lower ${control('--duration')}.`,
      );
    }
  };
}

function freeIn(folder: string): number {
  const { bavail, bsize } = statfsSync(folder);
  return bavail * bsize;
}
