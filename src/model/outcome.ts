/** The one thing that a run says of a patch, and what it rests on. */
import * as z from 'zod';

/** The worst first. */
export const OUTCOMES = [
  'crashes',
  'wrong-results',
  'slower',
  'trade-off',
  'faster',
  'no-change',
  'unknown',
] as const;
export type Outcome = (typeof OUTCOMES)[number];

export const failureSchema = z.object({
  side: z.string(),
  message: z.string(),
  /** Absent where the side's code is not the cause, as for a full disk or a build that fails. */
  kind: z.enum(['crash', 'hang', 'error']).optional(),
  statement: z.string().optional(),
  /** A script for psql. */
  reproducer: z.string().optional(),
});

/** Outside a run, as a search meets one, it is known by its workload and not by a case. */
export const workloadFailureSchema = failureSchema.extend({ workload: z.string() });
export type Failure = z.infer<typeof workloadFailureSchema>;
export type Blame = Required<Pick<Failure, 'kind'>> & Pick<Failure, 'statement'>;

/** Why a side cannot be said to make no change. */
export interface Doubt {
  side: string;
  reason: string;
}
