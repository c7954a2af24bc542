import { writeFile } from 'node:fs/promises';
import { availableParallelism } from 'node:os';
import path from 'node:path';
import { control } from '../../model/controls';
import { RunError } from '../../model/errors';
import type { Sustain } from '../../model/sustained';
import { programOf } from '../../postgres/installation';
import { hashOf } from '../../system/files';
import { lastLines } from '../../system/processes';
import type { Pgbench } from '../../workload/pgbench';
import type { ReadyServer } from '../server-spec';
import { ONCE, type Driver } from './driver';
import {
  loggedShare,
  logPrefixOf,
  meanLatency,
  readLatencies,
  removeLogs,
  throughputOn,
} from './pgbench-log';
import { runAtSeat } from './pgbench-turns';

// --random-seed is for pgbench's own random(). The server's needs a statement, with another seed for each client.
const SEED_ONCE = String.raw`\if :patchbench_seeded = 0
SELECT pg_catalog.setseed(1.0 / (:client_id + 2));
\set patchbench_seeded 1
\endif
`;
const SEED_EACH = String.raw`\set patchbench_seeded :patchbench_seeded + 1
SELECT pg_catalog.setseed(sin(:patchbench_seeded::float8 + :client_id::float8 * 1e6));
`;

/** Runs the same transactions on every side, so that elapsed times compare. Only reconnecting is timed. */
export function pgbenchDriver(given: Pgbench): Driver {
  return {
    ownSessions: 'pgbench',
    whyUnpinned: given.seconds || given.rate ? 'pgbench goes by the clock' : undefined,
    chooseExecution: ONCE,
    runOverhead: (ready) =>
      runPgbench(
        { ...ready, sustain: undefined },
        { transactions: 1, protocol: 'simple', scripts: [{ text: '', weight: 1 }] },
      ),
    async run(ready) {
      const { clients = 1 } = ready.prepared.benchCase;
      const spec = ready.sustain ? sustained(given, ready.sustain) : given;
      const { tps, count, latencyMs } = await runPgbench(ready, spec);
      // A sustained run's trial is asked for its own totals.
      const each = ready.sustain ? count / clients : spec.transactions;
      return {
        // At a fixed rate every side takes as long, and what differs is the time within the transactions.
        elapsedMs: spec.rate ? latencyMs * each : ((clients * each) / tps) * 1000,
        scale: (clients * each) / count,
        describe: async ({ userCpuMs = 0, systemCpuMs = 0, backendReadMs = 0, backendWriteMs = 0 }) => ({
          tps,
          transactions: count,
          ...(await readLatencies(ready)),
          // Clients run side by side, so the elapsed time is made of one client's share.
          backendCpuMs: (userCpuMs + systemCpuMs) / clients,
          backendReadMs: backendReadMs / clients,
          backendWriteMs: backendWriteMs / clients,
          resultDigest: hashOf([]),
        }),
      };
    },
  };
}

function sustained(spec: Pgbench, { transactions, seconds }: Sustain): Pgbench {
  return transactions ? { ...spec, transactions, seconds: undefined } : { ...spec, seconds };
}

/** The base's pgbench drives every side. */
async function runPgbench(
  ready: ReadyServer,
  spec: Pgbench,
): Promise<Record<'tps' | 'count' | 'latencyMs', number>> {
  const { prepared, sender, workFolder, server, sustain, tape } = ready;
  const { clients = 1, rows } = prepared.benchCase;
  const installation = { ...server, install: prepared.base.installation.install };
  await removeLogs(ready);
  const scripts = [];
  for (const [index, { builtin, text, weight }] of spec.scripts.entries()) {
    const file = path.join(workFolder, `pgbench-${index}.sql`);
    if (!builtin) await writeFile(file, `${spec.reconnects ? SEED_EACH : SEED_ONCE}${text}`);
    scripts.push(builtin ? `--builtin=${builtin}@${weight}` : `--file=${file}@${weight}`);
  }
  const argv = [
    programOf(installation, 'pgbench'),
    '--no-vacuum',
    '--random-seed=1',
    `--protocol=${spec.protocol}`,
    `--client=${clients}`,
    `--jobs=${Math.min(clients, Math.ceil(availableParallelism() / 2))}`,
    spec.seconds ? `--time=${spec.seconds}` : `--transactions=${spec.transactions}`,
    ...(spec.rate ? [`--rate=${spec.rate}`] : []),
    ...(spec.reconnects ? ['--connect'] : []),
    ...Object.entries({ ...sender.variables, patchbench_seeded: 0 }).map(
      ([name, value]) => `--define=${name}=${value}`,
    ),
    '--log',
    `--log-prefix=${logPrefixOf(ready)}`,
    ...(sustain ? [`--sampling-rate=${loggedShare(sustain)}`] : []),
    ...(tape ? ['--progress=1'] : []),
    ...scripts,
    ...(spec.scripts.some(({ builtin }) => builtin) ? [] : [`--scale=${Math.ceil(rows / 100_000)}`]),
  ];
  // A backend exits after its client has gone on, which between short turns would be in another side's time.
  const {
    ok,
    output,
    turnsMs = Infinity,
  } = await runAtSeat(ready, installation, argv, spec.reconnects, tape && throughputOn(tape));
  const read = (pattern: RegExp): number => Number(pattern.exec(output)?.[1]);
  const [tps, count] = [read(/^tps = ([\d.]+)/m), read(/actually processed: (\d+)/)];
  const isWhole = spec.seconds
    ? read(/failed transactions: (\d+)/) === 0
    : count === clients * spec.transactions;
  if (!ok || !tps || !isWhole) {
    const errors = output.split('\n').filter((line) => /error|failed transactions/i.test(line));
    throw new RunError(
      `pgbench did not complete its transactions:\n${lastLines(errors.join('\n') || output, 4)}`,
    );
  }
  if ((count / tps) * 1000 > turnsMs * 1.1 + 1) {
    throw new RunError(
      `this pgbench's clock cannot be stopped between its turns. Run with ${control('--sampling fresh')}.`,
    );
  }
  // Its own summary has only three decimals.
  return { tps, count, latencyMs: spec.rate ? await meanLatency(ready) : NaN };
}
