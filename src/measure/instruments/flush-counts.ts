import { setTimeout as sleep } from 'node:timers/promises';
import type { Server } from '../../postgres/server';
import { signalProcess } from '../../system/processes';
import { childrenOf, processIdentity, readKernelFile, statFields } from '../../system/procfs';
import { innerPid } from '../../system/sandbox';

/** As in src/meson/flush-counts.h, count-mark.c and call-counts.c. */
const FLUSH_SIGNAL = 50;
const PATIENCE_MS = 2000;

/** Makes every process that counts lines or instructions write out its counts, and start again from zero. */
export async function flushCounts(
  server: Server,
  pids = [server.pid, ...childrenOf(server.pid)],
): Promise<void> {
  const logSize = server.log.size();
  // One that has loaded no counted code would die of the signal.
  const listeners = pids.filter((pid) => {
    const caught = /^SigCgt:\s*(\w+)/m.exec(readKernelFile(`/proc/${pid}/status`) ?? '')?.[1] ?? '0';
    return (BigInt(`0x${caught}`) >> BigInt(FLUSH_SIGNAL - 1)) & 1n;
  });
  // Writing is not safe in the midst of other work, and an autovacuum worker may still be at its own.
  const patience = AbortSignal.timeout(PATIENCE_MS);
  for (const pid of listeners) {
    while (statFields(pid)?.[0] === 'R' && !patience.aborted) await sleep(1);
    signalProcess(pid, FLUSH_SIGNAL);
  }
  const isDue = (pid: number): boolean =>
    !!processIdentity(pid) &&
    [...server.log.lines(new RegExp(`patchbench: ${innerPid(pid)} wrote its counts`), logSize)].length === 0;
  while (listeners.some(isDue)) await sleep(2);
}
