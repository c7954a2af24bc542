import { range } from 'es-toolkit';
import { drawFrom } from '../../src/explore/draw';
import { withStartedServer } from '../../src/measure/ready-server';
import { generateQuery } from '../../src/query-plans/generate/queries';
import { blankTapes } from '../../src/query-plans/generate/tapes';
import { undoing } from '../../src/query-plans/query';
import { sampleTables } from '../../src/query-plans/schema/sample';
import { schemaWorkload } from '../../src/query-plans/schema/setup';

export const NO_PRIORS = { favour: () => 1, settings: [] };

/** The statements that explain a query, and leave the session as it was. */
export const explaining = ({ before, sql }) => [
  'BEGIN',
  ...before.map((step) => step.sql),
  `EXPLAIN ${sql}`,
  'ROLLBACK',
  ...undoing(before),
];

/** Queries as they are drawn for a patch that gives no hint. One that the base cannot plan has its `error`. */
export async function generatedOn(trials, base, count, seed = 1) {
  const spec = await trials.specFor(schemaWorkload(), base, { loadedBy: base });
  return withStartedServer(trials.rig, spec, async ({ session: { client } }) => {
    const [tables, draw] = [await sampleTables(client), drawFrom(seed)];
    const queries = range(count).flatMap(() => generateQuery(tables, NO_PRIORS, blankTapes(), draw) ?? []);
    for (const query of queries) {
      await client.query(explaining(query).join('; ')).catch(async ({ message }) => {
        query.error = message;
        await client.query('ROLLBACK; DEALLOCATE ALL');
      });
    }
    return queries;
  });
}
