import path from 'node:path';
import type { PageCache } from '../disk/page-cache';
import type { Premises } from '../machine/work-area';
import { RunError } from '../model/errors';
import type { Measurement } from '../model/sample';
import { evictWorkload, prewarm } from '../postgres/buffers';
import { connect, type Connection } from '../postgres/connection';
import { planShapeOf } from '../postgres/inspect';
import { DATABASE } from '../postgres/installation';
import { SET_SEED } from '../postgres/load';
import { withServer, type Server } from '../postgres/server';
import { readTranscript, type Transcript } from '../postgres/transcript';
import { exchange } from '../postgres/wire';
import { withinTimeout, type Entrant, type Heat } from '../prepare/cases';
import type { DataDisk } from '../prepare/data-disk';
import type { Host } from '../run/services';
import type { Journal } from '../store/store';
import type { Statement } from '../workload/lexer';
import type { Pgbench } from '../workload/parse';
import { plannedSqlOf, sqlOf } from '../workload/statements';
import { runPgbench } from './drivers/pgbench';

/** What stays the same from one execution of a workload to the next. */
export interface Track {
  host: Host;
  journal: Journal;
  premises: Premises;
  dataDisk: DataDisk;
  pageCache: PageCache;
}

/** A fresh server on restored data, with @before done. */
export interface Trial {
  server: Server;
  session: Connection;
  /** To be called last before the measured step. Gives the blocks that could not be evicted. */
  setCacheState(): Promise<number | undefined>;
  /** The measured step. Its output is read only when asked for, so that this can wait until the clock has stopped. */
  execute(pgbench?: Pgbench): Promise<{ elapsedMs: number; tps?: number; readOutput(): Promise<Transcript> }>;
  runUntimed(statements: Statement[]): Promise<Transcript>;
  /** Of the measured statements. */
  planShapes(): Promise<string | undefined>;
}

/** How each sample of a case goes about the measured step. */
export type Execution = Pick<Measurement, 'repeats' | 'warmUp'>;

const NO_OUTPUT: Transcript = { digests: [], notices: [] };

/** The frame of a sample, and of the untimed reach and profile passes. */
export async function withTrial<T>(
  { host, journal, premises, dataDisk, pageCache }: Track,
  { benchCase, workload, base }: Heat,
  entrant: Entrant & { env?: Record<string, string> },
  { repeats, warmUp }: Execution,
  work: (trial: Trial) => Promise<T>,
): Promise<T> {
  const cluster = dataDisk.clusterFor(entrant.template);
  await cluster.restore(host.signal);
  const { site, settings, env } = entrant;
  const { variables, statements: carried } = entrant.template.session;
  const options = { ...site, dataFolder: cluster.folder, settings, env };

  return withinTimeout(journal.run.plan, host.signal, (signal) =>
    withServer(options, signal, async (server) => {
      // A server in use has its catalogs cached, and reading them would dilute every ratio.
      await prewarm(server, benchCase.cache === 'warm' ? 'everything' : 'catalogs');
      await using session = await connect(server, DATABASE);

      async function send(statements: Statement[], times: number): ReturnType<Trial['execute']> {
        const wire = statements.map((statement) => ({
          sql: sqlOf(statement, variables),
          copyData: statement.copyData,
        }));
        const { elapsedMs, transcript, failedIndex, inTransaction } = await exchange(
          session.socket,
          wire,
          times,
          path.join(premises.workFolder, 'result'),
        );
        if (failedIndex !== undefined) {
          const { message = 'failed', position = 1 } = (await readTranscript(transcript)).error ?? {};
          const linesAbove = [...(wire[failedIndex]?.sql ?? '')]
            .slice(0, position - 1)
            .filter((letter) => letter === '\n').length;
          throw new RunError(
            `${workload.fileName}:${(statements[failedIndex]?.line ?? 0) + linesAbove}: ${message}`,
          );
        }
        // The server publishes its counters only between transactions.
        if (inTransaction && statements !== workload.check) {
          throw new RunError(
            `${workload.fileName}:${statements.at(-1)?.line}: a transaction is left open. End it within its section.`,
          );
        }
        return { elapsedMs, readOutput: () => readTranscript(transcript) };
      }
      const runUntimed = async (statements: Statement[]): Promise<Transcript> =>
        statements.length > 0 ? (await send(statements, 1)).readOutput() : NO_OUTPUT;
      async function planShapes(): Promise<string | undefined> {
        const shapes = [];
        for (const sql of workload.measure.flatMap((statement) => plannedSqlOf(statement, variables) ?? [])) {
          shapes.push(await planShapeOf(session, sql));
        }
        return shapes.filter(Boolean).join('; ') || undefined;
      }

      await session.client.query(SET_SEED);
      for (const sql of carried) await session.client.query(sql);
      await runUntimed(workload.before);
      if (warmUp === 'executed') await runUntimed(workload.measure);
      if (warmUp === 'planned') await planShapes();
      return await work({
        server,
        session,
        runUntimed,
        planShapes,
        async setCacheState() {
          // Shared buffers are as empty as a restart left them, unless @before did more than set things.
          const mayHaveRead = workload.before.some(({ outline }) => !/^(set|reset|load) /.test(outline));
          const cachedBlocks =
            benchCase.cache === 'cold' && mayHaveRead ? await evictWorkload(server) : undefined;
          await pageCache(
            benchCase.cache === 'warm' && !benchCase.directIo ? 'load' : 'drop',
            cluster.folder,
          );
          return cachedBlocks;
        },
        async execute(pgbench = workload.pgbench) {
          if (!pgbench) return send(workload.measure, repeats);
          const job = {
            ...pgbench,
            clients: benchCase.clients ?? 1,
            rows: benchCase.rows,
            variables,
            folder: premises.workFolder,
          };
          // The base's pgbench drives every side.
          return {
            ...(await runPgbench(base.site, job, signal)),
            readOutput: () => Promise.resolve(NO_OUTPUT),
          };
        },
      });
    }),
  );
}
