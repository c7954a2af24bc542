import { connect, queryRow } from './connection';
import { DATABASE, type Site } from './installation';
import { readSql } from './sql';

/** Each works in a session of its own, so that the measured one stays as fresh as it was. */
export async function prewarm(site: Site, what: 'catalogs' | 'everything'): Promise<void> {
  await using connection = await connect(site, DATABASE);
  await connection.client.query(readSql('prewarm'), [what === 'everything']);
}

/** Gives the number of the workload's blocks that stayed. */
export async function evictWorkload(site: Site): Promise<number> {
  await using connection = await connect(site, 'postgres');
  await connection.client.query(readSql('evict'));
  const { cached } = (await queryRow(
    connection,
    "SELECT current_setting('patchbench.cached') AS cached",
  )) as { cached: string };
  return Number(cached);
}
