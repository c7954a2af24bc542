import * as z from 'zod';
import { METRIC_LIST, type MetricName } from './metrics';
import { sustainSchema } from './sustained';

const amount = z.number().nonnegative();

const metrics = Object.fromEntries(METRIC_LIST.map(({ name }) => [name, amount.optional()]));

/** The digest of a step or a check that has no rows to compare. */
export const NO_ROWS = 'cf1cbb66a638b4860a51';

const measurementSchema = z.object({
  ...(metrics as Record<MetricName, z.ZodOptional<typeof amount>>),
  elapsedMs: z.number().positive(),
  own: z.record(z.string(), amount).optional(),
  startedAt: z.string(),
  /** Executions within the sample. */
  repeats: z.int().positive(),
  /** What the measured session did with the statements, untimed, to fill its own caches. */
  warmUp: z.enum(['executed', 'planned']).optional(),
  /** Keyed by "backend type/context". */
  readsBy: z.record(z.string(), amount).optional(),
  vacuum: z.record(z.string(), amount).optional(),
  /** The most parallel workers of any statement. */
  workers: z.int().optional(),
  checkpoints: z.int().optional(),
  /** The workload's blocks in shared buffers when a cold sample began. */
  cachedBlocks: z.int().optional(),
  resultDigest: z.string().optional(),
  /** Of the statements that have an ORDER BY. */
  orderDigest: z.string().optional(),
  checkDigest: z.string().optional(),
  planShape: z.string().optional(),
  /** How often a client's backend was seen at each wait event. */
  waits: z.record(z.string(), amount).optional(),
  /** Of all of pgbench's clients. */
  transactions: z.int().optional(),
  /** Names what a sustained run recorded meanwhile. */
  seriesId: z.string().optional(),
});
export type Measurement = z.infer<typeof measurementSchema>;

export const sampleSchema = measurementSchema.extend({
  caseId: z.string(),
  side: z.string(),
  /** Samples of one case with the same number were taken back to back. */
  pair: z.int().nonnegative(),
});
export type Sample = z.infer<typeof sampleSchema>;

export const samplingSchema = z.object({
  /**
   * fresh: one server at a time. Otherwise all sides are up, and take turns at the measured step, or do it
   * at once on one core.
   */
  method: z.enum(['fresh', 'in-turn', 'at-once']),
  isPinned: z.boolean(),
  /** Why the sides are not paired more closely. */
  reason: z.string().optional(),
  /** For a fresh server, its first sample says these. */
  ...measurementSchema.pick({ repeats: true, warmUp: true }).partial().shape,
  /** Executions in a turn. */
  perTurn: z.int().positive().optional(),
  /** The most executions that were watched in one session, for a cost that comes only once in many. */
  longestRun: z.int().optional(),
  /** Whether the kernel would not let the sides have the same addresses. */
  isRandomised: z.boolean().optional(),
  /** same: the sides run one build. fixed: they do not, and the interval leaves their layout out. */
  layouts: z.enum(['varied', 'same', 'fixed']).optional(),
  /** Why they are fixed. */
  layoutsReason: z.string().optional(),
  sustain: sustainSchema.optional(),
});
/** How all samples of a case are taken. */
export type Sampling = z.infer<typeof samplingSchema>;

/** How each sample of a case goes about the measured step. */
export type Execution = Pick<Measurement, 'repeats' | 'warmUp'> & Pick<Sampling, 'perTurn'>;
