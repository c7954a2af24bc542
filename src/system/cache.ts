import { mkdir, rename, stat, utimes } from 'node:fs/promises';
import path from 'node:path';
import * as z from 'zod';
import { folderBytes, listFolder, readCached, remove, writeDurably } from './files';
import type { Home } from './paths';
import { requireSuccess } from './processes';

const SHELVES = ['builds', 'data', 'coverage', 'reach'] as const;
type Shelf = (typeof SHELVES)[number];
const MANIFEST = 'entry.json';

export interface CacheEntry<T> {
  folder: string;
  value: T;
}

export async function findEntry<T>(
  home: Home,
  shelf: Shelf,
  key: string,
  schema: z.ZodType<T>,
): Promise<CacheEntry<T> | undefined> {
  const folder = path.join(home.cache, shelf, key);
  const manifest = await readCached(path.join(folder, MANIFEST), z.object({ value: schema }));
  if (!manifest) return undefined;
  await utimes(folder, new Date(), new Date());
  return { folder, value: manifest.value };
}

/** The entry gets its name only when all of it is on disk, so a half-made one is never found. */
export async function makeEntry<T>(
  home: Home,
  shelf: Shelf,
  key: string,
  fill: (folder: string) => Promise<T>,
): Promise<CacheEntry<T>> {
  const folder = path.join(home.cache, shelf, key);
  const partial = `${folder}.partial`;
  await Promise.all([remove(folder), remove(partial)]);
  await mkdir(partial, { recursive: true });
  try {
    const value = await fill(partial);
    await requireSuccess({ argv: ['sync', '--file-system', partial] });
    await writeDurably(
      path.join(partial, MANIFEST),
      JSON.stringify({ bytes: await folderBytes(partial), value }),
    );
    await rename(partial, folder);
    return { folder, value };
  } finally {
    await remove(partial);
  }
}

/** Removes half-made entries, then the least recently used until the rest fit. Needs the machine lock. */
export async function trimCache(home: Home, capBytes: number, keep: readonly string[] = []): Promise<void> {
  const entries: { folder: string; bytes: number; usedAt: number }[] = [];
  for (const shelf of SHELVES) {
    for (const name of await listFolder(path.join(home.cache, shelf))) {
      const folder = path.join(home.cache, shelf, name);
      const manifest = await readCached(path.join(folder, MANIFEST), z.object({ bytes: z.number() }));
      if (!manifest || name.endsWith('.partial')) await remove(folder);
      else entries.push({ folder, bytes: manifest.bytes, usedAt: (await stat(folder)).mtimeMs });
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
