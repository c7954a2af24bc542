import { randomBytes } from 'node:crypto';
import { mkdir, readFile, rename } from 'node:fs/promises';
import path from 'node:path';
import type { Blobs } from '../git/changes';
import { control } from '../model/controls';
import { InputError, messageOf } from '../model/errors';
import { isStillLooking } from '../model/facts';
import type { Plan } from '../model/plan';
import { FORMAT_VERSION, type Run } from '../model/run';
import { exists, listFolder, remove, syncFolder, writeDurably } from '../system/files';
import { cannotWrite, type Home } from '../system/paths';
import { lockJournal, readRun } from './journal';

export type Listing = { id: string } & ({ run: Run } | { problem: string });

export function newRun(plan: Plan): Run {
  const createdAt = new Date().toISOString();
  const id = `${createdAt.replace(/[-:]/g, '').replace('T', '-').slice(0, 15)}-${randomBytes(2).toString('hex')}`;
  const header = { formatVersion: FORMAT_VERSION, id, createdAt, plan } as const;
  return { ...header, status: 'interrupted', facts: [], samples: [] };
}

export function notChosenYet({ id, status }: Run): InputError {
  if (status === 'complete') return new InputError(`Run ${id} found nothing to measure, so it has no case.`);
  return new InputError(`Run ${id} has not chosen its workloads yet. Resume it first.`);
}

/** The run appears whole or not at all. */
export async function storeRun(home: Home, run: Run, blobs: Blobs = new Map()): Promise<void> {
  const { id } = run;
  const folder = path.join(home.runs, id);
  if (await exists(folder)) throw new InputError(`Run ${id} is already here. Delete it first to replace it.`);
  const partial = path.join(home.runs, `.${id}`);
  try {
    await writeRun(partial, run, blobs);
    await rename(partial, folder);
    await syncFolder(home.runs);
  } catch (error) {
    await remove(partial).catch(() => undefined);
    throw cannotWrite(home.runs, error);
  }
}

async function writeRun(folder: string, run: Run, blobs: Blobs): Promise<void> {
  const { formatVersion, id, createdAt, plan } = run;
  // One level at a time, because a recursive mkdir calls a full or read-only disk ENOENT.
  await mkdir(path.dirname(folder), { recursive: true });
  await remove(folder);
  for (const each of [folder, path.join(folder, 'files')]) await mkdir(each);
  for (const [blob, content] of blobs) await writeDurably(path.join(folder, 'files', blob), content);
  const entries = [...run.samples.map((sample) => ({ type: 'sample', ...sample })), ...run.facts];
  const lines = entries.map((entry) => `${JSON.stringify(entry)}\n`);
  await writeDurably(path.join(folder, 'journal.jsonl'), lines.join(''));
  const header = { formatVersion, id, createdAt, plan };
  await writeDurably(path.join(folder, 'run.json'), JSON.stringify(header, null, 1));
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
  throw new InputError(`${cause}. ${control('"patchbench list"')} shows their ids.`);
}

export async function deleteRun(home: Home, id: string): Promise<void> {
  const listing = await readListing(home, id);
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

const CALL_TO_CONFIRM = 'confirm';

/** Asks a run that is exploring, in whichever process, to go on to its samples. */
export async function callToConfirm(home: Home, id: string): Promise<void> {
  const { plan, status } = await readRun(home, id);
  if (!isStillLooking(plan) || status === 'complete') {
    throw new InputError(`Run ${id} is not exploring, so there is nothing to stop.`);
  }
  await writeDurably(path.join(home.runs, id, CALL_TO_CONFIRM), '');
}

export function isCalledToConfirm(home: Home, id: string): Promise<boolean> {
  return exists(path.join(home.runs, id, CALL_TO_CONFIRM));
}
