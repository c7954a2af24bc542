import { stat } from 'node:fs/promises';
import path from 'node:path';
import pLimit from 'p-limit';
import * as vscode from 'vscode';
import { analyse } from '../../analysis/analyse';
import { lastFact } from '../../model/facts';
import type { Plan } from '../../model/plan';
import type { Result } from '../../model/result';
import { hasWriter, readRun } from '../../store/journal';
import { listRunIds, newestFirst, readListing } from '../../store/store';
import { isAlive } from '../../system/procfs';
import { log } from '../log';
import { configuredHome } from '../settings';

/** Without its samples, of which there may be many, and with only the facts that tell what failed. */
export type RunSummary = Result & { sampleCount: number; process?: string };
export type ListedRun = { id: string } & ({ run: RunSummary } | { problem: string });

/** The stored runs, kept up to date whichever window or terminal writes them. */
export interface RunList extends vscode.Disposable {
  /** Newest first. */
  list(): Promise<ListedRun[]>;
  read(id: string): Promise<Result>;
  refresh(): Promise<void>;
  /** A run that was made from another's trees has no sources of its own. `read` then gives it these. */
  lendSources(id: string, sources: Plan['sources']): void;
  /** With the id of a run that appeared, changed or went. */
  onDidChange: vscode.Event<string>;
}

const POLL_MS = 2000;
const LENT_SOURCES = 'lentSources';
const MOST_LENT = 100;

export function runningIn(listed: ListedRun[]): RunSummary[] {
  return listed.flatMap((each) => ('run' in each && each.run.status === 'running' ? each.run : []));
}

export function openRunList(memory: vscode.Memento): RunList {
  // Not in the stored plan, where sources also say that its code is the user's own.
  const lent = new Map(memory.get<[string, Plan['sources']][]>(LENT_SOURCES));
  const changed = new vscode.EventEmitter<string>();
  const byId = new Map<string, ListedRun & { stamp: string }>();
  const inTurn = pLimit(1);
  let timer: NodeJS.Timeout | undefined;

  async function scan(): Promise<void> {
    const home = configuredHome();
    const ids = await listRunIds(home);
    for (const id of byId.keys()) if (!ids.includes(id) && byId.delete(id)) changed.fire(id);
    for (const id of ids) {
      const journal = await stat(path.join(home.runs, id, 'journal.jsonl')).catch(() => undefined);
      const stamp = `${journal?.size} ${journal?.mtimeMs}`;
      const known = byId.get(id);
      // A killed run writes nothing, so only its lock tells. To look for its process first spares a fork.
      const hasDied =
        known &&
        'run' in known &&
        known.run.status === 'running' &&
        !isAlive(known.run.process ?? '') &&
        !(await hasWriter(home, id));
      if (known?.stamp === stamp && !hasDied) continue;
      const listing = await readListing(home, id);
      byId.set(
        id,
        'run' in listing ? { id, stamp, run: summaryOf(analyse(listing.run)) } : { ...listing, stamp },
      );
      changed.fire(id);
    }
  }
  function refresh(): Promise<void> {
    timer ??= setInterval(() => void refresh(), POLL_MS);
    return inTurn(scan).catch((error: unknown) => log().error(`The runs cannot be listed: ${String(error)}`));
  }

  return {
    async list() {
      if (!timer) await refresh();
      return [...byId.values()].sort(newestFirst);
    },
    async read(id) {
      const run = await readRun(configuredHome(), id);
      run.plan.sources ??= lent.get(id);
      return analyse(run);
    },
    refresh,
    lendSources: (id, sources) =>
      void memory.update(LENT_SOURCES, [...lent.set(id, sources)].slice(-MOST_LENT)),
    onDidChange: changed.event,
    dispose() {
      clearInterval(timer);
      changed.dispose();
    },
  };
}

function summaryOf(result: Result): RunSummary {
  const process = lastFact(result, 'start')?.process;
  const facts = result.facts.filter(({ type }) => ['start', 'failure', 'withdrawn'].includes(type));
  return { ...result, samples: [], facts, sampleCount: result.samples.length, process };
}
