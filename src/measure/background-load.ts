/** A @background loop. The base's pgbench does the looping, so that we are free to keep time. */
import { createReadStream } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import path from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { Fault } from '../model/errors';
import { connect } from '../postgres/connection';
import { commandAt, programOf } from '../postgres/installation';
import { variablesOf } from '../prepare/cases';
import { listFolder, remove } from '../system/files';
import { holdWithin } from '../system/guarded-files';
import { lastLines, runCommand, type Command } from '../system/processes';
import type { Background } from '../workload/queries';
import { LOAD_NAME } from './lock-waits';
import { failureAt } from './sending';
import type { ReadyServer } from './server-spec';

const LONGEST_SECONDS = 2_000_000;
const EXIT_MS = 2000;

/** `onTransaction` is told when each one ended, in ms since the epoch. pgbench tells only once it has exited. */
export async function underLoad<T>(
  ready: ReadyServer,
  background: Background,
  onTransaction: (endedAt: number) => void,
  work: () => Promise<T>,
): Promise<T> {
  const { server, sender } = ready;
  const { sessions, line } = background;
  const [name, log] = [LOAD_NAME + line, `load-${line}-log`];
  const logFiles = async (): Promise<string[]> =>
    (await listFolder(server.socketFolder))
      .filter((file) => file.startsWith(log))
      .map((file) => path.join(server.socketFolder, file));
  const stop = new AbortController();
  let [output, hasEnded] = ['', false];
  // What led up to an error is kept, and the notices of an endless loop are not.
  const onOutput = (text: string): string =>
    /error:/.test(output) ? output : (output = output.slice(-2000) + text);
  const load = runCommand(await loadCommand(ready, background, name, log), {
    signal: AbortSignal.any([ready.signal, stop.signal]),
    onOutput,
    keepsTail: true,
  })
    .catch(() => undefined)
    .finally(() => (hasEnded = true));
  function requireLoad(): void {
    if (hasEnded || /error:/.test(output)) {
      throw failureAt(
        sender,
        line,
        `the load stopped:\n${lastLines(output.match(/.*error:.*/g)?.join('\n') ?? output, 4)}`,
      );
    }
  }
  try {
    {
      await using monitor = await connect(server, 'postgres');
      const begun = "SELECT FROM pg_stat_activity WHERE application_name = $1 AND query <> ''";
      while (((await monitor.client.query(begun, [name])).rowCount ?? 0) < sessions) {
        requireLoad();
        await sleep(10);
      }
    }
    const result = await work();
    requireLoad();

    // A signal would lose the end of pgbench's log, but it exits in good order when its sessions are gone.
    await using monitor = await connect(server, 'postgres');
    const { rows } = await monitor.client.query<{ is_stalled: boolean }>(
      `SELECT wait_event_type IN ('Lock', 'Timeout') AS is_stalled, pg_terminate_backend(pid)
       FROM pg_stat_activity WHERE application_name = $1 AND backend_type = 'client backend'`,
      [name],
    );
    await Promise.race([load, sleep(EXIT_MS, undefined, { ref: false })]);
    let count = 0;
    for (const file of await logFiles()) {
      using held = holdWithin([server.socketFolder], file);
      for await (const record of createInterface(createReadStream(held.path))) {
        const [, , latency, , seconds, microseconds] = record.split(' ').map(Number);
        // In place of its latency, one that met a deadlock or a serialization failure has a word.
        if (Number.isNaN(latency)) continue;
        count++;
        onTransaction((seconds ?? NaN) * 1000 + (microseconds ?? NaN) / 1000);
      }
    }
    // One long query that is still at work is a load all the same.
    if (count === 0 && rows.every((row) => row.is_stalled)) {
      throw new Fault(
        `${sender.fileName}:${line}: this loop finished no transaction, and all its sessions were waiting, so the sample was under no load.`,
        'hang',
      );
    }
    return result;
  } finally {
    stop.abort();
    await load;
    await Promise.all((await logFiles()).map(remove));
  }
}

async function loadCommand(
  { prepared, on, server, workFolder }: ReadyServer,
  { sessions, loop = '', line }: Background,
  name: string,
  log: string,
): Promise<Command> {
  const script = path.join(workFolder, `load-${line}.sql`);
  await writeFile(script, loop);
  const installation = { ...server, install: prepared.base.installation.install };
  const command = commandAt(installation, [
    programOf(installation, 'pgbench'),
    '--no-vacuum',
    '--random-seed=2',
    `--client=${sessions}`,
    `--time=${LONGEST_SECONDS}`,
    `--file=${script}`,
    '--log',
    `--log-prefix=${path.join(server.socketFolder, log)}`,
    ...Object.entries(variablesOf(prepared, on)).map(([variable, value]) => `--define=${variable}=${value}`),
  ]);
  return { ...command, env: { ...command.env, PGAPPNAME: name } };
}
