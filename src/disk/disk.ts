import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { control } from '../model/controls';
import type { DiskProfile, ProfileFile } from '../model/disk-profile';
import { messageOf } from '../model/errors';
import { formatMs } from '../model/format';
import { isOnTarget } from '../model/io';
import type { DiskChoice } from '../model/options';
import type { DiskFacts } from '../model/run';
import { exists } from '../system/files';
import { readKernelFile } from '../system/procfs';
import { probeLatency, type Latency, type Prober } from './characterise';
import { deviceOf, isInMemory, readaheadKb } from './device';
import { DiskError, STATE_ROOT, type HelperSession } from './helper-session';

export interface Delays {
  readDelayMs: number;
  writeDelayMs: number;
  /** In place of the delays. */
  diskProfile?: DiskProfile;
}

export const NO_DELAY: Delays = { readDelayMs: 0, writeDelayMs: 0, diskProfile: undefined };

const PROBE_TRIES = 8;

export interface Disk {
  backend: DiskFacts['backend'];
  folder: string;
  /** By a profile's name, what the delay server is told so that the profile comes out. */
  tuned: Map<string, ProfileFile>;
  /** Also proves that the disk is still there. A disk that is not ours has no delay to set. */
  setDelays(delays: Delays): Promise<void>;
}

export function plainDisk(backend: 'local' | 'workroot', folder: string): Disk {
  return { backend, folder, tuned: new Map(), setDelays: () => Promise.resolve() };
}

/** The disk lasts as long as the helper's session. `auto` never ends in an undelayed disk. */
export async function createDelayedDisk(
  helper: HelperSession,
  choice: Exclude<DiskChoice, 'local'>,
  sizeBytes: number,
  wanted: Delays[],
  prober: Prober,
): Promise<{ disk: Disk; note?: string }> {
  if (choice !== 'auto') return { disk: await create(helper, choice, sizeBytes) };
  let objection: string;
  try {
    const disk = await create(helper, 'dm-delay', sizeBytes);
    const miss = await firstMiss(disk, wanted, prober);
    if (!miss) return { disk, note: 'The disk is dm-delay, which delivers the delays asked for.' };
    objection = `dm-delay delivered ${miss}.`;
  } catch (error) {
    if (!(error instanceof DiskError)) throw error;
    objection = messageOf(error.cause ?? error);
  }
  await helper.send('destroy');
  const disk = await create(helper, 'fuse', sizeBytes).catch((error: unknown) => {
    throw new DiskError(`No delayed disk can be made: ${objection} ${messageOf(error)}`);
  });
  return { disk, note: `The disk is the FUSE delay server, because ${objection}` };
}

/** What the disk delivers under these delays. `folder` is on it, and ours to write in. */
export async function measureDisk(
  disk: Disk,
  folder: string,
  delays: Delays,
  prober: Prober,
): Promise<DiskFacts> {
  // Only once its file is made, which would wait for each of the file system's own reads.
  let latency = await probeLatency(prober, folder, () => disk.setDelays(delays));
  // A burst of other work passes. A disk that is off stays off.
  for (let tries = 1; tries < PROBE_TRIES && disk.backend === 'fuse' && missOf(latency, delays); tries++) {
    await sleep(400);
    latency = await probeLatency(prober, folder);
  }
  await disk.setDelays(NO_DELAY);
  const isOurs = disk.backend === 'fuse' || disk.backend === 'dm-delay';
  if (isOurs && (latency.readLatencyMs ?? 0) < delays.readDelayMs / 2) {
    throw new DiskError(
      `The ${disk.backend} disk does not delay reads by ${formatMs(delays.readDelayMs)}. Choose another with ${control('--disk')}.`,
    );
  }
  return {
    backend: disk.backend,
    ...latency,
    readaheadKb: readaheadKb(deviceOf(folder)),
    isInMemory: isInMemory(folder) || undefined,
  };
}

/** What the helper has made for this user, as far as can be seen without root. */
export async function diskState(): Promise<{ present: boolean; mountPoint?: string }> {
  const state = path.join(STATE_ROOT, String(process.getuid?.()));
  const mountPoint = path.join(state, 'mnt');
  const isMounted = readKernelFile('/proc/self/mountinfo')?.includes(` ${mountPoint} `);
  return { present: await exists(state), mountPoint: isMounted ? mountPoint : undefined };
}

async function create(helper: HelperSession, backend: 'fuse' | 'dm-delay', sizeBytes: number): Promise<Disk> {
  const folder = await helper
    .send(`create ${backend} ${Math.ceil(sizeBytes / 2 ** 20)}`)
    .catch((error: unknown) => {
      throw backend === 'fuse'
        ? new DiskError(`${messageOf(error)} ${control('"patchbench doctor"')} says what is missing.`)
        : error;
    });
  const device = deviceOf(folder);
  const tuned: Disk['tuned'] = new Map();
  return {
    backend,
    folder,
    tuned,
    async setDelays({ readDelayMs, writeDelayMs, diskProfile }) {
      await helper.send(
        diskProfile
          ? profileCommand(tuned.get(diskProfile.name) ?? diskProfile)
          : `delay ${microseconds(readDelayMs)} ${microseconds(writeDelayMs)}`,
      );
      // Otherwise we would go on, on the fast disk underneath.
      if (deviceOf(folder) !== device) throw new DiskError('The delayed disk was unmounted during the run.');
    },
  };
}

function profileCommand(profile: ProfileFile): string {
  const { iops = 0, mibPerSecond = 0, inFlight = 0, seeks = false, flushMs, readMs, writeMs } = profile;
  const times = [flushMs, ...[readMs, writeMs].flatMap(({ p10, p50, p90, p99 }) => [p10, p50, p90, p99])];
  const limits = [iops, Math.round(mibPerSecond * 1024), inFlight, Number(seeks)];
  return `profile ${[...limits, ...times.map(microseconds)].join(' ')}`;
}

function microseconds(ms: number): number {
  return Math.round(Math.min(1000, ms) * 1000);
}

// dm-delay rounds up to a timer tick, so trust only what we measured.
async function firstMiss(disk: Disk, wanted: Delays[], prober: Prober): Promise<string | undefined> {
  for (const delays of wanted) {
    const miss = missOf(await measureDisk(disk, disk.folder, delays, prober), delays);
    if (miss) return miss;
  }
  return undefined;
}

/** What was delivered in place of a delay that was asked for, if that was off target. */
function missOf({ readLatencyMs = 0, writeLatencyMs = 0 }: Latency, delays: Delays): string | undefined {
  const miss = [
    { askedMs: delays.readDelayMs, measuredMs: readLatencyMs },
    { askedMs: delays.writeDelayMs, measuredMs: writeLatencyMs },
  ].find(({ askedMs, measuredMs }) => askedMs > 0 && !isOnTarget(askedMs, measuredMs));
  return miss && `${formatMs(miss.measuredMs)} for ${formatMs(miss.askedMs)}`;
}
