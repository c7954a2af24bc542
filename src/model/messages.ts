import * as z from 'zod';
import type { Result } from './result';

const comparison = { caseId: z.string(), side: z.string() };

/** Of a run, the one comparison that the page, the diff, its counts and the lenses all show. */
export type Selection = Record<keyof typeof comparison, string>;

/** From the result page to the editor. */
export const pageMessageSchema = z.discriminatedUnion('type', [
  z.object({
    type: z.enum([
      'ready',
      'drawn',
      'copy',
      'export',
      'rerun',
      'rerun-mended',
      'resume',
      'cancel',
      'confirm',
    ]),
  }),
  z.object({ type: z.enum(['open-run', 'open-diff']), runId: z.string() }),
  z.object({ type: z.literal('add-samples'), caseId: z.string(), count: z.int().positive() }),
  z.object({ type: z.literal('follow'), ...comparison, code: z.string() }),
  z.object({ type: z.literal('reveal'), ...comparison, path: z.string(), line: z.int() }),
  z.object({ type: z.literal('open-workload'), name: z.string(), line: z.int().optional() }),
  z.object({ type: z.enum(['select', 'latency-curve', 'psql', 'open-script']), ...comparison }),
]);
export type PageMessage = z.infer<typeof pageMessageSchema>;

/** From the editor to the result page. `scripts` are by case. `selects` is how many of the page's it had heard by then. */
export type EditorMessage =
  | { type: 'result'; result: Result; scripts: Record<string, string>; selection: Selection; selects: number }
  | { type: 'progress'; text: string };
