import { mkdir, open, rename, stat, utimes } from 'node:fs/promises';
import path from 'node:path';
import * as z from 'zod';
import { sum } from '../model/collections';
import { hashFiles, hashOf, listFolder, readCached, remove, survey, writeDurably } from './files';
import type { Home } from './paths';
import { requireSuccess } from './processes';

const KINDS = ['builds', 'objects', 'data', 'coverage', 'reach', 'survey', 'bases'] as const;
type Kind = (typeof KINDS)[number];
const MANIFEST = 'entry.json';
/** Keys come from `hashOf`. Anything else in these folders is the user's. */
const ENTRY_NAME = /^[0-9a-f]{20}(\.partial)?$/;

export interface CacheEntry<T> {
  folder: string;
  bytes: number;
  value: T;
}

const manifestSchema = z.object({
  bytes: z.number(),
  /** Of the files' names, sizes and times of change: quick to check, but lost when the cache is copied. */
  stamp: z.string(),
  /** Of their names and contents. */
  hash: z.string(),
});

/** Nothing for an entry that is not there, or whose files are no longer those that were put in it. */
export async function findEntry<T>(
  home: Home,
  kind: Kind,
  key: string,
  schema: z.ZodType<T>,
): Promise<CacheEntry<T> | undefined> {
  const folder = path.join(home.cache, kind, key);
  const manifest = await readCached(path.join(folder, MANIFEST), manifestSchema.extend({ value: schema }));
  if (!manifest) return undefined;
  const { stamp, hashContent } = takeStock(folder);
  if (stamp !== manifest.stamp) {
    if ((await hashContent().catch(() => '')) !== manifest.hash) return undefined;
    await writeDurably(path.join(folder, MANIFEST), JSON.stringify({ ...manifest, stamp }));
  }
  await utimes(folder, new Date(), new Date());
  return { folder, bytes: manifest.bytes, value: manifest.value };
}

/** The values of all entries of a kind. Unlike finding one, this does not count as a use. */
export async function readEntries<T>(home: Home, kind: Kind, schema: z.ZodType<T>): Promise<T[]> {
  const values: T[] = [];
  for (const { folder, bytes } of await listEntries(home, kind)) {
    const manifest = await readCached(path.join(folder, MANIFEST), manifestSchema.extend({ value: schema }));
    if (manifest && bytes !== undefined) values.push(manifest.value);
  }
  return values;
}

function takeStock(folder: string): { bytes: number; stamp: string; hashContent: () => Promise<string> } {
  const items = [...survey(folder)].filter(([name]) => name !== MANIFEST);
  const files = items.filter(([, status]) => status.isFile());
  const listing = hashOf(items.map(([name, status]) => [name, status.isFile() && status.size]));
  return {
    bytes: sum(items.map(([, { blocks }]) => blocks * 512)),
    stamp: hashOf(
      listing,
      files.map(([, { ino, ctimeMs }]) => [ino, ctimeMs]),
    ),
    hashContent: async () => hashOf(listing, await hashFiles(files.map(([name]) => path.join(folder, name)))),
  };
}

/** The entry gets its name only when all of it is on disk, so a half-made one is never found. */
export async function makeEntry<T>(
  home: Home,
  kind: Kind,
  key: string,
  fill: (folder: string) => Promise<T>,
): Promise<CacheEntry<T>> {
  const folder = path.join(home.cache, kind, key);
  const partial = `${folder}.partial`;
  await Promise.all([remove(folder), remove(partial)]);
  await mkdir(partial, { recursive: true });
  try {
    const value = await fill(partial);
    const { bytes, stamp, hashContent } = takeStock(partial);
    const [, hash] = await Promise.all([
      requireSuccess({ argv: ['sync', '--file-system', partial] }),
      hashContent(),
    ]);
    const manifest = { bytes, stamp, hash, value };
    await writeDurably(path.join(partial, MANIFEST), JSON.stringify(manifest));
    await rename(partial, folder);
    return { folder, bytes, value };
  } finally {
    await remove(partial);
  }
}

/** Removes half-made entries, then the least recently used until the rest fit. Needs the machine lock. */
export async function trimCache(home: Home, capBytes: number, keep: readonly string[] = []): Promise<void> {
  const entries: { folder: string; bytes: number; usedAt: number }[] = [];
  for (const kind of KINDS) {
    for (const { folder, bytes } of await listEntries(home, kind)) {
      if (bytes === undefined) await remove(folder);
      else entries.push({ folder, bytes, usedAt: (await stat(folder)).mtimeMs });
    }
  }
  let totalBytes = entries.reduce((total, entry) => total + entry.bytes, 0);
  for (const entry of entries.sort((a, b) => a.usedAt - b.usedAt)) {
    if (totalBytes <= capBytes) break;
    if (keep.includes(entry.folder)) continue;
    // Renamed first, so that an entry whose removal is cut short is not trusted.
    await rename(entry.folder, `${entry.folder}.partial`);
    await remove(`${entry.folder}.partial`);
    totalBytes -= entry.bytes;
  }
}

/** One that is half-made has no `bytes`. */
export async function listEntries(home: Home, kind: Kind): Promise<{ folder: string; bytes?: number }[]> {
  const entries = [];
  for (const name of await listFolder(path.join(home.cache, kind))) {
    if (!ENTRY_NAME.test(name)) continue;
    const folder = path.join(home.cache, kind, name);
    entries.push({ folder, bytes: name.endsWith('.partial') ? undefined : await bytesOf(folder) });
  }
  return entries;
}

/** From the manifest's first field, since its value may be megabytes long. */
async function bytesOf(folder: string): Promise<number | undefined> {
  await using manifest = await open(path.join(folder, MANIFEST)).catch(() => undefined);
  const head = await manifest?.read(Buffer.alloc(32));
  const bytes = /^\{"bytes":(\d+),/.exec(head?.buffer.toString() ?? '')?.[1];
  return bytes === undefined ? undefined : Number(bytes);
}
