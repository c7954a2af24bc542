import { sum } from '../../model/collections';
import { shapeOf } from '../../postgres/inspect';
import { readVacuumReport, type Transcript } from '../../postgres/transcript';
import { pin, pinOurselves } from '../../system/cores';
import { hashOf } from '../../system/files';
import type { Statement } from '../../workload/lexer';
import { isExplain, meaningOf, plannedSqlOf, seemsReadOnly } from '../../workload/statements';
import { plansOfCase } from '../ready-server';
import type { ReadyServer } from '../server-job';
import { openTurnClock, undisturbedTimes, type Turn } from '../turn-clock';
import type { Seat } from '../turns';
import type { Driver, Timed } from './driver';

const SHORTEST_SAMPLE_MS = 50;
const REPEATED_SAMPLE_MS = 250;
const MOST_PLAN_LINES = 5000;

/** Sends the statements of @measure. */
export const sqlDriver: Driver = {
  // Executing them more than was asked is sound only if they change nothing. Otherwise they are only planned.
  chooseExecution({ workload: { measure, repeat, settles }, benchCase }, attempt) {
    const isWarm = benchCase.cache === 'warm';
    if (settles && isWarm && measure.every(seemsReadOnly)) {
      const settled = { repeats: repeat ?? 1, warmUp: 'executed' as const };
      const meanings = measure.map(meaningOf);
      // A function may do its work only once, so its first call is watched before it is made a warm-up.
      if (!attempt && meanings.every(({ writes }) => writes === 'no')) return settled;
      if (attempt?.warmUp === 'planned') {
        // Setting a page's hint bits logs its image, and nothing else.
        const scans = meanings.some(({ verb, relations }) => verb === 'execute' || relations.length > 0);
        return (attempt.walRecords ?? 0) <= (scans ? (attempt.walImages ?? 0) : 0) ? settled : undefined;
      }
      if (attempt && attempt.warmUp !== 'executed') return undefined;
      // It writes even the second time.
      if (attempt?.walRecords) return { repeats: repeat ?? 1 };
    }
    if (!attempt) {
      const hasPlan = measure.some((statement) => plannedSqlOf(statement, {}));
      return { repeats: repeat ?? 1, warmUp: isWarm && hasPlan ? 'planned' : undefined };
    }
    const { elapsedMs, repeats, warmUp, walRecords } = attempt;
    const isSettled =
      warmUp === 'executed'
        ? repeat || elapsedMs * repeats >= SHORTEST_SAMPLE_MS
        : !isWarm || walRecords || !measure.every(seemsReadOnly);
    const enough = elapsedMs < SHORTEST_SAMPLE_MS ? Math.ceil(REPEATED_SAMPLE_MS / elapsedMs) : 1;
    return isSettled ? undefined : { repeats: repeat ?? enough, warmUp: 'executed' };
  },

  async run(ready) {
    const { measure } = ready.prepared.workload;
    const sent: Sent = await (ready.seat
      ? sendInTurns(ready, ready.seat)
      : ready.send(measure, ready.repeats));
    async function describe(): ReturnType<Timed['describe']> {
      const plans = await plansOfCase(ready);
      const { digests, notices } = await sent.readOutput();
      const digestsOf = (isWanted: (statement: Statement) => boolean): Transcript['digests'] =>
        measure.flatMap(
          (statement, index) => (!isExplain(statement) && isWanted(statement) && digests[index]) || [],
        );
      const ordered = digestsOf(({ outline }) => outline.includes(' order by '));
      return {
        resultDigest: hashOf(digestsOf(() => true).map(({ rows }) => rows)),
        orderDigest: ordered.length > 0 ? hashOf(ordered.map(({ order }) => order)) : undefined,
        planShape: plans.map(shapeOf).join('; ') || undefined,
        plans: plans.flat().slice(0, MOST_PLAN_LINES).join('\n') || undefined,
        vacuum: readVacuumReport(notices),
      };
    }
    return { elapsedMs: sent.elapsedMs / ready.repeats, turnsMs: sent.turnsMs, describe };
  },
};

type Sent = Awaited<ReturnType<ReadyServer['send']>> & { turnsMs?: number[] };

async function sendInTurns(ready: ReadyServer, seat: Seat): Promise<Sent> {
  const { repeats, perTurn = repeats, session, prepared, place } = ready;
  const { core, isAtOnce } = seat;
  if (core !== undefined) await pin(session.backendPid, core);
  // Waking a client on another core takes long, and unevenly so. One side does this for all.
  await using _pinned =
    core !== undefined && !isAtOnce && place?.index === 0 ? await pinOurselves(core) : undefined;
  using clock = core === undefined ? undefined : openTurnClock(session.backendPid);

  const turns: Turn[] = [];
  async function takeTurn(done: number): Promise<Sent> {
    const executions = Math.min(perTurn, repeats - done);
    const stop = clock?.start();
    const sent = await ready.send(prepared.workload.measure, executions, done === 0);
    turns.push({ executions, elapsedMs: sent.elapsedMs, ...stop?.() });
    return sent;
  }
  const first = await seat.take(() => takeTurn(0));
  for (let done = perTurn; done < repeats; done += perTurn) await seat.take(() => takeTurn(done));
  const turnsMs = undisturbedTimes(turns, !isAtOnce);
  return { ...first, elapsedMs: sum(turnsMs), turnsMs };
}
