/** A running server's WAL, by the names that the server itself gives its record types. */
import { noop } from 'es-toolkit';
import * as z from 'zod';
import { queryRow, type Connection } from '../../postgres/connection';
import { openWalReader, UNREAD } from './wal-reader';

const shapeSchema = z.object({
  timeline: z.int(),
  pageBytes: z.int(),
  segmentBytes: z.int(),
  position: z.number(),
});
export const FLUSHED = "(pg_current_wal_flush_lsn() - '0/0')::float8";
const SHAPE = `SELECT timeline_id AS timeline, wal_block_size AS "pageBytes", bytes_per_wal_segment AS "segmentBytes",
  ${FLUSHED} AS position FROM pg_control_checkpoint(), pg_control_init()`;
const INSPECT = `CREATE EXTENSION IF NOT EXISTS pg_walinspect SCHEMA patchbench;
  SELECT set_config('search_path', extnamespace::regnamespace::text, false) FROM pg_extension WHERE extname = 'pg_walinspect'`;
const NAME = `SELECT resource_manager || '/' || record_type AS name FROM pg_get_wal_record_info('0/0'::pg_lsn + $1::numeric)`;

export interface WalTypes extends Disposable {
  /** Bytes since the last call. */
  readUpTo(position: number): Promise<[name: string, bytes: number][]>;
}

/** It writes a little WAL itself, and so belongs before the counters' first reading. */
export async function openWalTypes(connection: Connection, dataFolder: string): Promise<WalTypes> {
  const { client } = connection;
  // Without it, a type goes by its numbers.
  await client.query(INSPECT).catch(noop);
  const { position: start, ...shape } = shapeSchema.parse(await queryRow(connection, SHAPE));
  const reader = openWalReader(dataFolder, shape, start);
  const names = new Map([[UNREAD, 'other']]);
  async function nameOf(type: number, position: number): Promise<string> {
    const answer = names.has(type)
      ? undefined
      : await client.query<{ name: string }>(NAME, [position]).catch(noop);
    if (answer?.rows[0]) names.set(type, answer.rows[0].name);
    return names.get(type) ?? `rmgr ${type >> 8}/0x${(type & 0xff).toString(16)}`;
  }
  return {
    async readUpTo(position) {
      const named: [string, number][] = [];
      for (const [type, total] of reader.readUpTo(position)) {
        named.push([await nameOf(type, total.position), total.bytes]);
      }
      return named;
    },
    [Symbol.dispose]: () => reader[Symbol.dispose](),
  };
}
