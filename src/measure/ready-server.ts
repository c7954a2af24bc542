import { mkdir } from 'node:fs/promises';
import path from 'node:path';
import { NO_DELAY } from '../disk/disk';
import { evictWorkload, prewarm } from '../postgres/buffers';
import { connect } from '../postgres/connection';
import { planOf } from '../postgres/inspect';
import { scriptFolderOf } from '../postgres/installation';
import { SET_SEED } from '../postgres/load';
import { openProbe, PROBE_SOURCE } from '../postgres/probe';
import { withServer } from '../postgres/server';
import type { Transcript } from '../postgres/transcript';
import { variablesOf } from '../prepare/cases';
import { remove } from '../system/files';
import { withinTimeout } from '../system/processes';
import type { Statement } from '../workload/lexer';
import { meaningOf, plannedSqlOf } from '../workload/statements';
import { withBackgrounds } from './backgrounds';
import { runScript } from './run-script';
import { expandGenerators, failureAt, sendStatements, type Sender } from './sending';
import type { ReadyServer, Rig, ServerSpec, Standby } from './server-spec';
import { bytesBetween, withStandby } from './standby';

/** A side may take this many times a sustained run's time, beyond the timeout, and not count as hung. */
const SLOWEST_SUSTAINED = 5;

type Work<T> = (ready: ReadyServer) => Promise<T>;

/** The frame of a sample, and of the untimed passes. */
export function withReadyServer<T>(rig: Rig, spec: ServerSpec, work: Work<T>): Promise<T> {
  const { hasStandby, timed } = spec.prepared.workload;
  return withStartedServer(rig, spec, (started) =>
    hasStandby || timed.kind === 'replay'
      ? withStandby(started, (standby) => makeReady({ ...started, standby }, work))
      : makeReady(started, work),
  );
}

/** On restored data, with the session as @setup left it. */
export async function withStartedServer<T>(
  { dataDisk, workArea, timeoutSeconds, signal: outer }: Rig,
  spec: ServerSpec,
  work: Work<T>,
): Promise<T> {
  const { benchCase, workload } = spec.prepared;
  const { installation, settings, dataset } = spec.on;
  const { index = 0, copy = 0 } = spec.place ?? {};
  const cluster = dataDisk.clusterFor(dataset, copy);
  await cluster.restore(outer, await spec.spareWal?.filesFor(spec.on));
  const workFolder = path.join(workArea.folder, `server-${index}`);
  await mkdir(workFolder, { recursive: true });
  await using _scriptFolder = { [Symbol.asyncDispose]: () => remove(scriptFolderOf(cluster.folder)) };
  using probe = openProbe(path.join(workFolder, 'probe'));
  const options = {
    ...installation,
    database: workload.database,
    socketFolder: await workArea.socketFolder(index),
    dataFolder: cluster.folder,
    settings: { ...spec.sustain?.settings, ...settings },
    preload: await workArea.library(PROBE_SOURCE),
    fd: probe.fd,
    ...spec.start,
  };

  const allowed = timeoutSeconds + SLOWEST_SUSTAINED * (spec.sustain?.seconds ?? 0);
  return await withinTimeout(allowed, outer, (signal) =>
    withServer(options, signal, async (server) => {
      spec.seat?.watch(signal);
      // A server in use has its catalogs cached, and reading them would dilute every ratio.
      await prewarm(server, benchCase.cache === 'warm' ? 'everything' : 'catalogs');
      await using session = await connect(server);
      for (const sql of [SET_SEED, ...dataset.session.statements]) await session.client.query(sql);
      const sender: Sender = {
        session,
        variables: variablesOf(spec.prepared, spec.on),
        fileName: workload.fileName,
        readFile: (name) => workArea.readFor(workload, name),
        spool: path.join(workFolder, 'result'),
      };
      const places = { workArea, workFolder, dataFolder: cluster.folder, dataDisk };
      const result = await work({ ...spec, ...places, ...sendingOn(sender), server, probe, signal });
      await spec.spareWal?.note(spec.on, cluster.folder);
      return result;
    }),
  );
}

function sendingOn(sender: Sender): Pick<ReadyServer, 'sender' | 'session' | 'send'> {
  return {
    sender,
    session: sender.session,
    async send(statements, times, keepsAnswers) {
      const sent = await sendStatements(sender, statements, times, keepsAnswers);
      // The server publishes its counters only between transactions.
      if (sent.inTransaction) {
        throw failureAt(
          sender,
          statements.at(-1)?.line,
          'a transaction is left open. End it within its section.',
        );
      }
      return sent;
    },
  };
}

/** Does all that leads up to the measured step. */
function makeReady<T>(started: ReadyServer, work: Work<T>): Promise<T> {
  const { prepared, standby, warmUp, warm } = started;
  const { backgrounds, before, timed } = prepared.workload;
  const [early, late] = [
    backgrounds.filter(({ isEarly }) => isEarly),
    backgrounds.filter(({ isEarly }) => !isEarly),
  ];
  return withBackgrounds(started, early, async () => {
    await runBefore(started, before);
    return withBackgrounds(started, late, async () => {
      const measure = await expandGenerators(started.sender, prepared.workload.measure);
      const ready = { ...started, prepared: { ...prepared, workload: { ...prepared.workload, measure } } };
      const execute = async (): Promise<number> => (await ready.send(measure)).elapsedMs;
      if (warmUp === 'executed' && warm) ready.repeats = await warm(execute);
      else if (warmUp === 'executed') await execute();
      if (warmUp === 'planned') await plansOfCase(ready);
      await standby?.awaitReplayed(await standby.markWal());
      return standby && timed.kind === 'replay' ? withBacklog(ready, standby, work) : work(ready);
    });
  });
}

async function runBefore(ready: ReadyServer, statements: Statement[]): Promise<void> {
  let waiting: Statement[] = [];
  for (const statement of statements) {
    if (statement.shell === undefined && !statement.isGenerator) {
      waiting.push(statement);
      continue;
    }
    await runUntimed(ready, waiting);
    waiting = statement.isGenerator ? await expandGenerators(ready.sender, [statement]) : [];
    if (statement.shell !== undefined) await runScript(ready, statement.shell, statement.line);
  }
  await runUntimed(ready, waiting);
}

/** The standby takes in the statements' WAL without replaying it, and then stands in for the server. */
async function withBacklog<T>(primary: ReadyServer, standby: Standby, work: Work<T>): Promise<T> {
  await standby.pause();
  const start = await standby.markWal();
  await runUntimed(primary, primary.prepared.workload.measure);
  const end = await standby.markWal();
  await standby.awaitReceived(end);
  const { server, dataFolder } = standby;
  await using session = await connect(server);
  const backlog = { bytes: bytesBetween(start, end), end };
  return await work({
    ...primary,
    ...sendingOn({ ...primary.sender, session }),
    server,
    dataFolder,
    backlog,
  });
}

export async function runUntimed(ready: ReadyServer, statements: Statement[]): Promise<Transcript> {
  return statements.length > 0 ? (await ready.send(statements)).readOutput() : { digests: [], notices: [] };
}

/** The lines of each measured statement's plan. */
export async function plansOfCase({ prepared, sender, session }: ReadyServer): Promise<string[][]> {
  const plans = [];
  for (const statement of prepared.workload.measure) {
    const sql = plannedSqlOf(statement, sender.variables);
    const plan = sql && (await planOf(session, sql));
    if (plan) plans.push(plan);
  }
  return plans;
}

/** To be called last before the measured step. Gives the blocks that could not be evicted. */
export async function setCacheState({
  prepared,
  server,
  dataFolder,
  dataDisk,
  standby,
  backlog,
}: ReadyServer): Promise<number | undefined> {
  const { cache, directIo } = prepared.benchCase;
  // Shared buffers are as empty as a restart left them, unless what came before did more than set things.
  const { before, backgrounds, measure } = prepared.workload;
  const mayHaveRead =
    measure.some(({ isGenerated }) => isGenerated) ||
    [...before, ...backgrounds.flatMap(({ statements }) => statements)].some(
      (statement) => !['set', 'load'].includes(meaningOf(statement).verb),
    );
  const cachedBlocks = cache === 'cold' && mayHaveRead && !backlog ? await evictWorkload(server) : undefined;
  for (const folder of new Set([dataFolder, standby?.dataFolder ?? dataFolder])) {
    await dataDisk.pageCache(cache === 'warm' && !directIo ? 'load' : 'drop', folder);
  }
  return cachedBlocks;
}

export async function underDelay<T>({ dataDisk, prepared }: ReadyServer, work: () => Promise<T>): Promise<T> {
  await dataDisk.disk.setDelays(prepared.benchCase);
  const result = await work();
  await dataDisk.disk.setDelays(NO_DELAY);
  return result;
}
