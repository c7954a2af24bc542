/** How a process that does not conduct a run sees where it is, and stops it. */
import { writeFileSync } from 'node:fs';
import { readFile, stat } from 'node:fs/promises';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { InputError } from '../model/errors';
import type { Emit } from '../model/events';
import { lastFact } from '../model/facts';
import { formatDuration } from '../model/format';
import type { Home } from '../system/paths';
import { isAlive } from '../system/procfs';
import { hasWriter, readRun } from './journal';

const PROGRESS = 'progress';
const POLL_MS = 500;

/** Also leaves each line of progress in the run's folder. */
export function notingProgress(home: Home, id: string, emit: Emit): Emit {
  return (event) => {
    emit(event);
    if (event.type !== 'progress') return;
    const left = event.remainingSeconds ? ` (about ${formatDuration(event.remainingSeconds)} left)` : '';
    try {
      writeFileSync(path.join(home.runs, id, PROGRESS), event.message + left);
    } catch {
      // A full disk is reported by what has to be kept.
    }
  };
}

/** The last line, or none. It means something only while the run is running. */
export function readProgress(home: Home, id: string): Promise<string> {
  return readFile(path.join(home.runs, id, PROGRESS), 'utf8').catch(() => '');
}

/** Tells of each new line of progress, and each time the journal has grown, until the run has no writer. */
export async function followRun(
  home: Home,
  id: string,
  signal: AbortSignal,
  onChange: (progress: string) => void | Promise<void>,
): Promise<void> {
  const identity = lastFact(await readRun(home, id), 'start')?.process ?? '';
  let seen = '';
  // To look for its process first spares a fork beside the samples.
  while (isAlive(identity) || (await hasWriter(home, id))) {
    const progress = await readProgress(home, id);
    const state = `${(await stat(path.join(home.runs, id, 'journal.jsonl'))).size} ${progress}`;
    if (state !== seen) {
      await onChange(progress);
      // The editor's or a sweep's process goes on to other runs.
      if (!(await hasWriter(home, id))) return;
    }
    seen = state;
    await sleep(POLL_MS, undefined, { signal });
  }
}

/** Asks the process that conducts it to stop in good order, as Ctrl-C would. */
export async function stopRun(home: Home, id: string): Promise<void> {
  const run = await readRun(home, id);
  if (run.status !== 'running')
    throw new InputError(`Run ${id} is not running, so there is nothing to stop.`);
  const identity = lastFact(run, 'start')?.process ?? '';
  if (!isAlive(identity)) {
    throw new InputError(
      `Run ${id} is conducted on another machine, or in another container. Stop it there.`,
    );
  }
  process.kill(parseInt(identity), 'SIGINT');
}
