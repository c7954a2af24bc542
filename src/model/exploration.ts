/** What an exploration stores. Its figures chose the cases, and no verdict rests on them. */
import * as z from 'zod';
import { judgedMetric, type Unit } from './metrics';
import { failureSchema } from './outcome';

/** What the explorer counts, by the names of the metrics that they stand for. `index_size` becomes a workload's own. */
export const COUNTED = ['elapsed', 'memory', 'wal', 'size', 'index_size', 'temp', 'writes'] as const;
export type Counted = (typeof COUNTED)[number];

/** The seconds for which a review explores, and those that a hunt takes in all. */
export const [REVIEW_SECONDS, HUNT_SECONDS] = [300, 1800];

/** Nobody would post a longer one. */
export const MOST_SCRIPT_LINES = 25;

export function linesOfScript(script = ''): number {
  return script.trimEnd().split('\n').length;
}

const leadSchema = z.object({
  metric: z.enum(COUNTED),
  /** The side's count over the base's. */
  ratio: z.number(),
  /** Whose work grew most. */
  function: z.string(),
  sql: z.string(),
});
export type Lead = z.infer<typeof leadSchema>;

/** Each is of all that has been done for a side so far. */
export const progressSchema = z.object({
  side: z.string(),
  seconds: z.number(),
  candidates: z.int(),
  /** The part of those two that went to the seeds. */
  seeding: z.object({ seconds: z.number(), candidates: z.int() }),
  leads: z.int(),
  /** Blocks of code with a line that the side adds or, on the base, removes. */
  branchesChanged: z.int(),
  branchesTaken: z.int(),
  best: z.array(leadSchema),
  /** The candidates on which the side's counting server alone crashed. */
  crashes: z.int(),
  isDone: z.boolean().optional(),
});
export type Progress = z.infer<typeof progressSchema>;

const growthSchema = z.object({
  variable: z.string(),
  /** The exponents. */
  base: z.number(),
  patch: z.number(),
  /** In the metric's unit, or for a time in passes. */
  points: z.array(z.object({ value: z.number(), base: z.number(), patch: z.number() })),
});
export type Growth = z.infer<typeof growthSchema>;

const causeSchema = z.object({
  /** Whose work differs most. */
  function: z.string(),
  /** The changed line that leads there. It is the base's if it `isRemoved`. */
  path: z.string(),
  line: z.int(),
  isRemoved: z.boolean(),
  /** The changed function that the line is in, or else its file. */
  within: z.string(),
});
export type Cause = z.infer<typeof causeSchema>;

/** A script that plain psql has been seen to give this difference on, and the workload that is to confirm it. */
export const findSchema = z.object({
  side: z.string(),
  /** `reach`: it shows nothing, but no other workload runs the patch. */
  kind: z.enum(['fault', 'rows', 'loss', 'gain', 'reach']),
  workload: z.string(),
  text: z.string(),
  reproducer: z.string(),
  metric: z.enum(COUNTED),
  /** The side's over the base's, in psql. */
  ratio: z.number(),
  cause: causeSchema.optional(),
  growth: growthSchema.optional(),
  /** What psql met, for a fault. */
  failure: failureSchema.pick({ kind: true, statement: true, message: true }).optional(),
});
export type Find = z.infer<typeof findSchema>;

/** Over all sides. */
export interface Explored extends Pick<
  Progress,
  'seconds' | 'candidates' | 'leads' | 'branchesChanged' | 'branchesTaken' | 'best'
> {
  /** The finds that the samples bore out. */
  confirmed: number;
}

export function labelOfCounted(metric: Counted): { label: string; unit: Unit } {
  return metric === 'index_size' ? { label: 'Indexes', unit: 'bytes' } : judgedMetric(metric);
}
