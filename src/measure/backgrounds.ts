/** The sessions of @background, which last as long as a sample. */
import type { Measurement } from '../model/sample';
import { connect } from '../postgres/connection';
import type { Server } from '../postgres/server';
import { childrenOf } from '../system/procfs';
import type { Background } from '../workload/queries';
import { underLoad } from './background-load';
import type { Instrument } from './instruments/instrument';
import { cancelWaiters, watchingLocks, type Holders } from './lock-waits';
import { failureAt, sendStatements } from './sending';
import type { ReadyServer } from './server-spec';

/** What the backgrounds of one server share. */
interface Shared {
  holders: Holders;
  timed?: { from: number; to: number; measurement: Partial<Measurement> };
}
const sharedOn = new WeakMap<Server, Shared>();

/** Does `work` while they are open. */
export async function withBackgrounds<T>(
  ready: ReadyServer,
  [first, ...rest]: Background[],
  work: () => Promise<T>,
): Promise<T> {
  if (!first) return work();
  const shared: Shared = sharedOn.get(ready.server) ?? {
    holders: { lines: new Map(), processes: new Set() },
  };
  sharedOn.set(ready.server, shared);
  const { holders } = shared;
  const inner = (): Promise<T> => withBackgrounds(ready, rest, work);
  if (!first.loop && first.statements.length === 0) return whileIdle(ready, first, holders, inner);

  // A sample can end before the watch has seen a loop wait.
  async function checked(): Promise<T> {
    const result = await inner();
    const fault = await cancelWaiters(ready, holders);
    if (fault) throw fault;
    return result;
  }
  if (!first.loop) return watchingLocks(ready, holders, () => whileIdle(ready, first, holders, checked));
  const count = (endedAt: number): void => {
    const { timed } = shared;
    if (!timed || endedAt < timed.from || endedAt > timed.to) return;
    timed.measurement.loadTps = (timed.measurement.loadTps ?? 0) + 1000 / (timed.to - timed.from);
  };
  return underLoad(ready, first, count, checked);
}

/** A loop's transactions are known only when it has ended. Those of the timed step are then added to `measurement`. */
export function loadCounter(measurement: Partial<Measurement>): Instrument {
  return async ({ server, prepared }, work) => {
    const from = Date.now();
    await work();
    const shared = sharedOn.get(server);
    if (!shared || !prepared.workload.backgrounds.some(({ loop }) => loop)) return {};
    shared.timed = { from, to: Date.now() + 1, measurement };
    return { loadTps: 0 };
  };
}

async function whileIdle<T>(
  ready: ReadyServer,
  { sessions, statements, line }: Background,
  holders: Holders,
  work: () => Promise<T>,
): Promise<T> {
  const earlier = new Set(childrenOf(ready.server.pid));
  const open = [];
  try {
    while (open.length < sessions) {
      const session = await connect(ready.server);
      open.push(session);
      for (const sql of ready.on.dataset.session.statements) await session.client.query(sql);
      if (statements.length > 0) holders.lines.set(session.innerPid, line);
      const sent =
        statements.length > 0 ? await sendStatements({ ...ready.sender, session }, statements) : undefined;
      // Or else it would hand in its counts some seconds later, as if they were the measured step's.
      if (!sent?.inTransaction) await session.client.query('SELECT pg_catalog.pg_stat_force_next_flush()');
    }
    for (const pid of childrenOf(ready.server.pid)) if (!earlier.has(pid)) holders.processes.add(pid);
    const result = await work();
    if (open.some(({ socket }) => socket.destroyed)) {
      throw failureAt(
        ready.sender,
        line,
        'the server ended a session of this @background before the sample was over.',
      );
    }
    return result;
  } finally {
    for (const { innerPid } of open) holders.lines.delete(innerPid);
    await Promise.all(open.map((session) => session[Symbol.asyncDispose]()));
  }
}
