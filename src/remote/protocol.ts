/** What passes between two copies of one Patchbench. Answers are lines of JSON behind a mark, since a login script may print too. */
import * as z from 'zod';
import { runSchema } from '../model/run';

const MARK = 'patchbench: ';

export const jobSchema = z.object({
  run: runSchema,
  blobs: z.record(z.string().regex(/^[0-9a-f]+$/), z.base64()),
});
export type Job = z.infer<typeof jobSchema>;

const messageSchema = z.union([
  z.object({ kept: z.array(z.string().regex(/^[0-9a-f]+$/)) }),
  /** A line of the journal. */
  z.object({ line: z.string() }),
  z.object({ progress: z.string() }),
]);
export type Message = z.infer<typeof messageSchema>;

export function encode(message: Message): string {
  return `\n${MARK}${JSON.stringify(message)}\n`;
}

/** Nothing for a line that is not ours, or that a lost connection has cut short. */
export function decode(line: string): Message | undefined {
  if (!line.startsWith(MARK) || !line.endsWith('}\n')) return undefined;
  try {
    return messageSchema.parse(JSON.parse(line.slice(MARK.length)));
  } catch {
    return undefined;
  }
}
