import { sum, unique } from '../../model/collections';
import type { Metrics } from '../../model/metrics';
import { NO_ROWS, type Measurement } from '../../model/sample';
import { shapeOf } from '../../postgres/inspect';
import { readVacuumReport, type Transcript } from '../../postgres/transcript';
import { hasDefinedRows } from '../../sql/functions';
import { hasSchedulerClock, pin, pinOurselves } from '../../system/cores';
import { hashOf } from '../../system/files';
import type { Statement } from '../../workload/lexer';
import { isFromTest } from '../../workload/parse';
import { isExplain, meaningOf, plannedSqlOf, seemsReadOnly } from '../../workload/statements';
import { plansOfCase } from '../ready-server';
import { sendStatements, type Sender } from '../sending';
import type { ReadyServer } from '../server-spec';
import { openTurnClock, undisturbedTimes, type Turn } from '../turn-clock';
import { evenTurns, type PlannedTurn, type Seat } from '../turns';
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
    const sent = await (ready.seat ? sendInTurns(ready, ready.seat) : sendAlone(ready));
    const elapsedMs = sent.elapsedMs / ready.repeats;
    let digests: Transcript['digests'] = [];
    async function describe(used: Metrics): ReturnType<Timed['describe']> {
      const plans = await plansOfCase(ready);
      const output = await sent.readOutput();
      digests = output.digests;
      return {
        ...stagesWithin(elapsedMs, used),
        planShape: plans.map(shapeOf).join('; ') || undefined,
        plans: plans.flat().slice(0, MOST_PLAN_LINES).join('\n') || undefined,
        vacuum: readVacuumReport(output.notices),
      };
    }
    return { elapsedMs, turnsMs: sent.turnsMs, describe, describeLast: () => digestResults(ready, digests) };
  },
};

/** The probe and the client each take out the wait for the core, by accounts that can differ a little. */
function stagesWithin(elapsedMs: number, { planningMs, executionMs }: Metrics): Metrics {
  if (planningMs === undefined || executionMs === undefined) return {};
  const share = Math.min(1, elapsedMs / (planningMs + executionMs));
  return { planningMs: planningMs * share, executionMs: executionMs * share };
}

/** The rows of an EXPLAIN ANALYZE hold times, so those of the statement that it explains stand in for them. */
async function digestResults(
  ready: ReadyServer,
  digests: Transcript['digests'],
): Promise<Partial<Measurement>> {
  const { prepared, sender } = ready;
  const { workload } = prepared;
  if (isFromTest(workload) && !hasDefinedRows(workload.text)) return { resultDigest: NO_ROWS };
  const [rows, orders, explained]: [string[], string[], Statement[]] = [[], [], []];
  function add(statement: Statement, digest: Transcript['digests'][number] | undefined): void {
    if (digest) rows.push(digest.rows);
    if (digest && meaningOf(statement).isOrdered) orders.push(digest.order);
  }
  for (const [index, statement] of workload.measure.entries()) {
    if (!isExplain(statement)) add(statement, digests[index]);
    else if (meaningOf(statement).analyzes) explained.push(statement);
  }
  for (const statement of unique(explained)) add(statement, await executeExplained(sender, statement));
  return { resultDigest: hashOf(rows), orderDigest: orders.length > 0 ? hashOf(orders) : undefined };
}

/** Nothing if it cannot be done a second time, as when it inserts unique keys or its table is gone. */
async function executeExplained(
  sender: Sender,
  statement: Statement,
): Promise<Transcript['digests'][number] | undefined> {
  const sql = plannedSqlOf(statement, sender.variables);
  if (!sql) return undefined;
  const { client } = sender.session;
  await client.query('BEGIN');
  const sent = await sendStatements(sender, [{ ...statement, parts: [sql] }]).catch(() => undefined);
  const output = await sent?.readOutput();
  // This fails if the server has crashed.
  await client.query('ROLLBACK');
  return output?.digests[0];
}

type Sent = Awaited<ReturnType<ReadyServer['send']>> & { turnsMs?: number[] };

async function sendAlone(ready: ReadyServer): Promise<Sent> {
  const { repeats, session, prepared } = ready;
  using clock = hasSchedulerClock() ? openTurnClock(session.backendPid) : undefined;
  const stop = clock?.start();
  const sent = await ready.send(prepared.workload.measure, repeats);
  const turn = { executions: repeats, elapsedMs: sent.elapsedMs, ...stop?.() };
  return { ...sent, turnsMs: undisturbedTimes([turn], true) };
}

async function sendInTurns(ready: ReadyServer, seat: Seat): Promise<Sent> {
  const { repeats, perTurn = repeats, session, prepared, place } = ready;
  const { core, isAtOnce } = seat;
  if (core !== undefined) await pin(session.backendPid, core);
  // Waking a client on another core takes long, and unevenly so. One side does this for all.
  await using _pinned =
    core !== undefined && !isAtOnce && place?.index === 0 ? await pinOurselves(core) : undefined;
  using clock = core === undefined ? undefined : openTurnClock(session.backendPid);

  const turns: (Turn & PlannedTurn)[] = [];
  const takeTurn = ({ executions, needsCoreAlone }: PlannedTurn): Promise<Sent> =>
    seat.take(async () => {
      const stop = clock?.start();
      const sent = await ready.send(prepared.workload.measure, executions, turns.length === 0);
      turns.push({ executions, needsCoreAlone, elapsedMs: sent.elapsedMs, ...stop?.() });
      return sent;
    }, needsCoreAlone);
  const [opening = { executions: repeats }, ...rest] = ready.turns ?? evenTurns(repeats, perTurn);
  const first = await takeTurn(opening);
  for (const turn of rest) await takeTurn(turn);
  const turnsMs = undisturbedTimes(turns, !isAtOnce);
  ready.onTurns?.(
    turns.map((turn, index) => ({
      ...turn,
      elapsedMs: turnsMs[index] ?? 0,
      backendCpuMs: turn.backend?.runningMs ?? 0,
    })),
  );
  return { ...first, elapsedMs: sum(turnsMs), turnsMs };
}
