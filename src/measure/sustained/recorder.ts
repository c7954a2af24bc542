/** Watches a server under pgbench from a session of its own: what the clients wait for and, on a tape, each second. */
import { setTimeout as sleep } from 'node:timers/promises';
import { noop, partition } from 'es-toolkit';
import * as z from 'zod';
import { STATE_ROOT } from '../../disk/helper-session';
import { sum } from '../../model/collections';
import { OutOfRoom } from '../../model/errors';
import { WAL_COLUMN } from '../../model/sustained';
import { connect, queryRow, readSql, type Connection } from '../../postgres/connection';
import { sizeOfRelations, sizesOfFiles } from '../../postgres/relation-files';
import type { Instrument } from '../instruments/instrument';
import type { ReadyServer } from '../server-spec';
import { roomWatch } from './room';
import type { Tape } from './tape';
import { FLUSHED, openWalTypes, type WalTypes } from './wal-types';

const LOOKS_A_SECOND = 10;
const CLIENTS = "FROM pg_stat_get_activity(NULL) WHERE application_name = 'pgbench'";
// A backend that waits for its client has nothing to do, and that is no time of the server's.
const LOOK = `SELECT ${FLUSHED} AS position, array(
  SELECT coalesce(wait_event_type || ':' || wait_event, 'CPU') ${CLIENTS} AND wait_event IS DISTINCT FROM 'ClientRead') AS events`;

const totalsSchema = z.object({
  writes: z.number(),
  vacuums: z.number(),
  deadRows: z.number(),
  indexes: z.array(z.number()),
});

export interface Recorder extends AsyncDisposable {
  instrument: Instrument;
}

export async function openRecorder(ready: ReadyServer): Promise<Recorder> {
  const { server, probe, tape, dataFolder } = ready;
  const connection = await connect(server);
  const { client } = connection;
  probe.ignore(connection.innerPid);
  await client.query('SET default_transaction_read_only = off; SET statement_timeout = 0');
  const wal = tape && (await openWalTypes(connection, dataFolder));
  const recordSecond = tape && (await secondsOn(tape, connection, ready));
  const look = async (): Promise<{ position: number; events: string[] } | undefined> =>
    (await client.query<{ position: number; events: string[] }>({ name: 'look', text: LOOK })).rows[0];
  await look();
  await client.query('SELECT pg_stat_force_next_flush()');

  const instrument: Instrument = async (_, work) => {
    const waits: Record<string, number> = {};
    const requireRoom = roomWatch(foldersWrittenBy(ready));
    const done = new AbortController();
    async function watch(): Promise<void> {
      const begun = performance.now();
      for (let looks = 1, second = 0; ; looks++) {
        await sleep(begun + (looks * 1000) / LOOKS_A_SECOND - performance.now(), undefined, done).catch(noop);
        if (done.signal.aborted) return;
        const { position = 0, events = [] } = (await look()) ?? {};
        for (const event of events) waits[event] = (waits[event] ?? 0) + 1;
        if (!tape || !wal) continue;
        requireRoom();
        await addWal(tape, second, wal, position);
        if (looks % LOOKS_A_SECOND === 0) await recordSecond?.(second++);
      }
    }
    const watching = watch().catch(async (error: unknown) => {
      if (error instanceof OutOfRoom) await client.query(`SELECT pg_terminate_backend(pid) ${CLIENTS}`);
      return error;
    });
    const [outcome] = await Promise.allSettled([work()]);
    done.abort();
    const trouble = await watching;
    if (trouble instanceof OutOfRoom) throw trouble;
    if (outcome.status === 'rejected') throw outcome.reason;
    if (trouble instanceof Error) throw trouble;
    return { waits, sizeBytes: tape && largestSize(tape, dataFolder) };
  };
  return {
    instrument,
    async [Symbol.asyncDispose]() {
      wal?.[Symbol.dispose]();
      await connection[Symbol.asyncDispose]();
    },
  };
}

/** A delayed disk is a sparse file, which can outgrow the disk that it is on. */
function foldersWrittenBy({ dataDisk, workArea }: ReadyServer): string[] {
  const isDelayed = ['fuse', 'dm-delay'].includes(dataDisk.disk.backend);
  return [dataDisk.folder, workArea.outbox, ...(isDelayed ? [STATE_ROOT] : [])];
}

async function addWal(tape: Tape, second: number, wal: WalTypes, position: number): Promise<void> {
  const types = await wal.readUpTo(position);
  tape.add('walBytes', second, sum(types.map(([, bytes]) => bytes)));
  for (const [name, bytes] of types) tape.add(WAL_COLUMN + name, second, bytes);
}

/** Gives the function that records a second, once it has passed. */
async function secondsOn(
  tape: Tape,
  connection: Connection,
  { server, probe, dataFolder }: ReadyServer,
): Promise<(second: number) => Promise<void>> {
  const sql = readSql('upkeep');
  const read = async (): Promise<z.infer<typeof totalsSchema> & { logSize: number }> => ({
    ...totalsSchema.parse(await queryRow(connection, sql)),
    logSize: server.log.size(),
  });
  let before = await read();
  return async (second) => {
    const now = await read();
    const indexes = new Set(now.indexes);
    const [indexBytes = 0, tableBytes = 0] = partition(sizesOfFiles(dataFolder), ({ filenode }) =>
      indexes.has(filenode),
    ).map((files) => sum(files.map(({ bytes }) => bytes)));
    const values = {
      writes: Math.max(0, now.writes - before.writes),
      deadRows: now.deadRows,
      tableBytes,
      indexBytes,
      memoryBytes: probe.read().allocatedBytes,
      vacuums: Math.max(0, now.vacuums - before.vacuums),
      checkpoints: [...server.log.lines(/checkpoint starting/, before.logSize)].length,
    };
    for (const [name, value] of Object.entries(values)) tape.set(name, second, value);
    before = now;
  };
}

/** The size at the end would depend on how long ago a vacuum had last cut the table short. */
function largestSize({ columns: { tableBytes = [], indexBytes = [] } }: Tape, dataFolder: string): number {
  return tableBytes.reduce<number>(
    (most, bytes, second) => Math.max(most, (bytes ?? 0) + (indexBytes[second] ?? 0)),
    sizeOfRelations(dataFolder),
  );
}
