/** Pinning processes to a core, and what the scheduler knows of their time on it. */
import { closeSync, openSync, readSync } from 'node:fs';
import { range } from 'es-toolkit';
import { requireSuccess } from './processes';
import { readKernelFile, statFields } from './procfs';

type Read = (file: string) => string | undefined;

/** The favoured cores of one kind are a few percent ahead of the rest, and another kind is further behind. */
const SAME_KIND = 0.85;

/** The one that we are on: the scheduler has found it free enough, and we are allowed it. */
export function currentCore(): number {
  return Number(statFields(process.pid)?.[36] ?? 0);
}

/**
 * Keeps us, and all that we start meanwhile, to the fastest kind of core on one NUMA node. Memory comes from the
 * node of whoever first touches it, so it is then as near to one server as to another.
 */
export async function keepToLikeCores(): Promise<AsyncDisposable | undefined> {
  const allowed = allowedCores();
  const alike = likeCores(allowed, currentCore(), readKernelFile);
  return alike.length < allowed.length ? pinOurselves(alike.join()) : undefined;
}

/** Of `allowed`, those of the fastest kind on one node: that of `current`, if it has any. */
export function likeCores(allowed: number[], current: number, read: Read): number[] {
  const within = (cores: number[], file: string): number[] => {
    const listed = numbersIn(read(file));
    return cores.filter((core) => listed.includes(core));
  };
  // Intel's hybrid processors name their kinds. Others tell them by capacity, or only by their top speed.
  const named = within(allowed, '/sys/devices/cpu_core/cpus');
  let fastest = named.length > 0 ? named : allowed;
  for (const file of ['cpu_capacity', 'cpufreq/cpuinfo_max_freq']) {
    const speeds = fastest.map(
      (core) => Number(read(`/sys/devices/system/cpu/cpu${core}/${file}`) ?? 0) || 0,
    );
    fastest = fastest.filter((_, index) => (speeds[index] ?? 0) >= Math.max(...speeds) * SAME_KIND);
  }
  const nodes = numbersIn(read('/sys/devices/system/node/online')).map(
    (node) => `/sys/devices/system/node/node${node}/cpulist`,
  );
  const candidates = nodes.filter((node) => within(fastest, node).length > 0);
  const home = candidates.find((node) => within([current], node).length > 0) ?? candidates[0];
  return home ? within(fastest, home) : fastest;
}

/** The kernel's own list may have cores that are offline. */
function allowedCores(): number[] {
  const allowed = numbersIn(
    /^Cpus_allowed_list:\s*(\S+)/m.exec(readKernelFile('/proc/self/status') ?? '')?.[1],
  );
  const online = numbersIn(readKernelFile('/sys/devices/system/cpu/online'));
  return online.length > 0 ? allowed.filter((core) => online.includes(core)) : allowed;
}

/** From a list such as 0-3,8. */
function numbersIn(list = ''): number[] {
  return [...list.matchAll(/(\d+)(?:-(\d+))?/g)].flatMap(([, first, last = first]) =>
    range(Number(first), Number(last) + 1),
  );
}

/** The main thread only. */
export async function pin(pid: number, cores: number | string): Promise<void> {
  await requireSuccess({ argv: ['taskset', '--cpu-list', '--pid', String(cores), String(pid)] });
}

export async function pinOurselves(cores: number | string): Promise<AsyncDisposable> {
  const allowed = allowedCores().join();
  await pin(process.pid, cores);
  return { [Symbol.asyncDispose]: () => pin(process.pid, allowed || cores) };
}

export interface Scheduled {
  runningMs: number;
  /** Ready to run, while the core was another's. */
  queuedMs: number;
}

/** Whether this kernel keeps such accounts. */
export function hasSchedulerClock(): boolean {
  return parseInt(readKernelFile('/proc/self/schedstat') ?? '0') > 0;
}

/** The file stays open, so that a reading costs a microsecond or two. */
export function openSchedulerClock(pid: number): Disposable & { read(): Scheduled } {
  const fd = openSync(`/proc/${pid}/schedstat`, 'r');
  const buffer = Buffer.alloc(80);
  return {
    read() {
      const [running = 0, queued = 0] = buffer
        .toString('latin1', 0, readSync(fd, buffer, 0, 80, 0))
        .split(' ');
      return { runningMs: Number(running) / 1e6, queuedMs: Number(queued) / 1e6 };
    },
    [Symbol.dispose]: () => closeSync(fd),
  };
}
