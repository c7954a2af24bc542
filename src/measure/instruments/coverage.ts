import { takeCounts, type Counts, type CoverageBuild } from '../../meson/coverage';
import type { Toolchain } from '../../meson/toolchain';
import { remove } from '../../system/files';
import { serversOf } from '../server-spec';
import { flushCounts } from './flush-counts';
import type { Instrument } from './instrument';

/** For a server of this build whose GCOV_PREFIX is `prefix`. */
export function lineCounts(toolchain: Toolchain, build: CoverageBuild, prefix: string): Instrument<Counts> {
  return async (ready, work) => {
    const flush = (): Promise<unknown> => Promise.all(serversOf(ready).map((server) => flushCounts(server)));
    await flush();
    await remove(prefix);
    await work();
    await flush();
    return takeCounts(toolchain, build, prefix);
  };
}
