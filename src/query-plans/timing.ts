/** Times a few changed queries on the ordinary builds, since counted work is not quite time. */
import path from 'node:path';
import { range } from 'es-toolkit';
import { groupsOf } from '../analysis/query-plans';
import { onOrdinaryBuild } from '../explore/in-psql';
import type { Both } from '../explore/lab';
import { filled } from '../explore/script';
import { attempt } from '../measure/attempt';
import { withStartedServer } from '../measure/ready-server';
import type { ReadyServer, Rig, ServerSpec } from '../measure/server-spec';
import { readTranscript } from '../postgres/transcript';
import { exchange } from '../postgres/wire';
import { undoing, type Query } from './query';
import type { Changed } from './tally';

const MOST_TIMED = 24;
/** Each is executed so often, or until it has taken `ENOUGH_MS`. */
const [EXECUTIONS, ENOUGH_MS] = [5, 150];

/** The worst and the best of each group get their `ms`. One that is stopped at `timeoutMs` has that. */
export async function timeExtremes(
  rig: Rig,
  specs: Both<ServerSpec>,
  changes: Changed[],
  timeoutMs: number,
): Promise<void> {
  const names = groupsOf(changes).flatMap(({ worst, best }) => [worst, best]);
  const chosen = names
    .flatMap((name) => changes.find((each) => each.name === name) ?? [])
    .slice(0, MOST_TIMED);
  for (const [index, side] of chosen.length > 0 ? (['base', 'patch'] as const).entries() : []) {
    await attempt(rig, () =>
      withStartedServer(
        { ...rig, timeoutSeconds: Infinity },
        onOrdinaryBuild(specs[index] as ServerSpec),
        async (ready) => {
          for (const change of chosen) change[side].ms = await timeOf(ready, change.query, timeoutMs);
        },
      ),
    );
  }
}

async function timeOf(
  { session, sender, workFolder }: ReadyServer,
  { before, sql }: Query,
  timeoutMs: number,
): Promise<number | undefined> {
  const [{ client, socket }, times] = [session, [] as number[]];
  const wire = [{ sql: filled(sql, sender.variables) }];
  for (const _ of range(EXECUTIONS)) {
    await client.query(
      `BEGIN; SET LOCAL statement_timeout = ${timeoutMs}; SET LOCAL max_parallel_workers_per_gather = 0`,
    );
    for (const step of before) await client.query(filled(step.sql, sender.variables));
    const { elapsedMs, transcript } = await exchange(socket, wire, 1, path.join(workFolder, 'result'));
    const { error } = await readTranscript(transcript);
    await client.query(['ROLLBACK', ...undoing(before)].join('; '));
    if (error && elapsedMs < timeoutMs) return undefined;
    times.push(elapsedMs);
    if (Math.min(...times) * times.length > ENOUGH_MS) break;
  }
  return Math.min(...times);
}
