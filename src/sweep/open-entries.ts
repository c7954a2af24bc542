/** The entries that `all` stands for. cfbot keeps the branches of closed ones, so the CommitFest app is asked, as cfbot asks it. */
import * as z from 'zod';
import { unique } from '../model/collections';
import { messageOf, RunError } from '../model/errors';

const USUAL_APP = 'https://commitfest.postgresql.org';
const OPEN = ['Needs review', 'Waiting on Author', 'Ready for Committer'];
const PATIENCE_SECONDS = 30;

const commitfestsSchema = z.object({
  commitfests: z.record(z.string(), z.object({ id: z.int(), draft: z.boolean().optional() }).nullable()),
});
const patchesSchema = z.object({ patches: z.array(z.object({ id: z.int(), status: z.string() })) });

/** Nothing for another remote without an app of its own, all of whose branches are then meant. */
export async function openEntries(
  signal: AbortSignal,
  patienceSeconds = PATIENCE_SECONDS,
): Promise<number[] | undefined> {
  const { PATCHBENCH_COMMITFEST_URL: given, PATCHBENCH_CFBOT_URL: remote } = process.env;
  if (remote && !given) return undefined;
  async function get<T>(path: string, schema: z.ZodType<T>): Promise<T> {
    const url = `${(given || USUAL_APP).replace(/\/+$/, '')}/api/v1/commitfests/${path}`;
    const late = AbortSignal.timeout(patienceSeconds * 1000);
    try {
      const response = await fetch(url, { signal: AbortSignal.any([signal, late]) });
      if (!response.ok) throw new Error(`it answered ${response.status}`);
      const parsed = schema.safeParse(await response.json().catch(() => undefined));
      if (parsed.success) return parsed.data;
      throw new Error('its answer is not of the form that is expected');
    } catch (error) {
      signal.throwIfAborted();
      const cause = late.aborted
        ? `it did not answer within ${patienceSeconds} s`
        : messageOf((error as Error).cause ?? error);
      throw new RunError(
        `The open entries cannot be read from ${url}: ${cause}. Try again later, or name the entries.`,
      );
    }
  }
  const numbers: number[] = [];
  for (const commitfest of Object.values((await get('needs_ci', commitfestsSchema)).commitfests)) {
    if (!commitfest || commitfest.draft) continue;
    const { patches } = await get(`${commitfest.id}/patches`, patchesSchema);
    numbers.push(...patches.filter(({ status }) => OPEN.includes(status)).map(({ id }) => id));
  }
  return unique(numbers).sort((a, b) => a - b);
}
