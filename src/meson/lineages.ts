/**
 * A build can leave anything in its folder and in ccache, for the next build to run or link. So strangers' trees
 * are built in a copy of both, which nothing else uses. The copies take turns at one path, which is compiled in.
 */
import { mkdir, rename, writeFile } from 'node:fs/promises';
import path from 'node:path';
import * as z from 'zod';
import { findEntry, makeEntry, type CacheEntry } from '../system/cache';
import { exists, readCached, remove, writeDurably } from '../system/files';
import type { Home } from '../system/paths';
import { requireSuccess } from '../system/processes';

export interface Lineage {
  /** It is built in the sandbox, and is not known to be the user's own code. */
  isForeign?: boolean;
  /** Names the base. The strangers' copy is made again when the user's own has moved on to another. */
  base?: string;
}

/** In a build folder or a cache entry that a stranger's build may have shaped. */
const FOREIGN = 'foreign';
const BASE = 'base.json';

function parkedFolders(place: string): Record<'own' | 'foreign' | 'partial', string> {
  return { own: `${place}.own`, foreign: `${place}.foreign`, partial: `${place}.partial` };
}

export async function removeLineages(place: string): Promise<void> {
  const { own, foreign } = parkedFolders(place);
  for (const folder of [place, own, foreign]) {
    // Without that, it may be the user's own.
    if (await exists(path.join(folder, 'state.json'))) await discard(place, folder);
  }
}

/** Renamed first, since one whose removal was cut short might have lost its mark and nothing else. */
async function discard(place: string, folder: string): Promise<void> {
  const { partial } = parkedFolders(place);
  await remove(partial);
  if (await exists(folder)) await rename(folder, partial);
  await remove(partial);
}

function baseOf(folder: string): Promise<string | undefined> {
  return readCached(path.join(folder, BASE), z.string());
}

/** Whether a build on this base has been begun there, and none on another since. */
export async function isAtBase(place: string, { base }: Lineage): Promise<boolean> {
  return (await Promise.all([place, parkedFolders(place).own].map(baseOf))).includes(base);
}

/** Puts the lineage's folder at `place`, if it has one. Gives its ccache folder. Needs the machine lock. */
export async function bringToPlace(home: Home, place: string, { isForeign, base }: Lineage): Promise<string> {
  const parked = parkedFolders(place);
  if (await exists(place)) {
    const aside = (await exists(path.join(place, FOREIGN))) ? parked.foreign : parked.own;
    await discard(place, aside);
    await rename(place, aside);
  }
  if (!isForeign) {
    await ((await exists(parked.own)) ? rename(parked.own, place) : mkdir(place, { recursive: true }));
    if (base && base !== (await baseOf(place))) {
      await writeDurably(path.join(place, BASE), JSON.stringify(base));
    }
    return ownCcache(home);
  }
  const [ownBase, foreignBase] = [await baseOf(parked.own), await baseOf(parked.foreign)];
  if (!(await exists(parked.foreign)) || (ownBase === base && foreignBase !== base)) {
    await discard(place, parked.foreign);
    await copyFolder(parked.own, parked.partial);
    await copyFolder(ownCcache(home), path.join(parked.partial, 'ccache'));
    await writeDurably(path.join(parked.partial, FOREIGN), '');
    // A copy that a power cut has torn would look up to date.
    await requireSuccess({ argv: ['sync', '--file-system', parked.partial] });
    await rename(parked.partial, parked.foreign);
  }
  await rename(parked.foreign, place);
  return path.join(place, 'ccache');
}

/** Not the user's folder itself, whose objects go into their other builds. */
function ownCcache(home: Home): string {
  const given = process.env.CCACHE_DIR;
  return given ? path.resolve(given, 'patchbench') : path.join(home.cache, 'ccache');
}

async function copyFolder(original: string, copy: string): Promise<void> {
  await mkdir(copy, { recursive: true });
  if (!(await exists(original))) return;
  await requireSuccess({ argv: ['cp', '-a', '--reflink=auto', `${original}/.`, copy] });
}

/** What came out of the strangers' folder serves only as a stranger's build, and so only in the sandbox. */
export async function findBuilt<T>(
  { isForeign }: Lineage,
  where: Parameters<typeof findEntry<T>>,
): Promise<CacheEntry<T> | undefined> {
  const entry = await findEntry(...where);
  return entry && (isForeign || !(await exists(path.join(entry.folder, FOREIGN)))) ? entry : undefined;
}

export async function ensureBuilt<T>(
  lineage: Lineage,
  where: Parameters<typeof findEntry<T>>,
  fill: (folder: string) => Promise<T>,
): Promise<CacheEntry<T>> {
  const entry = await findBuilt(lineage, where);
  if (entry) return entry;
  const [home, kind, key] = where;
  return makeEntry(home, kind, key, async (folder) => {
    const value = await fill(folder);
    if (lineage.isForeign) await writeFile(path.join(folder, FOREIGN), '');
    return value;
  });
}
