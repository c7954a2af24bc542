import type { Instrument } from './instrument';

/** Planning, execution and memory, as the server itself sees them. The times are on the footing of the elapsed time. */
export const probeReadings: Instrument = async ({ probe, seat, repeats, session, prepared }, work) => {
  const { kind } = prepared.workload.timed;
  const sharing = seat?.core === undefined ? 'unpinned' : seat.isAtOnce ? 'at-once' : 'in-turn';
  // A program has sessions of its own, and its time is left as it is.
  probe.reset(kind === 'pgbench' || kind === 'shell' ? {} : { sharing, timedPid: session.innerPid });
  await work();
  const { planningMs, executionMs, ...peaks } = probe.read();
  // Clients run side by side, so the elapsed time is made of one client's share.
  const shares = repeats * (kind === 'pgbench' ? (prepared.benchCase.clients ?? 1) : 1);
  return { planningMs: planningMs / shares, executionMs: executionMs / shares, ...peaks };
};
