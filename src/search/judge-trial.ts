/** Whether a side's one untimed execution gives cause to measure the workload, whatever lines it runs. */
import * as z from 'zod';
import { amountOf, judgedMetric, passesFloor } from '../model/metrics';

/** What does not depend on the machine's speed, nor on how the server was compiled. */
export const answersSchema = z.object({
  resultDigest: z.string().optional(),
  checkDigest: z.string().optional(),
  walBytes: z.number().optional(),
  sizeBytes: z.number().optional(),
  tempBytes: z.number().optional(),
});
export type Answers = z.infer<typeof answersSchema>;

/** The gravest first. */
export const SUSPICIONS = ['wrong', 'slow', 'lagging', 'costly'] as const;
export type Suspicion = (typeof SUSPICIONS)[number];

export function suspicionOf(base: Answers, side: Answers): Suspicion | undefined {
  if (base.resultDigest !== side.resultDigest || base.checkDigest !== side.checkDigest) return 'wrong';
  const isCostly = ['wal', 'size', 'temp'].some((name) => {
    const [before = Infinity, after = 0] = [amountOf(name, base), amountOf(name, side)];
    // A record or two of the server's own may fall into either execution.
    return after > before + 1024 && passesFloor(judgedMetric(name), before, after, 0);
  });
  return isCostly ? 'costly' : undefined;
}
