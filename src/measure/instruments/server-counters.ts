import { setTimeout as sleep } from 'node:timers/promises';
import * as z from 'zod';
import type { MetricsReadBy } from '../../model/metrics';
import { queryRow, readSql, type Connection } from '../../postgres/connection';
import { usedBetween, type Instrument } from './instrument';

type Totals = MetricsReadBy<'server counters'>;

const row = z.record(z.string(), z.unknown());
const snapshotSchema = z.object({ io: z.array(row), wal: row, temp: z.string() });

/** `monitor` is in another database, so that our own queries warm none of the workload's catalogs. */
export async function serverCounters(
  monitor: Connection,
  session: Connection,
  ownSessions?: string,
): Promise<Instrument> {
  async function read(): ReturnType<typeof readTotals> {
    if (ownSessions) await awaitExit(monitor, ownSessions);
    // A backend's counts show only once it has flushed them, which it does as this statement ends.
    for (const { client } of [session, monitor]) {
      await client.query('SELECT pg_catalog.pg_stat_force_next_flush()');
    }
    return readTotals(monitor, session);
  }
  // The first reading does I/O of its own.
  await read();
  return async ({ server, repeats }, work) => {
    const before = await read();
    const logSize = server.log.size();
    await work();
    const checkpoints = [...server.log.lines(/checkpoint starting/, logSize)].length;
    const after = await read();
    const readsBy = Object.entries(usedBetween(before.readsBy, after.readsBy, repeats)).filter(
      ([, reads]) => reads,
    );
    return {
      ...usedBetween(before.totals, after.totals, repeats),
      readsBy: Object.fromEntries(readsBy),
      checkpoints,
    };
  };
}

/** Backends hand in their counts as they exit, which may be after their client has. */
async function awaitExit({ client }: Connection, application: string): Promise<void> {
  const sql = `SELECT FROM pg_stat_activity
    WHERE application_name LIKE $1 AND application_name NOT LIKE 'patchbench%' AND backend_type = 'client backend'`;
  while ((await client.query(sql, [application])).rowCount) await sleep(5);
  await sleep(20);
}

async function readTotals(
  monitor: Connection,
  { innerPid }: Connection,
): Promise<{ totals: Totals; readsBy: Record<string, number> }> {
  const { io, wal, temp } = snapshotSchema.parse(await queryRow(monitor, readSql('counters'), innerPid));
  const totals: Totals = {
    walBytes: Number(wal.wal_bytes),
    walRecords: Number(wal.wal_records),
    walImages: Number(wal.wal_fpi),
    tempBytes: Number(temp),
  };
  const readsBy: Record<string, number> = {};
  const add = (name: keyof Totals, value: number): void => void (totals[name] = (totals[name] ?? 0) + value);
  for (const line of io) {
    const total = (...columns: string[]): number =>
      columns.reduce((sum, column) => sum + Number(line[column] ?? 0), 0);
    // Before version 18 there are no byte columns, and operations are counted in blocks.
    const bytes = (kind: string): number =>
      'op_bytes' in line ? total(`${kind}s`) * total('op_bytes') : total(`${kind}_bytes`);
    const isClient = line.backend_type === 'client backend';
    if (isClient) add('backendWriteMs', total('write_time', 'writeback_time', 'extend_time', 'fsync_time'));
    if (line.object === 'wal') continue;
    add('reads', total('reads'));
    add('readBytes', bytes('read'));
    add('ioTimeMs', total('read_time'));
    add('writes', total('writes', 'extends'));
    add('writeBytes', bytes('write') + bytes('extend'));
    add('hits', total('hits'));
    const reader = `${String(line.backend_type)}/${String(line.context)}`;
    readsBy[reader] = (readsBy[reader] ?? 0) + total('reads');
    if (isClient) add('backendReadMs', total('read_time'));
  }
  add('backendWriteMs', Number(wal.wal_write_time ?? 0) + Number(wal.wal_sync_time ?? 0));
  return { totals, readsBy };
}
