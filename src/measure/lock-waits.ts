/** An idle @background never lets go of its locks, so whoever waits for one would wait until the timeout. */
import { setTimeout as sleep } from 'node:timers/promises';
import { Fault } from '../model/errors';
import { connect } from '../postgres/connection';
import { childrenOf, readKernelFile } from '../system/procfs';
import { plannedSqlOf, sqlOf } from '../workload/statements';
import type { ReadyServer } from './server-spec';

/** The idle sessions of one server that have run statements. */
export interface Holders {
  /** The line of each one's @background, by the pid that the server knows it by. */
  lines: Map<number, number>;
  /** Their processes as we see them, which need not be watched. */
  processes: Set<number>;
}

export const LOAD_NAME = 'patchbench-load-';
const FIRST_LOOK_MS = 500;
const LONGEST_GAP_MS = 16_000;
const GIVES_UP = /\b(lock|statement|transaction|session)_timeout\b/i;

/**
 * Does `work`, and ends it if it waits for a holder. The server is asked nothing meanwhile, unless one of
 * its processes has slept on a lock from one look to the next.
 */
export async function watchingLocks<T>(
  ready: ReadyServer,
  holders: Holders,
  work: () => Promise<T>,
): Promise<T> {
  const stop = new AbortController();
  let fault: Fault | undefined;
  async function watch(): Promise<void> {
    let before: string[] = [];
    for (let gapMs = FIRST_LOOK_MS; ; gapMs = fault ? FIRST_LOOK_MS : Math.min(gapMs * 2, LONGEST_GAP_MS)) {
      await sleep(gapMs, undefined, { signal: stop.signal });
      const now = sleepersOf(ready.server.pid, holders);
      if (now.some((sleeper) => before.includes(sleeper))) {
        const found = await cancelWaiters(ready, holders);
        fault ??= found;
      }
      before = now;
    }
  }
  // If the server is gone, the work finds that out.
  const watching = watch().catch(() => undefined);
  const [outcome] = await Promise.allSettled([work()]);
  stop.abort();
  await watching;
  if (fault) throw fault;
  if (outcome.status === 'rejected') throw outcome.reason;
  return outcome.value;
}

/** Each with the CPU time that it has used, so that one which ran in between is not the same. */
function sleepersOf(postmaster: number, { processes }: Holders): string[] {
  return childrenOf(postmaster)
    .filter(
      (pid) => !processes.has(pid) && / waiting[\0 ]*$/.test(readKernelFile(`/proc/${pid}/cmdline`) ?? ''),
    )
    .map((pid) => `${pid} ${readKernelFile(`/proc/${pid}/schedstat`)}`);
}

/** Gives the fault of the first, if there are any. */
export async function cancelWaiters(ready: ReadyServer, { lines }: Holders): Promise<Fault | undefined> {
  const { server, sender, prepared, on } = ready;
  // Such a workload may mean to wait.
  if (lines.size === 0 || GIVES_UP.test(prepared.workload.text + Object.keys(on.settings).join())) {
    return undefined;
  }
  await using monitor = await connect(server, 'postgres');
  const { rows } = await monitor.client.query<{ pid: number; holder: number; query: string; name: string }>(
    `SELECT pid, holder, query, application_name AS name
     FROM pg_stat_activity, unnest(pg_blocking_pids(pid)) AS holder
     WHERE wait_event_type = 'Lock' AND backend_type = 'client backend' AND holder = ANY ($1)
       AND holder IN (SELECT pid FROM pg_stat_activity WHERE state LIKE 'idle%')
     ORDER BY query_start`,
    [[...lines.keys()]],
  );
  const [first] = rows;
  if (!first) return undefined;
  const line = first.name.startsWith(LOAD_NAME)
    ? first.name.slice(LOAD_NAME.length)
    : lineOf(ready, first.query, lines.get(first.pid));
  const waiter =
    line === undefined
      ? `${sender.fileName}: "${first.query.trim().slice(0, 200)}"`
      : `${sender.fileName}:${line}: this`;
  const fault = new Fault(
    `${waiter} waits for a lock that a session of the @background at line ${lines.get(first.holder)} holds. That session stays idle, and would never let go. End its transaction, or take a lock that does not conflict.`,
    'hang',
    first.query,
  );
  // Last, because the sessions then close, and leave `lines`.
  await monitor.client.query('SELECT pg_cancel_backend(unnest($1::int[]))', [rows.map(({ pid }) => pid)]);
  return fault;
}

/** The server gives only the beginning of a long statement. Nothing for one of a script's own sessions. */
function lineOf({ prepared, sender }: ReadyServer, query: string, background?: number): number | undefined {
  const { backgrounds, before, measure, metricQueries, check, proof } = prepared.workload;
  const own = backgrounds.find(({ line }) => line === background)?.statements;
  const statements = own ?? [
    ...before,
    ...measure,
    ...metricQueries.flatMap((each) => each.statements),
    ...check,
    ...proof,
  ];
  const planned = query.replace(/^EXPLAIN \(COSTS OFF\) /, '');
  return statements.find(
    (statement) =>
      sqlOf(statement, sender.variables).startsWith(query) ||
      plannedSqlOf(statement, sender.variables)?.startsWith(planned),
  )?.line;
}
