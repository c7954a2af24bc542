/** What a sustained run adds to the stored form: how its load was fitted to the time, and what it recorded. */
import * as z from 'zod';
import { settingsSchema } from './settings';

/** Of the base, in a trial. All but the first are for one transaction. */
const paceSchema = z.object({
  tps: z.number(),
  walBytes: z.number(),
  /** Rows written, as a share of all the rows that were loaded. */
  turnover: z.number(),
});
export type Pace = z.infer<typeof paceSchema>;

export const sustainSchema = z.object({
  pace: paceSchema,
  seconds: z.number(),
  /** Of each client. A trial has none, and goes by the clock. */
  transactions: z.int().optional(),
  /** Those of autovacuum and checkpoints that were scaled. */
  settings: settingsSchema,
});
export type Sustain = z.infer<typeof sustainSchema>;

/** A value for each second, by the name of what was recorded. */
const columnsSchema = z.record(z.string(), z.array(z.number().nullable()));
export type Columns = z.infer<typeof columnsSchema>;

/** Of one repetition. One that was cut short has no sample with this id. */
export const recordingSchema = z.object({ seriesId: z.string(), columns: columnsSchema });
export type Recording = z.infer<typeof recordingSchema>;

/** Both sides of one pair. The side that ended first has nulls after that. */
export interface Timeline {
  seconds: number[];
  base: Columns;
  patch: Columns;
}

/** In front of a record type, in the name of its column. */
export const WAL_COLUMN = 'wal:';

/** By the lock's name, for one transaction: its exclusive acquisitions, and the time for which they held it. */
export const lockCountsSchema = z.record(z.string(), z.object({ taken: z.number(), heldNs: z.number() }));
export type LockCounts = z.infer<typeof lockCountsSchema>;

export type LockRow = { lock: string } & Record<'base' | 'patch', LockCounts[string]>;

/** Shares of the time of the clients' backends. */
export interface Wait {
  event: string;
  base: number;
  patch: number;
}
