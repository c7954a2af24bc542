/** A disk as someone has it, for the FUSE disk to replay. */
import * as z from 'zod';

const ms = z.number().min(0).max(1000);

/** Of a random 8 kB request with no other in flight, in milliseconds. */
const latencySchema = z
  .strictObject({ p10: ms, p50: ms, p90: ms, p99: ms })
  .refine(
    ({ p10, p50, p90, p99 }) => p10 <= p50 && p50 <= p90 && p90 <= p99,
    'the percentiles must not fall',
  );
export type Percentiles = z.infer<typeof latencySchema>;

export const PROFILE_VERSION = 1;

/** A limit that is absent is no limit. */
export const profileFileSchema = z.strictObject({
  profileVersion: z.literal(PROFILE_VERSION),
  source: z.string().max(500).optional(),
  readMs: latencySchema,
  writeMs: latencySchema,
  /** An 8 kB write and its fdatasync, which is what a commit waits for. */
  flushMs: ms,
  iops: z.int().min(1).max(9_999_999).optional(),
  mibPerSecond: z.number().min(0.1).max(9000).optional(),
  inFlight: z.int().min(1).max(1024).optional(),
  /** A request close to the last one then pays for its bytes alone. */
  seeks: z.boolean().optional(),
});
export type ProfileFile = z.infer<typeof profileFileSchema>;

export const diskProfileSchema = profileFileSchema.extend({ name: z.string().min(1).max(255) });
export type DiskProfile = z.infer<typeof diskProfileSchema>;

/** On the axis, the cases that have the plain delays. */
export const NO_PROFILE = 'none';

// Data sheets give no spread.
function around(p50: number): Percentiles {
  const times = (factor: number): number => Number((p50 * factor).toPrecision(2));
  return { p10: times(0.8), p50, p90: times(1.25), p99: times(2.5) };
}

const preset = (name: string, figures: Omit<ProfileFile, 'profileVersion'>): DiskProfile => ({
  name,
  profileVersion: PROFILE_VERSION,
  ...figures,
});

/** Where each preset's figures are from. */
export const PRESET_CREDITS: Record<string, string> = {
  nvme: "Lenovo's product guide. The flush is assumed.",
  sata: "Samsung's figures, in KitGuru's review. The flush is a 960 Pro's, in Percona's fsync survey of 2018.",
  cloud: "Amazon's baseline for the limits. The times are assumed.",
  hdd: "Seagate's manual: a seek and half a turn, and a whole turn for a flush.",
};

export const PRESETS = [
  preset('nvme', {
    source: 'Intel DC P4500, 4 TB',
    ...{ readMs: around(0.115), writeMs: around(0.02), flushMs: 0.04 },
    ...{ iops: 645_000, mibPerSecond: 3050 },
  }),
  preset('sata', {
    source: 'Samsung 870 EVO',
    ...{ readMs: around(0.077), writeMs: around(0.028), flushMs: 3.5 },
    ...{ iops: 98_000, mibPerSecond: 534, inFlight: 32 },
  }),
  preset('cloud', {
    source: 'Amazon EBS gp3, as it comes',
    ...{ readMs: around(1), writeMs: around(1), flushMs: 1.2 },
    ...{ iops: 3000, mibPerSecond: 125 },
  }),
  preset('hdd', {
    source: 'Seagate Constellation, 7,200 rpm',
    readMs: { p10: 7.4, p50: 12.4, p90: 17.4, p99: 22 },
    writeMs: { p10: 7.8, p50: 12.8, p90: 17.8, p99: 22 },
    ...{ flushMs: 8.3, mibPerSecond: 135, inFlight: 1, seeks: true },
  }),
];

/** As the delay server draws them: in a straight line from each percentile to the next, and level at the ends. */
export function meanOf({ p10, p50, p90, p99 }: Percentiles): number {
  return 0.1 * p10 + 0.2 * (p10 + p50) + 0.2 * (p50 + p90) + 0.045 * (p90 + p99) + 0.01 * p99;
}

/** The requests in flight at which IOPS are measured. */
export const PROBE_DEPTH = 64;

/** What random 8 kB reads should reach at that depth, under all of the limits. */
export function expectedIops(profile: ProfileFile): number {
  const { iops = Infinity, mibPerSecond = Infinity, inFlight = PROBE_DEPTH, readMs } = profile;
  return Math.min(iops, mibPerSecond * 128, (Math.min(inFlight, PROBE_DEPTH) * 1000) / meanOf(readMs));
}
