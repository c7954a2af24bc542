/**
 * Locks on open files, which hold across namespaces, until the file is closed or we die.
 * Node has no flock(2), but a lock belongs to the open file, so it outlives the program that takes it.
 */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { open, type FileHandle } from 'node:fs/promises';
import { RunError } from '../model/errors';

const TAKEN = 75;
const TRY = ['flock', '--nonblock', `--conflict-exit-code=${TAKEN}`];

/** False if someone else holds it. `what` begins the message if no lock can be had at all. */
export async function tryLock(handle: FileHandle, what: string): Promise<boolean> {
  const status = await runOn(handle, TRY);
  if (status === 0 || status === TAKEN) return status === 0;
  throw cannotLock(what);
}

/** Gives the file with its lock, or closes it. */
export async function lockOrClose(handle: FileHandle, what: string): Promise<FileHandle | undefined> {
  let isOurs = false;
  try {
    isOurs = await tryLock(handle, what);
  } finally {
    if (!isOurs) await handle.close();
  }
  return isOurs ? handle : undefined;
}

/** The waiter sleeps in the kernel, so it does not disturb the holder's timing. */
export async function awaitLock(handle: FileHandle, what: string, signal: AbortSignal): Promise<void> {
  const status = await runOn(handle, ['setpriv', '--pdeathsig=TERM', '--', 'flock'], signal);
  signal.throwIfAborted();
  if (status !== 0) throw cannotLock(what);
}

/** Those who only ask do not see each other. Where there are no locks, nobody holds one. */
export async function isLocked(file: string): Promise<boolean> {
  await using handle = await open(file, 'r').catch(() => undefined);
  return handle !== undefined && (await runOn(handle, [...TRY, '--shared'])) === TAKEN;
}

async function runOn(
  { fd }: FileHandle,
  [program = '', ...args]: string[],
  signal?: AbortSignal,
): Promise<number | undefined> {
  // Detached, or the terminal's interrupt would reach it first, and look like a failure.
  const child = spawn(program, [...args, '3'], {
    stdio: ['ignore', 'ignore', 'ignore', fd],
    detached: true,
    signal,
  });
  const [status] = (await once(child, 'exit').catch(() => [])) as [number?];
  return status;
}

function cannotLock(what: string): RunError {
  return new RunError(
    `${what} cannot be locked. That needs flock, from util-linux, and a file system that has locks.`,
  );
}
