import * as z from 'zod';
import { queryRow, type Connection } from '../../postgres/connection';
import { readSql } from '../../postgres/sql';

/** Running totals. Those of reads by backend type and context are keyed "reads by TYPE/CONTEXT". */
export type Counters = Record<string, number>;

export const READS_BY = 'reads by ';

const row = z.record(z.string(), z.unknown());
const snapshotSchema = z.object({ io: z.array(row), wal: row });

/** A backend's counts show only once it has flushed them, which it does as this statement ends. */
export async function flushCounters(connection: Connection): Promise<void> {
  await connection.client.query('SELECT pg_catalog.pg_stat_force_next_flush()');
}

export async function readCounters(monitor: Connection): Promise<Counters> {
  const { io, wal } = snapshotSchema.parse(await queryRow(monitor, readSql('counters')));
  const counters: Counters = {};
  const add = (name: string, value: number): void => void (counters[name] = (counters[name] ?? 0) + value);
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
    add(`${READS_BY}${String(line.backend_type)}/${String(line.context)}`, total('reads'));
    if (isClient) add('backendReadMs', total('read_time'));
  }
  add('backendWriteMs', Number(wal.wal_write_time ?? 0) + Number(wal.wal_sync_time ?? 0));
  return { ...counters, walBytes: Number(wal.wal_bytes), walRecords: Number(wal.wal_records) };
}
