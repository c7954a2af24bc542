import * as z from 'zod';
import { stepSchema } from './bisection';
import { findSchema, progressSchema } from './exploration';
import { failureSchema } from './outcome';
import { planSchema } from './plan';
import { planComparisonSchema, planLinesSchema } from './query-plans';
import { sampleSchema, samplingSchema, type Sample } from './sample';
import { lockCountsSchema, recordingSchema } from './sustained';

export const FORMAT_VERSION = 1;

const machineSchema = z.object({
  host: z.string(),
  cpu: z.string(),
  cores: z.int(),
  memoryBytes: z.number(),
  kernel: z.string(),
  governor: z.string().optional(),
});
export type Machine = z.infer<typeof machineSchema>;

export const buildFactsSchema = z.object({
  key: z.string(),
  compiler: z.string(),
  mesonOptions: z.array(z.string()),
  flags: z.string(),
  /** Over the server and all its modules, without their debug information. */
  binariesHash: z.string(),
});
export type BuildFacts = z.infer<typeof buildFactsSchema>;

const diskFactsSchema = z.object({
  backend: z.enum(['dm-delay', 'fuse', 'local', 'workroot']),
  readLatencyMs: z.number().optional(),
  writeLatencyMs: z.number().optional(),
  /** These three only for a disk profile. */
  flushMs: z.number().optional(),
  iops: z.number().optional(),
  mibPerSecond: z.number().optional(),
  readaheadKb: z.number().optional(),
  /** As tmpfs is, so that nothing on it can be cold. */
  isInMemory: z.boolean().optional(),
});
export type DiskFacts = z.infer<typeof diskFactsSchema>;

const onSide = { caseId: z.string(), side: z.string() };
const counts = z.record(z.string(), z.number());
const fileCoverageSchema = z.object({
  /** Executions by line number, for the executable lines of the hunks. */
  lines: counts,
  /** Calls by function name, for the functions that the hunks are in. */
  functions: counts,
  /** Measured only where a hunk takes code away, or no new line ran in a function that did. */
  base: z
    .object({
      /** As above, for the lines that the hunks remove. */
      lines: counts,
      /** The functions in which other lines ran than in the base. */
      diverted: z.array(z.string()),
    })
    .optional(),
});
export type FileCoverage = z.infer<typeof fileCoverageSchema>;

export const reachFactsSchema = z.object({
  files: z.record(z.string(), fileCoverageSchema),
  /** The same with what the @metric queries ran, which counts for their metrics alone. */
  withMetrics: z.record(z.string(), fileCoverageSchema).optional(),
  /** Whether a side that loaded its own data came out with the base's. Measured only if none of its lines ran. */
  hasSameData: z.boolean().optional(),
});
export type ReachFacts = z.infer<typeof reachFactsSchema>;

/** How often the base, looked at now and then during the measured step, was inside a side's changed functions. */
export const shareSchema = z.object({
  looks: z.number(),
  inAny: z.number(),
  byFunction: counts,
});
export type ShareFacts = z.infer<typeof shareSchema>;

/** For one execution of the measured step, on a server of its own. */
const instructionCountSchema = z.object({
  total: z.number(),
  countedBy: z.enum(['hardware', 'valgrind']),
  /** These two are always valgrind's, and come with a side's first count only. */
  functions: counts.optional(),
  /** By file and line, for the lines that a patch adds or removes. */
  lines: z.record(z.string(), counts).optional(),
});
export type InstructionCount = z.infer<typeof instructionCountSchema>;

/** A hunk whose code is not in the server that was built. */
export const absentHunkSchema = z.object({
  path: z.string(),
  newStart: z.int(),
  reason: z.string(),
  /** The meson option that would bring it in. */
  option: z.string().optional(),
});
export type AbsentHunk = z.infer<typeof absentHunkSchema>;

/** All that a run learns besides its samples. Of two facts about one thing, the later holds. */
export const factSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('machine'), machine: machineSchema, patchbench: z.string() }),
  z.object({
    type: z.literal('build'),
    side: z.string(),
    host: z.string(),
    build: buildFactsSchema,
    absent: z.array(absentHunkSchema).optional(),
  }),
  z.object({ type: z.literal('disk'), caseId: z.string(), host: z.string(), disk: diskFactsSchema }),
  z.object({
    type: z.literal('server'),
    ...onSide,
    version: z.string(),
    assertions: z.boolean(),
    settings: z.record(z.string(), z.string()),
    /** The measured statements' plans in the side's first sample, as EXPLAIN (COSTS OFF) prints them. */
    plans: z.string().optional(),
    /** In all of the workload's tables, before the measured step. */
    loadedRows: z.number().optional(),
  }),
  z.object({ type: z.literal('sampling'), caseId: z.string(), sampling: samplingSchema }),
  z.object({ type: z.literal('instructions'), ...onSide, ...instructionCountSchema.shape }),
  z.object({ type: z.literal('series'), ...onSide, ...recordingSchema.shape }),
  /** Counted with one client, and so only for the first of the cases that differ in nothing else. */
  z.object({ type: z.literal('locks'), ...onSide, byLock: lockCountsSchema }),
  z.object({ type: z.literal('unsustained'), reason: z.string() }),
  z.object({ type: z.literal('reach'), ...onSide, ...reachFactsSchema.shape }),
  /** The results of an untimed execution, made to tell results that differ from results that vary. */
  z.object({
    type: z.literal('recheck'),
    ...onSide,
    resultDigest: z.string().optional(),
    checkDigest: z.string().optional(),
  }),
  /** The first rows that only the base gave, and those that only the side gave, as lines of a diff. */
  z.object({ type: z.literal('differing-rows'), ...onSide, diff: z.array(z.string()) }),
  /** Stacks are folded: frames from the root joined by semicolons, with milliseconds of CPU. */
  z.object({ type: z.literal('profile'), ...onSide, stacks: counts }),
  z.object({ type: z.literal('share'), ...onSide, ...shareSchema.shape }),
  /** What amcheck found wrong with the tables and indexes after the measured step. */
  z.object({ type: z.literal('verified'), ...onSide, damage: z.string().optional() }),
  z.object({ type: z.literal('failure'), caseId: z.string(), ...failureSchema.shape }),
  /** Sampling goes on past what the plan asked for. */
  z.object({ type: z.literal('extend'), caseId: z.string(), pairs: z.int() }),
  z.object({
    type: z.literal('case-done'),
    caseId: z.string(),
    seconds: z.number(),
    /** The sides that the time limit stopped. */
    outOfTime: z.array(z.string()).optional(),
  }),
  /** For a case whose sides have different plans. */
  z.object({ type: z.literal('explained'), ...onSide, plans: planLinesSchema }),
  z.object({ type: z.literal('plans'), ...planComparisonSchema.shape }),
  z.object({ type: z.literal('explored'), ...progressSchema.shape }),
  z.object({ type: z.literal('unexplored'), reason: z.string() }),
  z.object({ type: z.literal('found'), ...findSchema.shape }),
  /** A case that was found, and that the base failed at. Its failures no longer count. */
  z.object({ type: z.literal('withdrawn'), caseId: z.string(), workload: z.string() }),
  z.object({ type: z.literal('step'), ...stepSchema.shape }),
  /** A commit of a bisection that does not build or run. */
  z.object({ type: z.literal('skip'), place: z.int(), reason: z.string() }),
  /** The stored run in which a suspect is being confirmed. */
  z.object({
    type: z.literal('suspect'),
    ...stepSchema.pick({ from: true, to: true, caseId: true }).shape,
    runId: z.string(),
  }),
  z.object({ type: z.literal('note'), message: z.string() }),
  /** Begins every stretch of work on the run. Failures from before it are being retried. */
  z.object({ type: z.literal('start'), at: z.string(), process: z.string() }),
  z.object({
    type: z.literal('end'),
    at: z.string(),
    status: z.enum(['complete', 'interrupted', 'failed']),
    message: z.string().optional(),
  }),
]);
export type Fact = z.infer<typeof factSchema>;
export type FactOf<T extends Fact['type']> = Extract<Fact, { type: T }>;

export const headerSchema = z.object({
  formatVersion: z.literal(FORMAT_VERSION),
  id: z.string().regex(/^\w[\w-]{0,79}$/),
  createdAt: z.string(),
  plan: planSchema,
});

export const runSchema = headerSchema.extend({
  status: z.enum(['running', 'complete', 'interrupted', 'failed']),
  facts: z.array(factSchema),
  samples: z.array(sampleSchema),
});
export type Run = z.infer<typeof runSchema>;
export type Status = Run['status'];

/** What a phase has made of the plan. The sides stay as they were resolved at the start. */
export const replanSchema = z.object({ type: z.literal('plan'), plan: planSchema.omit({ sides: true }) });

/** A line of the journal. */
export type Entry = Fact | (Sample & { type: 'sample' }) | z.infer<typeof replanSchema>;
