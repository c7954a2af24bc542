/** What a comparison of query plans stores. Its figures choose cases, and no verdict rests on them. */
import * as z from 'zod';

/** The code that has a say in which plan is chosen. */
export const PLANNER_CODE =
  /^src\/(backend|include)\/(optimizer|statistics|partitioning)\/|selfuncs|typanalyze|like_support|\/(analyze|plancache|pathnodes)\.[ch]$/;

/** A line of EXPLAIN. One that has a cost is a node, and the others say more of the node above. */
const planLineSchema = z.object({
  /** With its indent, and without its figures. */
  text: z.string(),
  cost: z.number().optional(),
  /** These two are for one loop. There are no actual rows if it was not executed to its end. */
  rows: z.number().optional(),
  actual: z.number().optional(),
  /** For one loop too, with the nodes below it, and under EXPLAIN's own timing. */
  ms: z.number().optional(),
});
export type PlanLine = z.infer<typeof planLineSchema>;
export const planLinesSchema = z.array(planLineSchema);

const oneSideSchema = z.object({
  plan: planLinesSchema,
  /** The passes of one execution, with its planning. */
  work: z.number().optional(),
  /** It was stopped at that much work. */
  isStopped: z.boolean().optional(),
  /** The best of a few executions on the ordinary build, for the worst and the best of each group. */
  ms: z.number().optional(),
});

const planChangeSchema = z.object({
  name: z.string(),
  /** With the statements that it needs before it. */
  sql: z.string(),
  /** What its group is called, such as "hash join became nested loop". */
  kind: z.string(),
  base: oneSideSchema,
  patch: oneSideSchema,
  /** For one that a sweep found: where along its constant the plan flips, on each side where it does. */
  edge: z.object({ base: z.number().optional(), patch: z.number().optional() }).optional(),
});
export type PlanChange = z.infer<typeof planChangeSchema>;

const countsSchema = z.object({
  queries: z.int(),
  /** Those with another plan. */
  changed: z.int(),
  better: z.int(),
  worse: z.int(),
  /** Of those with another plan or other estimates. */
  estimates: z.object({ better: z.int(), worse: z.int() }),
  /** Those that ran a line that the side adds or, on the base, removes. */
  reaching: z.int(),
  /** Those on which the side alone failed, or gave other rows. */
  suspects: z.int(),
});
export type PlanCounts = z.infer<typeof countsSchema>;

/** Of one side. */
export const planComparisonSchema = z.object({
  side: z.string(),
  ...countsSchema.shape,
  /** Those that were executed. */
  changes: z.array(planChangeSchema),
  /** Workloads for the explorer to start from. */
  leads: z.array(z.string()),
  /** Of the user's own, those that deserve samples. */
  cases: z.array(z.string()).optional(),
  /** For the first thousand queries, after the load; and for everything. */
  thousandSeconds: z.number().optional(),
  seconds: z.number(),
  isDone: z.boolean().optional(),
});
export type PlanComparison = z.infer<typeof planComparisonSchema>;

export interface PlanGroup {
  kind: string;
  queries: number;
  better: number;
  worse: number;
  /** By their names. */
  worst?: string;
  best?: string;
}

/** Over all sides. */
export interface QueryPlans extends PlanCounts {
  groups: PlanGroup[];
}
