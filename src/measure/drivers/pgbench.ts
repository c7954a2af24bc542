import { createReadStream } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { availableParallelism } from 'node:os';
import path from 'node:path';
import { createInterface } from 'node:readline';
import { percentile } from '../../model/collections';
import { RunError } from '../../model/errors';
import type { Metrics } from '../../model/sample';
import { commandAt, programOf, type Site } from '../../postgres/installation';
import { listFolder, remove } from '../../system/files';
import { lastLines, runCommand } from '../../system/processes';

export interface PgbenchJob {
  transactions: number;
  protocol: string;
  builtin?: string;
  script?: string;
  clients: number;
  rows: number;
  variables: Record<string, string>;
  /** For the script and the transaction logs. */
  folder: string;
}

const LOG_PREFIX = 'pgbench-log';

// --random-seed is for pgbench's own random(). The server's needs a statement, with another seed for each client.
const SEED_ONCE = String.raw`\if :patchbench_seeded = 0
SELECT pg_catalog.setseed(1.0 / (:client_id + 2));
\set patchbench_seeded 1
\endif
`;

/** Runs the same transactions on every side, so that elapsed times compare. Connecting is not timed. */
export async function runPgbench(
  site: Site,
  job: PgbenchJob,
  signal: AbortSignal,
): Promise<Pick<Metrics, 'elapsedMs' | 'tps'>> {
  const script = path.join(job.folder, 'pgbench.sql');
  await Promise.all((await logFiles(job.folder)).map(remove));
  await writeFile(script, `${SEED_ONCE}${job.script}`);
  const argv = [
    programOf(site, 'pgbench'),
    '--no-vacuum',
    '--random-seed=1',
    `--protocol=${job.protocol}`,
    `--client=${job.clients}`,
    `--jobs=${Math.min(job.clients, Math.ceil(availableParallelism() / 2))}`,
    `--transactions=${job.transactions}`,
    ...Object.entries({ ...job.variables, patchbench_seeded: 0 }).map(
      ([name, value]) => `--define=${name}=${value}`,
    ),
    '--log',
    `--log-prefix=${path.join(job.folder, LOG_PREFIX)}`,
    ...(job.builtin
      ? [`--builtin=${job.builtin}`]
      : [`--file=${script}`, `--scale=${Math.ceil(job.rows / 100_000)}`]),
  ];
  const { ok, output } = await runCommand(commandAt(site, argv), { signal });
  const tps = Number(/^tps = ([\d.]+)/m.exec(output)?.[1]);
  const count = job.clients * job.transactions;
  if (!ok || !tps || !output.includes(`processed: ${count}/${count}`)) {
    const errors = output.split('\n').filter((line) => /error|failed transactions/i.test(line));
    throw new RunError(
      `pgbench did not complete its transactions:\n${lastLines(errors.join('\n') || output, 4)}`,
    );
  }
  return { elapsedMs: (count / tps) * 1000, tps };
}

export async function readLatencies(folder: string): Promise<Partial<Metrics>> {
  const latenciesMs: number[] = [];
  for (const file of await logFiles(folder)) {
    for await (const line of createInterface(createReadStream(file))) {
      latenciesMs.push(Number(line.split(' ')[2]) / 1000);
    }
  }
  return {
    latencyP50Ms: percentile(latenciesMs, 0.5),
    latencyP95Ms: percentile(latenciesMs, 0.95),
    latencyP99Ms: percentile(latenciesMs, 0.99),
  };
}

async function logFiles(folder: string): Promise<string[]> {
  return (await listFolder(folder))
    .filter((name) => name.startsWith(LOG_PREFIX))
    .map((name) => path.join(folder, name));
}
