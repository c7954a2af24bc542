/** Measures all that a profile says of a disk, real or ours. */
import { randomUUID } from 'node:crypto';
import path from 'node:path';
import { percentile } from '../model/collections';
import { PROFILE_VERSION, type Percentiles, type ProfileFile } from '../model/disk-profile';
import { InputError, messageOf, RunError } from '../model/errors';
import type { DiskFacts } from '../model/run';
import { remove, requireSpace } from '../system/files';
import { compileOwn } from '../system/own-c';
import type { Home } from '../system/paths';
import { runCommand } from '../system/processes';
import { deviceOf, isInMemory, queueDepth } from './device';

/** Each measurement lasts about `ms`. */
export interface ProbeFile extends AsyncDisposable {
  latency(action: 'read' | 'write' | 'next' | 'flush', ms: number): Promise<Percentiles>;
  rates(ms: number): Promise<{ iops: number; mibPerSecond: number }>;
}

export type Prober = { home: Home; signal: AbortSignal };
export type Latency = Pick<DiskFacts, 'readLatencyMs' | 'writeLatencyMs'>;

export async function openProbeFile(
  { home, signal }: Prober,
  folder: string,
  megabytes: number,
): Promise<ProbeFile> {
  const tool = await compileOwn(home, 'src/disk/disk-probe.c', 'program');
  const file = path.join(folder, `patchbench-probe-${randomUUID()}`);
  async function run(action: string, amount: number): Promise<number[]> {
    const { ok, output } = await runCommand({ argv: [tool, file, action, String(amount)] }, { signal });
    if (ok) return output.trim().split('\n').map(Number);
    throw new RunError(
      `${folder} cannot be probed (${output.trim().split('\n').at(-1)}). It must be writable, and take direct I/O.`,
    );
  }
  const rounded = (value: number): number => Number(value.toPrecision(3));
  const rate = async (action: string, ms: number, unitBytes: number): Promise<number> =>
    rounded(((await run(action, ms))[0] ?? 0) / unitBytes);
  await run('fill', megabytes).catch(async (error: unknown) => {
    await remove(file);
    throw error;
  });
  return {
    async latency(action, ms) {
      const times = await run(action, ms);
      const at = (share: number): number => Math.min(1000, rounded(percentile(times, share)));
      return { p10: at(0.1), p50: at(0.5), p90: at(0.9), p99: at(0.99) };
    },
    rates: async (ms) => ({
      iops: Math.ceil(await rate('iops', ms, 8192)),
      mibPerSecond: await rate('bandwidth', ms, 2 ** 20),
    }),
    [Symbol.asyncDispose]: () => remove(file),
  };
}

/** The medians of a few reads and writes. Nothing where there is no direct I/O. */
export async function probeLatency(
  prober: Prober,
  folder: string,
  onReady?: () => unknown,
): Promise<Latency> {
  await using probe = await openProbeFile(prober, folder, 1).catch((error: unknown) => {
    if (!messageOf(error).includes('(open: Invalid argument)')) throw error;
    return undefined;
  });
  if (!probe) return {};
  await onReady?.();
  const [read, write] = [await probe.latency('read', 1), await probe.latency('write', 1)];
  return { readLatencyMs: read.p50, writeLatencyMs: write.p50 };
}

// Larger than most drives' own caches.
const MEGABYTES = 1024;
const STEP_MS = 3000;

export async function characterise(home: Home, folder: string, signal: AbortSignal): Promise<ProfileFile> {
  if (isInMemory(folder)) throw new InputError(`${folder} is in memory. Name a folder on the disk.`);
  await requireSpace(folder, MEGABYTES * 2 ** 20, 'the probe', 'Free some space, or name another folder.');
  await using probe = await openProbeFile({ home, signal }, folder, MEGABYTES);
  const readMs = await probe.latency('read', STEP_MS);
  const { iops, mibPerSecond } = await probe.rates(STEP_MS);
  return {
    profileVersion: PROFILE_VERSION,
    source: `measured on ${new Date().toISOString().slice(0, 10)}`,
    readMs,
    writeMs: await probe.latency('write', STEP_MS),
    flushMs: (await probe.latency('flush', STEP_MS)).p50,
    iops,
    mibPerSecond: Math.min(9000, mibPerSecond),
    inFlight: queueDepth(deviceOf(folder)),
    // Virtual disks say that they rotate, so only the times can tell.
    seeks: (readMs.p50 > 2 && (await probe.latency('next', 500)).p50 < readMs.p50 / 10) || undefined,
  };
}
