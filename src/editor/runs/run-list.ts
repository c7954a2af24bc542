import { stat } from 'node:fs/promises';
import path from 'node:path';
import * as vscode from 'vscode';
import { analyse } from '../../analysis/analyse';
import { lastFact } from '../../model/facts';
import type { Result } from '../../model/result';
import { listRunIds, newestFirst, readListing, readRun } from '../../store/store';
import { isAlive } from '../../system/procfs';
import { log } from '../log';
import { configuredHome } from '../settings';

/** A run without its samples and facts, of which there may be many. */
export type Digest = Omit<Result, 'samples' | 'facts'> & { sampleCount: number; process?: string };
export type Shelved = { id: string } & ({ run: Digest } | { problem: string });

/** The stored runs, kept up to date whichever window or terminal writes them. */
export interface Library extends vscode.Disposable {
  /** Newest first. */
  list(): Promise<Shelved[]>;
  read(id: string): Promise<Result>;
  refresh(): Promise<void>;
  /** With the id of a run that appeared, changed or went. */
  onDidChange: vscode.Event<string>;
}

const POLL_MS = 2000;

export function openLibrary(): Library {
  const changed = new vscode.EventEmitter<string>();
  const shelf = new Map<string, Shelved & { stamp: string }>();
  let scanning = Promise.resolve();
  let timer: NodeJS.Timeout | undefined;

  async function scan(): Promise<void> {
    const home = configuredHome();
    const ids = await listRunIds(home);
    for (const id of shelf.keys()) if (!ids.includes(id) && shelf.delete(id)) changed.fire(id);
    for (const id of ids) {
      const journal = await stat(path.join(home.runs, id, 'journal.jsonl')).catch(() => undefined);
      const stamp = `${journal?.size} ${journal?.mtimeMs}`;
      const known = shelf.get(id);
      // A killed run writes nothing, so only its process tells.
      const hasDied =
        known && 'run' in known && known.run.status === 'running' && !isAlive(known.run.process ?? '');
      if (known?.stamp === stamp && !hasDied) continue;
      const listing = await readListing(home, id);
      shelf.set(
        id,
        'run' in listing ? { id, stamp, run: digestOf(analyse(listing.run)) } : { ...listing, stamp },
      );
      changed.fire(id);
    }
  }
  function refresh(): Promise<void> {
    timer ??= setInterval(() => void refresh(), POLL_MS);
    return (scanning = scanning
      .then(scan)
      .catch((error: unknown) => log().error(`The runs cannot be listed: ${String(error)}`)));
  }

  return {
    async list() {
      if (!timer) await refresh();
      return [...shelf.values()].sort(newestFirst);
    },
    read: async (id) => analyse(await readRun(configuredHome(), id)),
    refresh,
    onDidChange: changed.event,
    dispose() {
      clearInterval(timer);
      changed.dispose();
    },
  };
}

function digestOf({ samples, facts, ...rest }: Result): Digest {
  return { ...rest, sampleCount: samples.length, process: lastFact({ facts }, 'start')?.process };
}
