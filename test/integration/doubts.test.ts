/** The SQL by which the explorer settles a doubt, on a real server. */
import { expect, test } from 'vitest';
import { withErrorCaught } from '../../src/explore/audit/doubts';
import { isSteady } from '../../src/explore/audit/steady';
import { filled, steps, stepsOf } from '../../src/explore/script';
import { withStartedServer } from '../../src/measure/ready-server';
import { NO_DATA, openTrials } from '../../src/search/trials';
import { onBase } from '../support/survey';

const setup = steps(
  `CREATE TABLE "T t" (id int GENERATED ALWAYS AS IDENTITY PRIMARY KEY, a int, b int GENERATED ALWAYS AS (-a) STORED)`,
  'INSERT INTO "T t" (a) SELECT g % 7 FROM generate_series(1, 50) g',
  'CREATE TABLE u (id int REFERENCES "T t" ON DELETE CASCADE)',
  'INSERT INTO u VALUES (1), (2)',
);
const scriptOf = (sql) => ({ variables: { word: "it's" }, setup, before: [], timed: steps(sql) });

test('rows that go by the order of a table or by its plan are not steady, and only bad data counts as refused', async () => {
  await onBase(async ({ builder, signal }, base) => {
    await using trials = await openTrials(builder, signal);
    const spec = await trials.specFor(NO_DATA, base, { loadedBy: base });
    await withStartedServer(trials.rig, spec, async ({ session: { client } }) => {
      async function compare(script) {
        let rows;
        await client.query('BEGIN');
        for (const { sql } of stepsOf(script)) ({ rows } = await client.query(filled(sql, script.variables)));
        await client.query('ROLLBACK');
        return { script, timed: [{ rows: rows.map(Object.values).sort().join(';') }] };
      }
      const steady = async (sql) => isSteady({ compare }, await compare(scriptOf(sql)));
      expect(await steady('SELECT * FROM "T t" LEFT JOIN u USING (id)')).toBe(true);
      expect(await steady('SELECT array_agg(id) FROM "T t"')).toBe(false);
      expect(await steady('SELECT array_agg(a) FROM (SELECT DISTINCT a FROM "T t") s')).toBe(false);

      const refused = async (sql) => (await compare(withErrorCaught(scriptOf(sql)))).timed[0].rows;
      expect(await refused("SELECT :'word'::int")).toBe('true');
      expect(await refused('INSERT INTO u VALUES (99)')).toBe('true');
      expect(await refused("SELECT :'word'")).toBe('false');
      expect(await refused('SELECT novel()')).toBe('false');
    });
  });
});
