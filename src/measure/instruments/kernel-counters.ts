import { deviceOf, readDeviceCounters } from '../../disk/device';
import { sum } from '../../model/collections';
import type { MetricsReadBy } from '../../model/metrics';
import { childrenOf, readKernelFile, statFields } from '../../system/procfs';
import { serversOf } from '../server-spec';
import { usedBetween, type Instrument } from './instrument';

// /proc counts in USER_HZ, which is 100 on Linux whatever the kernel's own tick is.
const MS_PER_TICK = 10;

export const kernelCounters: Instrument<MetricsReadBy<'kernel counters'>> = async (ready, work) => {
  const device = deviceOf(ready.dataDisk.folder);
  const read = (): MetricsReadBy<'kernel counters'> => ({
    ...readCpuUsage(
      serversOf(ready),
      (ready.backlog && ready.standby?.startupPid) ?? ready.session.backendPid,
    ),
    ...readDeviceCounters(device),
  });
  const before = read();
  await work();
  return usedBetween(before, read(), ready.repeats);
};

/** Running totals of CPU: of whole servers, of one backend, and of everything else on the machine. */
function readCpuUsage(servers: { pid: number }[], backend: number): MetricsReadBy<'kernel counters'> {
  const times = servers.map(({ pid }) => serverCpu(pid));
  const [userCpuMs, systemCpuMs] = [sum(times.map(([user]) => user)), sum(times.map(([, system]) => system))];
  const [, user = 0, nice = 0, , , , , , steal = 0] = (readKernelFile('/proc/stat') ?? '')
    .split(/\s+/, 9)
    .map(Number);
  return {
    userCpuMs,
    systemCpuMs,
    backendCpuMs: scheduledMs(backend) || sum(cpuOf(backend)),
    // System time is left out: the kernel threads that serve our own I/O cannot be told from others.
    foreignCpuMs: (user + nice + steal) * MS_PER_TICK - userCpuMs - cpuOf(process.pid)[0],
  };
}

/** The highest resident size that any live process of the server has had, shared buffers it touched included. */
export const peakMemory: Instrument<MetricsReadBy<'peak memory'>> = async ({ server }, work) => {
  await work();
  const peakKb = (pid: number): number =>
    Number(/VmHWM:\s*(\d+)/.exec(readKernelFile(`/proc/${pid}/status`) ?? '')?.[1] ?? 0);
  return { peakMemoryBytes: Math.max(...[server.pid, ...childrenOf(server.pid)].map(peakKb)) * 1024 };
};

function serverCpu(postmaster: number): [number, number] {
  for (;;) {
    // A worker's time moves to the postmaster when it is reaped, so read again if that happened meanwhile.
    const children = childrenOf(postmaster);
    const times = [postmaster, ...children].map(cpuOf);
    if (children.join() !== childrenOf(postmaster).join()) continue;
    return [sum(times.map(([user]) => user)), sum(times.map(([, system]) => system))];
  }
}

/** User and system time, with that of children that have ended. */
function cpuOf(pid: number): [number, number] {
  const [user = 0, system = 0, childUser = 0, childSystem = 0] =
    statFields(pid)
      ?.slice(11, 15)
      .map((ticks) => Number(ticks) * MS_PER_TICK) ?? [];
  // Both are rounded down to a tick, which in a young process is most of its time. What that loses is known.
  const lostMs = Math.max(0, scheduledMs(pid) - user - system);
  return [user + childUser + lostMs / 2, system + childSystem + lostMs / 2];
}

/** To the nanosecond, for the main thread. Zero on a kernel that keeps no such count. */
function scheduledMs(pid: number): number {
  return parseInt(readKernelFile(`/proc/${pid}/schedstat`) ?? '0') / 1e6;
}
