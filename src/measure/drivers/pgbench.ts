import { createReadStream } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { availableParallelism } from 'node:os';
import path from 'node:path';
import { createInterface } from 'node:readline';
import { mean, percentile } from '../../model/collections';
import { control } from '../../model/controls';
import { RunError } from '../../model/errors';
import type { MetricsReadBy } from '../../model/metrics';
import { programOf } from '../../postgres/installation';
import { hashOf, listFolder, remove } from '../../system/files';
import { holdWithin } from '../../system/guarded-files';
import { lastLines } from '../../system/processes';
import type { Pgbench } from '../../workload/pgbench';
import type { ReadyServer } from '../server-spec';
import { ONCE, type Driver } from './driver';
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
export function pgbenchDriver(spec: Pgbench): Driver {
  return {
    ownSessions: 'pgbench',
    whyUnpinned: spec.seconds || spec.rate ? 'pgbench goes by the clock' : undefined,
    chooseExecution: ONCE,
    runOverhead: (ready) =>
      runPgbench(ready, { transactions: 1, protocol: 'simple', scripts: [{ text: '', weight: 1 }] }),
    async run(ready) {
      const { clients = 1 } = ready.prepared.benchCase;
      const { tps, count, latencyMs } = await runPgbench(ready, spec);
      return {
        // At a fixed rate every side takes as long, and what differs is the time within the transactions.
        elapsedMs: spec.rate ? latencyMs * spec.transactions : ((clients * spec.transactions) / tps) * 1000,
        scale: (clients * spec.transactions) / count,
        describe: async ({ userCpuMs = 0, systemCpuMs = 0, backendReadMs = 0, backendWriteMs = 0 }) => ({
          tps,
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

/** The base's pgbench drives every side. */
async function runPgbench(
  ready: ReadyServer,
  spec: Pgbench,
): Promise<Record<'tps' | 'count' | 'latencyMs', number>> {
  const { prepared, sender, workFolder, server } = ready;
  const { clients = 1, rows } = prepared.benchCase;
  const installation = { ...server, install: prepared.base.installation.install };
  await Promise.all((await logFiles(ready)).map(remove));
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
    ...scripts,
    ...(spec.scripts.some(({ builtin }) => builtin) ? [] : [`--scale=${Math.ceil(rows / 100_000)}`]),
  ];
  // A backend exits after its client has gone on, which between short turns would be in another side's time.
  const { ok, output, turnsMs = Infinity } = await runAtSeat(ready, installation, argv, spec.reconnects);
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
  return { tps, count, latencyMs: spec.rate ? mean(await latenciesIn(ready)) : NaN };
}

async function readLatencies(ready: ReadyServer): Promise<MetricsReadBy<'driver'>> {
  const latenciesMs = await latenciesIn(ready);
  return {
    latencyP50Ms: percentile(latenciesMs, 0.5),
    latencyP95Ms: percentile(latenciesMs, 0.95),
    latencyP99Ms: percentile(latenciesMs, 0.99),
  };
}

async function latenciesIn(ready: ReadyServer): Promise<number[]> {
  const latenciesMs: number[] = [];
  for (const file of await logFiles(ready)) {
    using held = holdWithin([ready.workArea.outbox], file);
    for await (const line of createInterface(createReadStream(held.path))) {
      latenciesMs.push(Number(line.split(' ')[2]) / 1000);
    }
  }
  return latenciesMs;
}

function logPrefixOf({ workArea, place }: ReadyServer): string {
  return path.join(workArea.outbox, `pgbench-${place?.index ?? 0}-log`);
}

async function logFiles(ready: ReadyServer): Promise<string[]> {
  const { outbox } = ready.workArea;
  return (await listFolder(outbox))
    .map((name) => path.join(outbox, name))
    .filter((file) => file.startsWith(logPrefixOf(ready)));
}
