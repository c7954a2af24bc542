/** What a server holds in the workload's tables and indexes. */
import { hasCode, messageOf } from '../model/errors';
import { connect, readSql } from './connection';
import type { Installation } from './installation';

const LOCK_NOT_AVAILABLE = '55P03';

/** By the server's own count, which reads no table. Its live rows are counted twice if a VACUUM follows the load at once. */
export async function countRows(server: Installation): Promise<number> {
  await using connection = await connect(server);
  const { rows } = await connection.client.query<{ total: string | null }>(
    `SELECT sum(pg_stat_get_tuples_inserted(oid) - pg_stat_get_tuples_deleted(oid)) AS total
     FROM pg_class WHERE oid >= 16384 AND relkind IN ('r', 'm')`,
  );
  return Number(rows[0]?.total);
}

/** The first thing that amcheck finds wrong. What another session has locked is passed over. */
export async function findDamage(server: Installation): Promise<string | undefined> {
  await using connection = await connect(server);
  const { client } = connection;
  await client.query(
    "SET default_transaction_read_only = off; SET statement_timeout = 0; SET lock_timeout = '1s'",
  );
  await client.query('CREATE EXTENSION IF NOT EXISTS amcheck SCHEMA patchbench');
  const { rows: checks } = await client.query<Record<'relation' | 'query', string>>(readSql('verify'));
  for (const { relation, query } of checks) {
    const damage = await client.query<{ msg?: string }>(query).then(
      ({ rows }) => rows[0]?.msg,
      (error: unknown) => (hasCode(error, LOCK_NOT_AVAILABLE) ? undefined : messageOf(error)),
    );
    if (damage) return `${relation}: ${damage}`;
  }
  return undefined;
}
