import { stat } from 'node:fs/promises';
import path from 'node:path';
import { InputError } from '../model/errors';
import { listFolder, readUserFile } from '../system/files';
import { isCoverLetter, readPatch, type Patch } from './patch-text';
import { chooseSeries, type Series } from './series';
import { MAX_INPUT_BYTES, tooLarge, unpack } from './unpack';

/** The patches in these files and folders. Files named one by one are taken as given, in that order. */
export async function readSeries(sources: readonly string[]): Promise<Series> {
  const parts: Series[] = [];
  for (const source of sources) {
    const isFolder = (await stat(source).catch(() => undefined))?.isDirectory();
    parts.push(isFolder ? await readFolder(source) : await readNamedFile(source));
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

async function readFolder(folder: string): Promise<Series> {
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
  return chooseSeries(path.basename(path.resolve(folder)), found, unreadable);
}

async function readPatches(file: string): Promise<Patch[]> {
  const name = path.basename(file);
  if (((await stat(file).catch(() => undefined))?.size ?? 0) > MAX_INPUT_BYTES) throw tooLarge(name);
  return (await unpack({ name, bytes: await readUserFile(file) })).map(readPatch);
}
