import { stat } from 'node:fs/promises';
import path from 'node:path';
import { control } from '../model/controls';
import { InputError } from '../model/errors';
import { listFolder, readUserFile } from '../system/files';
import { isCoverLetter, readPatch, type Patch } from './patch-text';
import { chooseSeries, seriesAt, versionsIn, type Series } from './series';
import { MAX_INPUT_BYTES, tooLarge, unpack } from './unpack';

/** The patches in these files and folders. Files named one by one are taken as given, in that order. */
export async function readSeries(sources: readonly string[]): Promise<Series> {
  const parts: Series[] = [];
  for (const source of sources) {
    if (await isFolder(source)) {
      const { found, unreadable } = await readFolder(source);
      parts.push(chooseSeries(nameOf(source), found, unreadable));
    } else parts.push(await readNamedFile(source));
  }
  const patches = parts.flatMap((part) => part.patches);
  if (patches.length === 0) {
    throw new InputError(
      `${sources.join(', ')} is only a cover letter or an empty commit. Name the patches too.`,
    );
  }
  return {
    patches,
    baseCommit: parts.find((part) => part.baseCommit)?.baseCommit,
    notes: parts.flatMap((part) => part.notes),
  };
}

export interface Version {
  name: string;
  /** It throws if the version is not whole. */
  read: () => Series;
}

/** The versions that these files and folders hold between them, from the oldest. */
export async function readVersions(sources: readonly string[]): Promise<Version[]> {
  const found: Patch[] = [];
  for (const source of sources) {
    found.push(...((await isFolder(source)) ? (await readFolder(source)).found : await readPatches(source)));
  }
  const [where, versions] = [sources.map(nameOf).join(', '), versionsIn(found)];
  if (versions.length < 2) {
    throw new InputError(
      `There is ${versions.length > 0 ? 'only one version' : 'no patch'} in ${where}. A version is known by the v2 in a file's name or a subject. Add another, or do without ${control('--versions')}.`,
    );
  }
  return versions.map((version) => ({ name: `v${version}`, read: () => seriesAt(version, where, found) }));
}

async function isFolder(source: string): Promise<boolean> {
  return !!(await stat(source).catch(() => undefined))?.isDirectory();
}

function nameOf(source: string): string {
  return path.basename(path.resolve(source));
}

async function readNamedFile(file: string): Promise<Series> {
  const name = path.basename(file);
  const found = await readPatches(file);
  const [only] = found;
  if (!only || found.length > 1) return chooseSeries(name, found);
  if (only.diff) return { patches: [only], baseCommit: only.baseCommit, notes: [] };
  // A shell glob over a series brings its cover letter along.
  const reason = isCoverLetter(only) ? 'cover letter' : only.isEmptyCommit && 'empty commit';
  if (reason) return { patches: [], baseCommit: only.baseCommit, notes: [`Left out (${reason}): ${name}.`] };
  throw new InputError(
    `${name} is empty: it holds no diff. Check that it is the patch itself, saved in full.`,
  );
}

async function readFolder(folder: string): Promise<{ found: Patch[]; unreadable: string[] }> {
  const found: Patch[] = [];
  const unreadable: string[] = [];
  for (const name of await listFolder(folder)) {
    const file = path.join(folder, name);
    if (!(await stat(file).catch(() => undefined))?.isFile()) continue;
    try {
      found.push(...(await readPatches(file)));
    } catch (error) {
      // A download folder holds all sorts, but to skip a part of a series could measure an older version.
      if (!(error instanceof InputError) || /^v\d|^\d{4}-|\.(patch|diff)\b/i.test(name)) throw error;
      unreadable.push(name);
    }
  }
  return { found, unreadable };
}

async function readPatches(file: string): Promise<Patch[]> {
  const name = path.basename(file);
  if (((await stat(file).catch(() => undefined))?.size ?? 0) > MAX_INPUT_BYTES) throw tooLarge(name);
  return (await unpack({ name, bytes: await readUserFile(file) })).map(readPatch);
}
