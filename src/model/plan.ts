import * as z from 'zod';
import { AXIS_LIST, type AxisValues } from './axes';
import { DISK_KINDS, helpOf, OPTION_LIST, type Options } from './options';
import { settingsSchema } from './settings';

export const objectId = z.string().regex(/^[0-9a-f]{40}([0-9a-f]{24})?$/);
/** Side and workload names become parts of file names and URIs. */
export const plainName = z.string().regex(/^[^/\\\p{Cc}.][^/\\\p{Cc}]{0,199}$/u, 'not a plain name');

/** A .c file that uses what a hunk defines. */
const userSchema = z.object({
  path: z.string(),
  functions: z.array(z.string()),
  /** Where they name it. None if the hunk's own lines are compiled into the file, and have counts there. */
  lines: z.array(z.int()),
});
export type User = z.infer<typeof userSchema>;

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
  /** Some of them, for a hunk that has no counts in an object file of its own. */
  users: z.array(userSchema).optional(),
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
  /** What it was made from: files, without their folders, on top of a revision or the base. */
  origin: z
    .object({
      files: z.array(z.string()),
      rev: z
        .string()
        .optional() /** For one of several versions: the folders and mailboxes that hold them all. */,
      versionsIn: z.array(z.string()).optional(),
    })
    .optional(),
});
export type Side = z.infer<typeof sideSchema>;

const workloadFileSchema = z.object({
  name: plainName,
  title: z.string(),
  /** Absent for a built-in workload. */
  path: z.string().optional(),
  /** The file and line of the test that it was made from. */
  origin: z.string().optional(),
  text: z.string(),
  /** Its C module and what it includes, by the names that it gives them. */
  files: z.record(z.string(), z.string()).optional(),
  metrics: z.record(z.string(), z.enum(['lower', 'higher'])).optional(),
});
export type WorkloadFile = z.infer<typeof workloadFileSchema>;
/** All that it takes to parse one. */
export type WorkloadSource = Pick<WorkloadFile, 'name' | 'path' | 'text' | 'files'>;

export function sourceOf({ name, path, text, files }: WorkloadSource): WorkloadSource {
  return { name, path, text, files };
}

export interface Case extends AxisValues {
  id: string;
  workload: string;
  rows: number;
}

// These two are put together from the tables, which is also where their types come from.
const caseSchema = z.object({
  id: z.string(),
  workload: z.string(),
  rows: z.int(),
  ...Object.fromEntries(AXIS_LIST.map(({ name, schema }) => [name, schema])),
}) as unknown as z.ZodType<Case>;

export const optionsSchema = z.strictObject(
  Object.fromEntries(
    OPTION_LIST.map((option) => [option.name, option.schema.optional().describe(helpOf(option))]),
  ),
) as z.ZodType<Options>;

/** What a timed hunt screened, in a run that release 0.3 stored. No verdict rests on its figures. */
const huntSchema = z.object({
  tried: z.array(
    z.object({
      workload: z.string(),
      variation: z.string(),
      /** The base's over the side's, for the side that did worst. None if it could not be measured. */
      gain: z.number().optional(),
      /** Its name among the run's workloads, if it was measured again. */
      confirmedAs: z.string().optional(),
    }),
  ),
  /** The variations that the time limit left out. */
  untried: z.int(),
});
export type Hunt = z.infer<typeof huntSchema>;

/** Where the sides came from, so that they can be taken again once they are mended. */
const sourcesSchema = z.object({
  patches: z.array(z.string()).optional(),
  rev: z.string().optional(),
  base: z.string().optional(),
  eachCommit: z.boolean().optional(),
  commonPatches: z.array(z.string()).optional(),
  patchSettings: settingsSchema.optional(),
  patchSweep: z.record(z.string(), z.array(z.string())).optional(),
  versions: z.boolean().optional(),
});

export const planSchema = z.object({
  repo: z.string(),
  /** The first is the base. */
  sides: z.tuple([sideSchema], sideSchema),
  /** What every side has, the base too: a diff against the tree that the base's commit has. */
  common: z.object({ tree: objectId, diff: z.string(), subject: z.string() }).optional(),
  sources: sourcesSchema.optional(),
  /** The base is no commit of the user's repository, but one that was fetched with a CommitFest entry. */
  isBaseFetched: z.boolean().optional(),
  workloads: z.array(workloadFileSchema),
  cases: z.array(caseSchema),
  /** The cases in the whole matrix. A shard has fewer, but its intervals allow for them all. */
  matrixSize: z.int(),
  shard: z.object({ index: z.int(), count: z.int() }).optional(),
  conditions: optionsSchema,
  /** Here `auto` means one of the delayed disks. */
  disk: DISK_KINDS.schema,
  /** A folder on a disk that the user mounted. */
  workRoot: z.string().optional(),
  /** Workloads known to reach the changed functions. */
  reachingWorkloads: z.array(z.string()),
  /** Until a search has chosen, `workloads` are those whose @reaches fits, or with `isPicked` the user's. */
  search: z.object({ focus: z.string().optional(), isPicked: z.boolean().optional() }).optional(),
  /** Until it has been chosen which sustained loads the patch calls for. `alone`: they are all that is measured. */
  sustains: z.enum(['review', 'alone']).optional(),
  /** Until the explorer has added what it found to `workloads`. */
  explores: z.enum(['review', 'hunt']).optional(),
  /** Whether the sides' query plans are compared: on our queries, or `isOfWorkloads`. `isAlone`: nothing else is asked. */
  queryPlans: z
    .object({ isAlone: z.boolean(), isOfWorkloads: z.boolean(), isDone: z.boolean().optional() })
    .optional(),
  /** The time limit is the review's own choice. It need not be used up, and gives way to a case's first few pairs. */
  isLimitOurs: z.boolean().optional(),
  hunt: huntSchema.optional(),
  /** Whether the sides that are numbered from 0001 are the commits of a series. Without it, their names tell. */
  isSeries: z.boolean().optional(),
  /** For a bisection, from the good one to the bad. Its sides then have no diff, and no changes listed. */
  commits: z.array(z.object({ commit: objectId, subject: z.string() })).optional(),
  notes: z.array(z.string()),
});
export type Plan = z.infer<typeof planSchema>;
