import { spawn } from 'node:child_process';
import { once } from 'node:events';
import type { FileHandle } from 'node:fs/promises';
import { RunError } from '../model/errors';

const TAKEN = 75;

/**
 * Locks an open file until it is closed or we die. False if someone else holds it.
 * Node has no flock(2), but the lock belongs to the open file, so it outlives the program that takes it.
 */
export async function tryLockFile({ fd }: FileHandle): Promise<boolean> {
  const child = spawn('flock', ['--nonblock', `--conflict-exit-code=${TAKEN}`, '3'], {
    stdio: ['ignore', 'ignore', 'ignore', fd],
  });
  const [status] = (await once(child, 'exit').catch(() => [])) as [number?];
  if (status === 0 || status === TAKEN) return status === 0;
  throw new RunError(
    'A run cannot be locked for writing. That needs flock, from util-linux, and a file system that has locks.',
  );
}
