import * as z from 'zod';

const amount = z.number().nonnegative();

/** Amounts for one execution of the measured step. One that was not measured is absent, never zero. */
const metricsSchema = z.object({
  elapsedMs: z.number().positive(),
  reads: amount.optional(),
  readBytes: amount.optional(),
  ioTimeMs: amount.optional(),
  writes: amount.optional(),
  writeBytes: amount.optional(),
  hits: amount.optional(),
  userCpuMs: amount.optional(),
  systemCpuMs: amount.optional(),
  /** The next three are for the client's own backend: what its elapsed time is made of. */
  backendCpuMs: amount.optional(),
  backendReadMs: amount.optional(),
  backendWriteMs: amount.optional(),
  peakMemoryBytes: amount.optional(),
  walBytes: amount.optional(),
  walRecords: amount.optional(),
  deviceReads: amount.optional(),
  deviceReadBytes: amount.optional(),
  deviceWrites: amount.optional(),
  deviceWriteBytes: amount.optional(),
  /** CPU that other programs and the hypervisor took meanwhile. */
  foreignCpuMs: amount.optional(),
  tps: amount.optional(),
  latencyP50Ms: amount.optional(),
  latencyP95Ms: amount.optional(),
  latencyP99Ms: amount.optional(),
});
export type Metrics = z.infer<typeof metricsSchema>;
export const METRIC_NAMES = metricsSchema.keyof().options;

const measurementSchema = metricsSchema.extend({
  startedAt: z.string(),
  /** Executions within the sample. */
  repeats: z.int().positive(),
  /** What the measured session did with the statements, untimed, to fill its own caches. */
  warmUp: z.enum(['executed', 'planned']).optional(),
  /** Keyed by "backend type/context". */
  readsBy: z.record(z.string(), amount).optional(),
  vacuum: z.record(z.string(), amount).optional(),
  checkpoints: z.int().optional(),
  /** The workload's blocks in shared buffers when a cold sample began. */
  cachedBlocks: z.int().optional(),
  resultDigest: z.string().optional(),
  /** Of the statements that have an ORDER BY. */
  orderDigest: z.string().optional(),
  checkDigest: z.string().optional(),
  planShape: z.string().optional(),
});
export type Measurement = z.infer<typeof measurementSchema>;

export const sampleSchema = measurementSchema.extend({
  caseId: z.string(),
  side: z.string(),
  /** Samples of one case with the same number were taken back to back. */
  pair: z.int().nonnegative(),
});
export type Sample = z.infer<typeof sampleSchema>;
