/** What sweeps remember, in a file for each entry, so that several can be reviewed at once. */
import { mkdir } from 'node:fs/promises';
import path from 'node:path';
import * as z from 'zod';
import { rowSchema } from '../model/commitfest';
import { readCached, writeDurably } from '../system/files';
import { dataFolder, type Home } from '../system/paths';

const recordSchema = z.object({
  /** Of the entry's changed lines, and of what was asked. */
  fingerprint: z.string(),
  /** Those that have been started, so that a sweep that was interrupted takes them up again. */
  runIds: z.array(z.string()),
  row: rowSchema.optional(),
});
export type EntryRecord = z.infer<typeof recordSchema>;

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
