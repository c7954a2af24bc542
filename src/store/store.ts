import { randomBytes } from 'node:crypto';
import { constants, mkdir, open, readFile, rename, type FileHandle } from 'node:fs/promises';
import path from 'node:path';
import type { Blobs } from '../git/changes';
import { hasCode, InputError, messageOf } from '../model/errors';
import type { Plan } from '../model/plan';
import { FORMAT_VERSION, type Entry, type Run } from '../model/run';
import { tryLockFile } from '../system/file-lock';
import { exists, listFolder, remove, syncFolder, writeDurably } from '../system/files';
import type { Home } from '../system/paths';
import { addEntry, parseRun, statusOf, TORN_NOTE } from './journal';

/** A run that is open for writing. `run` holds all that has been saved. */
export interface Journal extends AsyncDisposable {
  run: Run;
  /** Returns when the entry is on disk. */
  save(entry: Entry): Promise<void>;
}

export type Listing = { id: string } & ({ run: Run } | { problem: string });

export function newRun(plan: Plan): Run {
  const createdAt = new Date().toISOString();
  const id = `${createdAt.replace(/[-:]/g, '').replace('T', '-').slice(0, 15)}-${randomBytes(2).toString('hex')}`;
  return {
    formatVersion: FORMAT_VERSION,
    id,
    createdAt,
    plan,
    status: 'interrupted',
    facts: [],
    samples: [],
  };
}

/** The run appears whole or not at all. */
export async function storeRun(home: Home, run: Run, blobs: Blobs = new Map()): Promise<void> {
  const { formatVersion, id, createdAt, plan } = run;
  const folder = path.join(home.runs, id);
  if (await exists(folder)) throw new InputError(`Run ${id} is already here. Delete it first to replace it.`);
  const partial = path.join(home.runs, `.${id}`);
  await mkdir(path.join(partial, 'files'), { recursive: true });
  for (const [blob, content] of blobs) await writeDurably(path.join(partial, 'files', blob), content);
  const entries = [...run.samples.map((sample) => ({ type: 'sample', ...sample })), ...run.facts];
  await writeDurably(
    path.join(partial, 'journal.jsonl'),
    entries.map((entry) => `${JSON.stringify(entry)}\n`).join(''),
  );
  await writeDurably(
    path.join(partial, 'run.json'),
    JSON.stringify({ formatVersion, id, createdAt, plan }, null, 1),
  );
  await rename(partial, folder);
  await syncFolder(home.runs);
}

export async function readRun(home: Home, id: string): Promise<Run> {
  return (await load(home, id)).run;
}

export async function openJournal(home: Home, id: string, onSave: () => void): Promise<Journal> {
  const handle = await lockJournal(home, id);
  try {
    return await journalOn(handle, await load(home, id), onSave);
  } catch (error) {
    await handle.close();
    throw error;
  }
}

/** What is read after this is what the last writer left, and nobody else adds to it. */
async function lockJournal(home: Home, id: string): Promise<FileHandle> {
  const file = path.join(home.runs, id, 'journal.jsonl');
  const handle = await open(file, constants.O_WRONLY | constants.O_APPEND).catch((error: unknown) => {
    throw new InputError(`Run ${id} cannot be written to: ${messageOf(error)}. It was left as it is.`);
  });
  let isOurs = false;
  try {
    isOurs = await tryLockFile(handle);
  } finally {
    if (!isOurs) await handle.close();
  }
  if (isOurs) return handle;
  throw stillGoingOn(id);
}

function stillGoingOn(id: string): InputError {
  return new InputError(`Run ${id} is still going on, in another window or terminal. Stop it first.`);
}

async function journalOn(
  handle: FileHandle,
  { run, soundBytes }: ReturnType<typeof parseRun>,
  onSave: () => void,
): Promise<Journal> {
  // An earlier release writes without the lock.
  if (run.status === 'running') throw stillGoingOn(run.id);
  let length = soundBytes;
  async function append(entry: Entry): Promise<void> {
    const line = Buffer.from(`${JSON.stringify(entry)}\n`);
    // A record that a full disk or a power cut left unfinished would spoil the next.
    await handle.truncate(length);
    await handle.appendFile(line);
    await handle.datasync();
    length += line.length;
  }
  if ((await handle.stat()).size > soundBytes) await append({ type: 'note', message: TORN_NOTE });
  return {
    run,
    async save(entry) {
      await append(entry);
      addEntry(run, entry);
      if (entry.type === 'start' || entry.type === 'end') run.status = statusOf(run);
      onSave();
    },
    [Symbol.asyncDispose]: () => handle.close(),
  };
}

export async function listRunIds(home: Home): Promise<string[]> {
  return (await listFolder(home.runs)).filter((name) => !name.startsWith('.')).reverse();
}

export function readListing(home: Home, id: string): Promise<Listing> {
  return readRun(home, id).then(
    (run) => ({ id, run }),
    (error: unknown) => ({ id, problem: messageOf(error) }),
  );
}

type Dated = { run: { createdAt: string } } | { problem: string };

export function newestFirst(a: Dated, b: Dated): number {
  const timeOf = (listing: Dated): string => ('run' in listing ? listing.run.createdAt : '');
  return timeOf(b).localeCompare(timeOf(a));
}

export async function listRuns(home: Home): Promise<Listing[]> {
  const listings: Listing[] = [];
  for (const id of await listRunIds(home)) listings.push(await readListing(home, id));
  return listings.sort(newestFirst);
}

/** By its id, or by any part of it that no other has. */
export async function findRunId(home: Home, wanted: string): Promise<string> {
  const ids = await listRunIds(home);
  const matches = ids.includes(wanted) ? [wanted] : ids.filter((id) => wanted && id.includes(wanted));
  if (matches.length === 1 && matches[0]) return matches[0];
  const cause =
    matches.length === 0 ? `There is no run "${wanted}"` : `"${wanted}" fits ${matches.length} runs`;
  throw new InputError(`${cause}. "patchbench list" shows their ids.`);
}

export async function deleteRun(home: Home, id: string): Promise<void> {
  const listing = await readListing(home, id);
  if ('run' in listing && listing.run.status === 'running') throw stillGoingOn(id);
  // Runs are written only on Linux, though they can be read anywhere.
  const mayHaveWriter = 'run' in listing && process.platform === 'linux';
  await using _lock = mayHaveWriter ? await lockJournal(home, id) : undefined;
  await remove(path.join(home.runs, id));
}

/** One version of a changed file, as it was measured. An imported run may lack it. */
export function readStoredFile(home: Home, id: string, blob: string): Promise<Buffer | undefined> {
  return readFile(path.join(home.runs, path.basename(id), 'files', path.basename(blob))).catch(
    () => undefined,
  );
}

async function load(home: Home, id: string): Promise<ReturnType<typeof parseRun>> {
  const folder = path.join(home.runs, id);
  try {
    const loaded = parseRun(
      await readFile(path.join(folder, 'run.json'), 'utf8'),
      await readFile(path.join(folder, 'journal.jsonl')),
      folder,
    );
    // A folder that was copied under another name is its own run.
    loaded.run.id = id;
    return loaded;
  } catch (error) {
    if (!hasCode(error, 'ENOENT', 'ENOTDIR', 'EACCES')) throw error;
    throw new InputError(
      `${folder} is not a run that can be read: ${messageOf(error)}. It was left as it is.`,
    );
  }
}
