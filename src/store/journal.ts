import { constants, open, readFile, type FileHandle } from 'node:fs/promises';
import path from 'node:path';
import { hasCode, InputError, messageOf } from '../model/errors';
import type { Entry, Run } from '../model/run';
import { isLocked, lockOrClose } from '../system/flock';
import { cannotWrite, type Home } from '../system/paths';
import { addEntry, parseRun, statusOf, TORN_NOTE } from './run-format';

/** A run that is being added to. `run` holds all that has been saved. */
export interface Journal {
  run: Run;
  /** Returns when the entry is kept. */
  save(entry: Entry): Promise<void>;
}

/** For work that leaves no stored run. */
export function journalInMemory(run: Run): Journal {
  return { run, save: (entry) => Promise.resolve(addEntry(run, entry)) };
}

export async function readRun(home: Home, id: string): Promise<Run> {
  const { run } = await load(home, id, true);
  if (run.status !== 'running' || (await hasWriter(home, id))) return run;
  // Read again, since its writer may have ended it meanwhile.
  return (await load(home, id, false)).run;
}

export async function openJournal(
  home: Home,
  id: string,
  onSave: () => void,
): Promise<Journal & AsyncDisposable> {
  const handle = await lockJournal(home, id);
  try {
    return await journalOn(home, handle, await load(home, id, false), onSave);
  } catch (error) {
    await handle.close();
    throw error;
  }
}

/** What is read after this is what the last writer left, and nobody else adds to it. */
export async function lockJournal(home: Home, id: string): Promise<FileHandle> {
  // Whoever asks whether a run is live holds the lock for a moment, and is no writer.
  for (let tries = 0; tries < 100; tries++) {
    const handle = await open(journalOf(home, id), constants.O_WRONLY | constants.O_APPEND).catch(
      (error: unknown) => {
        throw new InputError(`Run ${id} cannot be written to: ${messageOf(error)}. It was left as it is.`);
      },
    );
    if (await lockOrClose(handle, `Run ${id}`)) return handle;
    if (await hasWriter(home, id)) break;
  }
  throw new InputError(`Run ${id} is still going on, in another window or terminal. Stop it first.`);
}

/** In any process, container or host that shares the folder. */
export function hasWriter(home: Home, id: string): Promise<boolean> {
  return isLocked(journalOf(home, id));
}

function journalOf(home: Home, id: string): string {
  return path.join(home.runs, id, 'journal.jsonl');
}

async function journalOn(
  home: Home,
  handle: FileHandle,
  { run, soundBytes }: ReturnType<typeof parseRun>,
  onSave: () => void,
): Promise<Journal & AsyncDisposable> {
  let length = soundBytes;
  async function append(entry: Entry): Promise<void> {
    const line = Buffer.from(`${JSON.stringify(entry)}\n`);
    // A record that a full disk or a power cut left unfinished would spoil the next.
    try {
      await handle.truncate(length);
      await handle.appendFile(line);
      await handle.datasync();
    } catch (error) {
      throw cannotWrite(home.runs, error);
    }
    length += line.length;
  }
  if ((await handle.stat()).size > soundBytes) await append({ type: 'note', message: TORN_NOTE });
  return {
    run,
    async save(entry) {
      await append(entry);
      addEntry(run, entry);
      if (entry.type === 'start' || entry.type === 'end') run.status = statusOf(run, true);
      onSave();
    },
    [Symbol.asyncDispose]: () => handle.close(),
  };
}

async function load(home: Home, id: string, isLive: boolean): Promise<ReturnType<typeof parseRun>> {
  const folder = path.join(home.runs, id);
  try {
    const loaded = parseRun(
      await readFile(path.join(folder, 'run.json'), 'utf8'),
      await readFile(journalOf(home, id)),
      folder,
      isLive,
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
