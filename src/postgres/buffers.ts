import { connect, readSql } from './connection';
import type { Server } from './server';

/** Each works in a session of its own, so that the measured one stays as fresh as it was. */
export async function prewarm(server: Server, what: 'catalogs' | 'everything'): Promise<void> {
  await using connection = await connect(server);
  await connection.client.query(readSql('prewarm'), [what === 'everything']);
}

/** Gives the number of the workload's blocks that stayed. */
export async function evictWorkload(server: Server): Promise<number> {
  await using connection = await connect(server, 'postgres');
  await connection.client.query(readSql('evict'));
  const { rows } = await connection.client.query<Record<string, string>>('SHOW patchbench.cached');
  return Number(rows[0]?.['patchbench.cached']);
}
