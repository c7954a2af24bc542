/** Makes the FUSE disk behave as a profile says, and measures how well it does. */
import { mapValues } from '../model/collections';
import { meanOf, type Percentiles, type ProfileFile } from '../model/disk-profile';
import type { DiskFacts } from '../model/run';
import { openProbeFile, type ProbeFile, type Prober } from './characterise';
import { deviceOf, readaheadKb } from './device';
import { measureDisk, NO_DELAY, type Delays, type Disk } from './disk';

const MEGABYTES = 64;
const [TUNING_MS, LATENCY_MS, RATE_MS] = [150, 300, 600];

/** What the disk delivers under a case's delays or profile. `folder` is on it, and ours to write in. */
export async function measureDelivery(
  disk: Disk,
  folder: string,
  delays: Delays,
  prober: Prober,
): Promise<DiskFacts> {
  const { diskProfile } = delays;
  if (!diskProfile) return measureDisk(disk, folder, delays, prober);
  await using probe = await openProbeFile(prober, folder, MEGABYTES);
  if (!disk.tuned.has(diskProfile.name)) {
    disk.tuned.set(diskProfile.name, await tune(disk, probe, diskProfile));
  }
  await disk.setDelays(delays);
  const facts = {
    backend: disk.backend,
    readLatencyMs: (await probe.latency('read', LATENCY_MS)).p50,
    writeLatencyMs: (await probe.latency('write', LATENCY_MS)).p50,
    flushMs: (await probe.latency('flush', LATENCY_MS)).p50,
    ...(await probe.rates(RATE_MS)),
    readaheadKb: readaheadKb(deviceOf(folder)),
  };
  await disk.setDelays(NO_DELAY);
  return facts;
}

/** The profile less the time that a request spends in the kernel and in our server, which differs between machines. */
async function tune(disk: Disk, probe: ProbeFile, profile: ProfileFile): Promise<ProfileFile> {
  const level = (ms: number): Percentiles => ({ p10: ms, p50: ms, p90: ms, p99: ms });
  const held = { read: profile.readMs.p50, write: profile.writeMs.p50, flush: profile.flushMs };
  const asked = { ...held };
  // The excess depends on how long the cores sleep, so the first correction is corrected in turn.
  for (const action of ['read', 'write', 'read', 'write', 'flush', 'flush'] as const) {
    const trial = { ...profile, readMs: level(held.read), writeMs: level(held.write), flushMs: held.flush };
    await disk.setDelays({ ...NO_DELAY, diskProfile: { ...trial, name: '' } });
    const excessMs = (await probe.latency(action, TUNING_MS)).p50 - asked[action];
    held[action] = Math.max(0, held[action] - excessMs);
  }
  const shifted = (latency: Percentiles, toMs: number): Percentiles =>
    mapValues(latency, (ms) => Math.max(0, ms + toMs - latency.p50));
  const writeMs = shifted(profile.writeMs, held.write);
  // A commit's write is drawn as any other, and the slow ones would add to what the flush time predicts.
  const tailMs = profile.seeks ? 0 : meanOf(writeMs) - writeMs.p50;
  return {
    ...profile,
    readMs: shifted(profile.readMs, held.read),
    writeMs,
    flushMs: Math.max(0, held.flush - tailMs),
  };
}
