import { setTimeout as sleep } from 'node:timers/promises';
import { takeCounts, type Counts, type CoverageBuild } from '../../meson/coverage';
import type { Toolchain } from '../../meson/toolchain';
import type { Server } from '../../postgres/server';
import { remove } from '../../system/files';
import { signalProcess } from '../../system/processes';
import { childrenOf, processIdentity, readKernelFile } from '../../system/procfs';
import type { Instrument } from './instrument';

/** As in src/meson/flush-counts.h. */
const FLUSH_SIGNAL = 50;

/** For a server of this build whose GCOV_PREFIX is `prefix`. */
export function lineCounts(toolchain: Toolchain, build: CoverageBuild, prefix: string): Instrument<Counts> {
  return async ({ server }, work) => {
    await flushLineCounts(server);
    await remove(prefix);
    await work();
    await flushLineCounts(server);
    return takeCounts(toolchain, build, prefix);
  };
}

/** Makes every process of a coverage build write out its counts, and start again from zero. */
async function flushLineCounts(server: Server): Promise<void> {
  const logLength = server.log().length;
  // One that has loaded no counted code would die of the signal.
  const listeners = [server.pid, ...childrenOf(server.pid)].filter((pid) => {
    const caught = /^SigCgt:\s*(\w+)/m.exec(readKernelFile(`/proc/${pid}/status`) ?? '')?.[1] ?? '0';
    return (BigInt(`0x${caught}`) >> BigInt(FLUSH_SIGNAL - 1)) & 1n;
  });
  for (const pid of listeners) signalProcess(pid, FLUSH_SIGNAL);
  const isDue = (pid: number): boolean =>
    !!processIdentity(pid) && !server.log().includes(`patchbench: ${pid} wrote its counts`, logLength);
  while (listeners.some(isDue)) await sleep(2);
}
