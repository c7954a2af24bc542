import * as z from 'zod';
import { workloadFailureSchema } from './outcome';

/** A workload that runs some of a patch, with what was measured of that. */
export const suggestionSchema = z.object({
  workload: z.string(),
  title: z.string(),
  source: z.enum(['catalogue', 'checkout', 'regress']),
  linesReached: z.int(),
  linesChanged: z.int(),
  /** Of its busiest changed line, on the coverage build. */
  runsPerMs: z.number(),
  /** Whether it is among the few that cover the patch between them. */
  isChosen: z.boolean(),
  path: z.string().optional(),
  /** Its file, with the size and kind that suit the patch. */
  text: z.string(),
});
export type Suggestion = z.infer<typeof suggestionSchema>;

/** The suggestions come best first. A side's search ends at its first fault, whose workload is then the one chosen. */
export const searchSchema = z.object({
  suggestions: z.array(suggestionSchema),
  faults: z.array(workloadFailureSchema),
  notes: z.array(z.string()),
});
export type Search = z.infer<typeof searchSchema>;
