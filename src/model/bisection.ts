/** A bisection is a run of its two ends, whose journal goes on with the steps between them. */
import * as z from 'zod';

/** By their places among the plan's commits, where the good one is 0. */
const span = { from: z.int(), to: z.int() };
export type Span = Record<keyof typeof span, number>;

const bound = z.number().nullable();
const ratioSchema = z.object({ estimate: bound, low: bound, high: bound });

/** One comparison, of `to` against `from`. */
export const stepSchema = z.object({
  ...span,
  caseId: z.string(),
  /** In the leading metric, and above 1 where `to` did better. */
  gain: ratioSchema,
  speedup: ratioSchema,
  verdict: z.enum(['better', 'worse', 'no-change', 'inconclusive']),
  pairs: z.int(),
  /** Only for a suspect that was measured again, as a stored run of its own. */
  confirmation: z
    .object({
      runId: z.string(),
      reach: z.enum(['reached', 'not-reached', 'unknown']),
      /** Those that it changes and that ran, the most run first. */
      functions: z.array(z.string()),
    })
    .optional(),
});
export type Step = z.infer<typeof stepSchema>;

export interface Culprit extends Pick<Step, 'gain' | 'speedup' | 'pairs'>, NonNullable<Step['confirmation']> {
  commit: string;
  subject: string;
}

/** Commits that hold a part of the change between them, and that were not told apart. */
export interface Stretch {
  /** The last commit before it. */
  after: string;
  /** Its own last commit. */
  until: string;
  commits: number;
  gain: Step['gain'];
  /** skipped: all but its last do not build or run. unconfirmed: fresh samples did not bear it out. */
  reason: 'skipped' | 'unconfirmed' | 'undivided';
}

export type BisectionOutcome =
  'found' | 'narrowed' | 'gradual' | 'no-difference' | 'invalid' | 'inconclusive' | 'unfinished';

/** What a bisection adds to its run's result. */
export interface Bisection {
  outcome: BisectionOutcome;
  /** The case in which the ends differ most. */
  bisectedCase?: string;
  culprits: Culprit[];
  stretches: Stretch[];
  skipped: string[];
  steps: Step[];
}
