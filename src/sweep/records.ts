/** What sweeps remember, in a file for each entry, so that several can be reviewed at once. */
import { mkdir } from 'node:fs/promises';
import path from 'node:path';
import * as z from 'zod';
import { rowSchema } from '../model/commitfest';
import { readCached, writeDurably } from '../system/files';
import { dataFolder, type Home } from '../system/paths';

const recordSchema = z.object({
  /** Of the entry's diff, and of what was asked. */
  fingerprint: z.string(),
  /** Those that have been started, so that a sweep that was interrupted takes them up again. */
  runIds: z.array(z.string()),
  row: rowSchema.optional(),
});
export type EntryRecord = z.infer<typeof recordSchema>;

/**
 * cfbot moves each entry onto a newer master every few days, which changes its blobs and its line numbers.
 * The context stays in, since the same lines in another place are another patch.
 */
export function apartFromBase(diff: string): string {
  return diff.replace(/^index .*\n|^@@ .*? @@/gm, '');
}

function fileOf(home: Home, number: number): string {
  return path.join(dataFolder(home, 'sweep'), 'entries', `${number}.json`);
}

export function readRecord(home: Home, number: number): Promise<EntryRecord | undefined> {
  return readCached(fileOf(home, number), recordSchema);
}

export async function writeRecord(home: Home, number: number, record: EntryRecord): Promise<void> {
  await mkdir(path.dirname(fileOf(home, number)), { recursive: true });
  await writeDurably(fileOf(home, number), JSON.stringify(record));
}
