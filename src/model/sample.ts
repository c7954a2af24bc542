import * as z from 'zod';
import { METRIC_LIST, type MetricName } from './metrics';

const amount = z.number().nonnegative();

const metrics = Object.fromEntries(METRIC_LIST.map(({ name }) => [name, amount.optional()]));

const measurementSchema = z.object({
  ...(metrics as Record<MetricName, z.ZodOptional<typeof amount>>),
  elapsedMs: z.number().positive(),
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

/** How each sample of a case goes about the measured step. */
export type Execution = Pick<Measurement, 'repeats' | 'warmUp'>;
