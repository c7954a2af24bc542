/** The host's end: each function is what one ssh command does there. */
import type { Readable } from 'node:stream';
import { json } from 'node:stream/consumers';
import { execa } from 'execa';
import { keep, listKept, openFetched } from '../git/fetched';
import { diagnose, formatDiagnosis } from '../machine/doctor';
import { RunError } from '../model/errors';
import { followRun } from '../store/following';
import { readLines } from '../store/placement';
import { storeRun } from '../store/store';
import { makeHome, type Home } from '../system/paths';
import { jobSchema, type Message } from './protocol';

type Send = (message: Message) => void;

/** Refuses if the machine lacks what every run needs. Otherwise says which bases it has. */
export async function greet(home: Home, send: Send): Promise<void> {
  await makeHome(home);
  const { checks, installCommand } = await diagnose(home);
  if (checks.some(({ state }) => state === 'missing')) {
    const lacking = formatDiagnosis({ checks: checks.filter(({ state }) => state !== 'ok'), installCommand });
    throw new RunError(`something is missing, and nothing has been installed.\n${lacking}`);
  }
  send({ kept: await listKept(await openFetched()) });
}

/** `pack` has what this machine lacks of the tree. */
export async function takeBase(tree: string, pack: Readable): Promise<void> {
  const fetched = await openFetched();
  const { failed, stderr } = await execa('git', ['index-pack', '--stdin'], {
    cwd: fetched.folder,
    input: pack,
    reject: false,
  });
  if (failed) throw new RunError(`the base did not arrive whole: ${stderr}`);
  await keep(fetched, tree);
}

export async function takeJob(home: Home, input: Readable): Promise<void> {
  const { run, blobs } = jobSchema.parse(await json(input));
  const plan = { ...run.plan, repo: (await openFetched()).folder };
  const files = Object.entries(blobs).map(([id, content]) => [id, Buffer.from(content, 'base64')] as const);
  await storeRun(home, { ...run, plan }, new Map(files));
}

/** The journal, but for the lines that the other end has, and the progress, until the run has ended. */
export async function tellOfRun(
  home: Home,
  id: string,
  known: number,
  signal: AbortSignal,
  send: Send,
): Promise<void> {
  let [bytes, count] = [0, 0];
  async function sendLines(): Promise<void> {
    for (const line of await readLines(home, id, bytes)) {
      bytes += Buffer.byteLength(line) + 1;
      if (++count > known) send({ line });
    }
  }
  await followRun(home, id, signal, async (progress) => {
    await sendLines();
    if (progress) send({ progress });
  });
  await sendLines();
}
