/** A run that other machines conduct is stored here too. Its journal is a copy of theirs. */
import { open } from 'node:fs/promises';
import path from 'node:path';
import * as z from 'zod';
import type { Run } from '../model/run';
import { readCached, writeDurably } from '../system/files';
import type { Home } from '../system/paths';

/** Where there are several, each has a shard. `id` is the run's there. */
const placementSchema = z.array(z.object({ host: z.string(), id: z.string().regex(/^\w[\w-]*$/) })).min(1);
export type Placement = z.infer<typeof placementSchema>;

function fileOf(home: Home, id: string, name: string): string {
  return path.join(home.runs, id, name);
}

export function readPlacement(home: Home, id: string): Promise<Placement | undefined> {
  return readCached(fileOf(home, id, 'hosts.json'), placementSchema);
}

export function writePlacement(home: Home, id: string, placement: Placement): Promise<void> {
  return writeDurably(fileOf(home, id, 'hosts.json'), JSON.stringify(placement));
}

/** The hosts of a run whose end has not been copied here. It may well be going on there. */
export async function hostsStillAt(home: Home, { id, facts }: Run): Promise<string[] | undefined> {
  const hasEnded = facts.findLast(({ type }) => type === 'start' || type === 'end')?.type === 'end';
  return hasEnded ? undefined : (await readPlacement(home, id))?.map(({ host }) => host);
}

/** The whole lines of a journal from this byte on. */
export async function readLines(home: Home, id: string, from = 0): Promise<string[]> {
  await using handle = await open(fileOf(home, id, 'journal.jsonl'));
  const { size } = await handle.stat();
  const { buffer, bytesRead } = await handle.read(Buffer.alloc(Math.max(0, size - from)), { position: from });
  return buffer.toString('utf8', 0, bytesRead).split('\n').slice(0, -1);
}

/** With what the shards have given between them. */
export function replaceJournal(home: Home, id: string, { samples, facts }: Run): Promise<void> {
  const entries = [...samples.map((sample) => ({ type: 'sample', ...sample })), ...facts];
  return writeDurably(
    fileOf(home, id, 'journal.jsonl'),
    entries.map((each) => `${JSON.stringify(each)}\n`).join(''),
  );
}
