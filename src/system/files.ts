import { createHash } from 'node:crypto';
import { closeSync, lstatSync, openSync, readdirSync, readSync, type Stats } from 'node:fs';
import { access, open, readdir, readFile, rename, rm, statfs } from 'node:fs/promises';
import path from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { getBOMEncoding } from '@exodus/bytes/encoding-lite.js';
import type * as z from 'zod';
import { control } from '../model/controls';
import { hasCode, InputError, messageOf, RunError } from '../model/errors';
import { formatBytes } from '../model/format';

export function exists(file: string): Promise<boolean> {
  return access(file).then(
    () => true,
    () => false,
  );
}

/** By their names alone. A folder is within itself. */
export function isWithin(folder: string, file: string): boolean {
  return `${file}/`.startsWith(folder.replace(/\/*$/, '/'));
}

export function remove(target: string): Promise<void> {
  return rm(target, { recursive: true, force: true, maxRetries: 3 });
}

/** The names in a folder, or none if there is no such folder. */
export async function listFolder(folder: string): Promise<string[]> {
  try {
    return (await readdir(folder)).sort();
  } catch (error) {
    if (hasCode(error, 'ENOENT')) return [];
    throw error;
  }
}

/** After a power cut the file holds the old content or the new, never a part. */
export async function writeDurably(file: string, content: string | Uint8Array): Promise<void> {
  const partial = `${file}.partial`;
  {
    await using handle = await open(partial, 'w');
    await handle.writeFile(content);
    await handle.sync();
  }
  await rename(partial, file);
  await syncFolder(path.dirname(file));
}

export async function syncFolder(folder: string): Promise<void> {
  await using handle = await open(folder, 'r');
  await handle.sync();
}

/** For our own cache files: one that is missing or damaged counts as absent. */
export async function readCached<T>(file: string, schema: z.ZodType<T>): Promise<T | undefined> {
  try {
    return schema.parse(JSON.parse(await readFile(file, 'utf8')));
  } catch {
    return undefined;
  }
}

export async function readUserFile(file: string): Promise<Buffer> {
  try {
    return await readFile(file);
  } catch (error) {
    const cause = hasCode(error, 'ENOENT') ? 'there is no such file' : messageOf(error);
    throw new InputError(`Cannot read ${file}: ${cause}. Check the path.`);
  }
}

export async function readUserText(file: string): Promise<string> {
  return decode(file, await readUserFile(file));
}

/** For a diff, whose bytes must stay as they are unless a byte order mark says that an editor has recoded them. */
export function withoutByteOrderMark(name: string, bytes: Buffer): Buffer {
  return getBOMEncoding(bytes) ? Buffer.from(decode(name, bytes)) : bytes;
}

/** UTF-8, or UTF-16 with a byte order mark. */
function decode(name: string, bytes: Buffer): string {
  try {
    return new TextDecoder(getBOMEncoding(bytes) ?? 'utf-8', { fatal: true }).decode(bytes);
  } catch {
    throw new InputError(`${name} is not valid UTF-8. Save it as UTF-8.`);
  }
}

export function hashOf(...values: unknown[]): string {
  return createHash('sha256').update(JSON.stringify(values)).digest('hex').slice(0, 20);
}

export async function hashFiles(files: readonly string[]): Promise<string> {
  const hash = createHash('sha256');
  for (const file of files) for await (const chunk of readChunks(file)) hash.update(chunk);
  return hash.digest('hex');
}

/** Each chunk is a megabyte, but for the last, and holds only until the next. */
export async function* readChunks(file: string): AsyncGenerator<Buffer> {
  const buffer = Buffer.allocUnsafeSlow(2 ** 20);
  // Most of a cluster's files are tiny, and the thread pool would triple their cost.
  const fd = openSync(file, 'r');
  try {
    for (let length; (length = readSync(fd, buffer)) > 0;) {
      yield buffer.subarray(0, length);
      if (length === buffer.length) await setImmediate();
    }
  } finally {
    closeSync(fd);
  }
}

/** Everything under a folder, by relative name and parents first, without following links. */
export function survey(root: string, under = '', items = new Map<string, Stats>()): Map<string, Stats> {
  for (const entry of readdirSync(path.join(root, under)).sort()) {
    const name = path.join(under, entry);
    const status = lstatSync(path.join(root, name));
    items.set(name, status);
    if (status.isDirectory()) survey(root, name, items);
  }
  return items;
}

export async function requireSpace(
  folder: string,
  neededBytes: number,
  purpose: string,
  remedy = `Free some space (${control('"patchbench clean --caches"')} helps), or lower ${control('--size')}.`,
): Promise<void> {
  const { bavail, bsize } = await statfs(folder);
  if (bavail * bsize >= neededBytes) return;
  throw new RunError(
    `${folder} has ${formatBytes(bavail * bsize)} free, and ${purpose} needs about ${formatBytes(neededBytes)}. ${remedy}`,
  );
}
