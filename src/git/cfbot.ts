/**
 * cfbot applies an entry's newest patches to master, and pushes the result as the branch cf/N, which ends in a merge
 * whose first parent is that master. It makes the branch anew every few days. If the patches no longer apply, it
 * pushes nothing, and the old branch stays.
 */
import type { Entry } from '../model/commitfest';
import { InputError, RunError } from '../model/errors';
import { lastLines, runCommand } from '../system/processes';
import { keep, openFetched, type Fetched } from './fetched';

const USUAL_REMOTE = 'https://github.com/postgresql-cfbot/postgresql.git';
/** Enough for any series, and a small part of PostgreSQL's history. */
const DEPTH = 100;
/** Of silence. A whole fetch may take this many times as long. */
const [PATIENCE_SECONDS, FETCH_FACTOR] = [30, 60];

export interface Cfbot {
  /** The entries that have a branch, of these or of all. */
  list(numbers?: number[]): Promise<number[]>;
  /** They must all have one. */
  fetch(numbers: number[]): Promise<void>;
  /** Of one that has been fetched. */
  read(number: number): Promise<Entry>;
}

export async function openCfbot(signal?: AbortSignal, patienceSeconds = PATIENCE_SECONDS): Promise<Cfbot> {
  const remote = process.env.PATCHBENCH_CFBOT_URL || USUAL_REMOTE;
  const fetched = await openFetched(signal);

  async function ask(args: string[], seconds: number, input?: string): Promise<string> {
    const late = AbortSignal.timeout(seconds * 1000);
    const env = {
      ...{
        GIT_DIR: `${fetched.folder}/.git`,
        GIT_WORK_TREE: undefined,
        GIT_TERMINAL_PROMPT: '0',
        LC_ALL: 'C',
      },
      ...{ GIT_HTTP_LOW_SPEED_LIMIT: '1', GIT_HTTP_LOW_SPEED_TIME: String(Math.ceil(patienceSeconds)) },
    };
    const { ok, output } = await runCommand(
      { argv: ['git', '-c', 'gc.autoDetach=false', ...args], env },
      { signal: AbortSignal.any([late, ...(signal ? [signal] : [])]), input },
    ).catch((error: unknown) => {
      if (!late.aborted) throw error;
      return { ok: false, output: `it did not answer within ${seconds} s` };
    });
    if (ok) return output;
    const [cause = lastLines(output, 1)] = /(?<=^fatal: ).*/m.exec(output) ?? [];
    throw new RunError(
      `cfbot's branches cannot be fetched from ${remote}: ${cause.replace(/\.$/, '')}. Try again later, or name another remote with PATCHBENCH_CFBOT_URL.`
        // A password in the URL.
        .replace(/(?<=:\/\/)[^/@\s]+@/g, ''),
    );
  }
  return {
    async list(numbers) {
      const pattern = `refs/heads/cf/${numbers?.length === 1 ? numbers[0] : '*'}`;
      const refs = await ask(['ls-remote', '--heads', '--', remote, pattern], patienceSeconds);
      const found = [...refs.matchAll(/\trefs\/heads\/cf\/([1-9]\d{0,6})$/gm)].map(([, number]) =>
        Number(number),
      );
      return found.filter((number) => numbers?.includes(number) ?? true).sort((a, b) => a - b);
    },
    async fetch(numbers) {
      if (numbers.length === 0) return;
      const refspecs = numbers.map((number) => `+refs/heads/cf/${number}:refs/cf/${number}\n`).join('');
      const args = ['fetch', '--quiet', '--no-tags', `--depth=${DEPTH}`, '--stdin', '--', remote];
      await ask(args, patienceSeconds * FETCH_FACTOR, refspecs);
    },
    read: (number) => readEntry(fetched, number),
  };
}

async function readEntry(fetched: Fetched, number: number): Promise<Entry> {
  const show = async (format: string, revision: string): Promise<string[]> =>
    (
      await fetched.git.text([
        'log',
        '--no-walk',
        '--no-show-signature',
        `--format=${format}`,
        revision,
        '--',
      ])
    ).split('\0');
  const [tip = '', parents = '', madeAt, subject = ''] = await show(
    '%H%x00%P%x00%ct%x00%s',
    `refs/cf/${number}`,
  );
  const [base = '', series] = parents.split(' ');
  if (!series) {
    throw new InputError(
      `The branch cf/${number} does not end in a merge, as cfbot's do, so its base is not known. Download the entry's patches, and give those.`,
    );
  }
  await keep(fetched, base);
  const [baseAt] = await show('%ct', base);
  return { number, tip, base, subject, madeAt: Number(madeAt), baseAt: Number(baseAt) };
}

export function noBranch(number: number): InputError {
  return new InputError(
    `cfbot has no branch for entry ${number}. Check the number. An entry has none until one of its patches has applied, so you may have to download them.`,
  );
}
