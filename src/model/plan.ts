import * as z from 'zod';
import { cacheState, conditionsSchema, diskChoice, ioMethod, settingName } from './options';

export const objectId = z.string().regex(/^[0-9a-f]{40}$/);
export const settingsSchema = z.record(settingName, z.string());
export type Settings = z.infer<typeof settingsSchema>;
/** Side and workload names become parts of file names and URIs. */
export const plainName = z.string().regex(/^[^/\\\p{Cc}.][^/\\\p{Cc}]{0,199}$/u, 'not a plain name');

const hunkSchema = z.object({
  oldStart: z.int(),
  oldCount: z.int(),
  newStart: z.int(),
  newCount: z.int(),
  functions: z.array(z.string()),
  /**
   * inert: comments, documentation or new declarations, which change nothing by themselves.
   * body: lines of functions in a .c file, which coverage can count.
   * opaque: may change behaviour where coverage cannot see, as a macro or a table does.
   */
  kind: z.enum(['inert', 'body', 'opaque']),
});
export type Hunk = z.infer<typeof hunkSchema>;

const changeSchema = z.object({
  path: z.string(),
  oldPath: z.string(),
  oldBlob: objectId.optional(),
  newBlob: objectId.optional(),
  hunks: z.array(hunkSchema),
});
export type Change = z.infer<typeof changeSchema>;

const sideSchema = z.object({
  name: plainName,
  tree: objectId,
  commit: objectId.optional(),
  subject: z.string(),
  settings: settingsSchema,
  /** Turns the base's tree into this one, by `git apply`. */
  diff: z.string(),
  changes: z.array(changeSchema),
  /** Why this side loads a cluster of its own, if it does. */
  ownData: z.string().optional(),
});
export type Side = z.infer<typeof sideSchema>;

const workloadFileSchema = z.object({
  name: plainName,
  title: z.string(),
  /** Absent for a built-in workload. */
  path: z.string().optional(),
  text: z.string(),
});
export type WorkloadFile = z.infer<typeof workloadFileSchema>;

const caseSchema = z.object({
  id: z.string(),
  workload: z.string(),
  size: z.string(),
  rows: z.int(),
  ioMethod,
  directIo: z.boolean(),
  readDelayMs: z.number(),
  writeDelayMs: z.number(),
  cache: cacheState,
  checksums: z.boolean(),
  clients: z.int().optional(),
  settings: settingsSchema,
});
export type Case = z.infer<typeof caseSchema>;

export const planSchema = z.object({
  repo: z.string(),
  /** The first is the base. */
  sides: z.tuple([sideSchema], sideSchema),
  workloads: z.array(workloadFileSchema),
  cases: z.array(caseSchema),
  /** The cases in the whole matrix. A shard has fewer, but its intervals allow for them all. */
  matrixSize: z.int(),
  shard: z.object({ index: z.int(), count: z.int() }).optional(),
  conditions: conditionsSchema,
  /** Here `auto` means one of the delayed disks. */
  disk: diskChoice,
  /** A folder on a disk that the user mounted. */
  workRoot: z.string().optional(),
  /** Workloads known to reach the changed functions. */
  reachingWorkloads: z.array(z.string()),
  notes: z.array(z.string()),
});
export type Plan = z.infer<typeof planSchema>;
