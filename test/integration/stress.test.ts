/** A question on awkward tables whose rows were open to chance would condemn a sound patch. */
import { attempt, range } from 'es-toolkit';
import { expect, test } from 'vitest';
import { summed } from '../../src/explore/audit/audits';
import { drawFrom } from '../../src/explore/draw';
import { COUNTER, filled } from '../../src/explore/script';
import { awkwardTables, designOf } from '../../src/explore/stress/awkward-tables';
import { chooserFor } from '../../src/explore/stress/chooser';
import { question } from '../../src/explore/stress/questions';
import { describeTables } from '../../src/explore/tables';
import { withStartedServer } from '../../src/measure/ready-server';
import { NO_DATA, openTrials } from '../../src/search/trials';
import { NO_PRIORS } from '../support/generated';
import { onBase } from '../support/survey';

const [ROUNDS, QUESTIONS] = [12, 25];

async function answersOn(client) {
  const [chooser, answers, refusals] = [chooserFor(NO_PRIORS, drawFrom(1)), [], []];
  const ask = (sql) =>
    client.query({ text: sql, rowMode: 'array' }).then((results) => [results].flat().at(-1).rows, String);
  for (const round of range(ROUNDS)) {
    const script = awkwardTables(designOf(chooser));
    for (const [schema, series] of [
      [`up${round}`, '1, :rows'],
      [`down${round}`, ':rows, 1, -1'],
    ]) {
      await client.query(`RESET ALL; CREATE SCHEMA ${schema}; SET search_path = ${schema}`);
      const once = ({ times, ...step }) =>
        times
          ? range(Number(script.variables[times])).map((count) => ({
              sql: step.sql.replaceAll(COUNTER, count),
            }))
          : step;
      for (const { sql, ending } of script.setup.flatMap(once)) {
        const own = sql.replace('1, :rows', series).replace(/ANALYZE$/, '$& t, u');
        const answer = await ask(filled(own, { ...script.variables, rows: '700' }));
        const made = ending ? answer.flat() : [];
        for (const each of [answer, ...(await Promise.all(made.map(ask)))]) {
          if (typeof each === 'string') refusals.push(`${each}: ${sql}`);
        }
      }
    }
    const table = (await describeTables(client, ['t'])).find(({ name }) => name === 't');
    for (const [, asked] of range(QUESTIONS).map(() =>
      attempt(() => question(chooser, NO_PRIORS, script, table)),
    )) {
      if (!asked) continue;
      const [{ sql }] = summed(asked).timed;
      const settings = asked.before.map((step) => `${step.sql};`).join(' ');
      const one = await ask(`RESET ALL; SET search_path = up${round}; ${settings} ${sql}`);
      answers.push({
        sql,
        settings,
        one,
        other: await ask(`RESET ALL; SET search_path = down${round}; ${sql}`),
      });
    }
    await client.query(`DROP SCHEMA up${round}, down${round} CASCADE`);
  }
  return { answers, refusals };
}

test('a question gives the same rows under other plans, on tables that were filled in the other order', async () => {
  const { answers, refusals } = await onBase(async ({ builder, signal }, base) => {
    await using trials = await openTrials(builder, signal);
    const spec = await trials.specFor(NO_DATA, base, { loadedBy: base });
    return await withStartedServer(trials.rig, spec, ({ session }) => answersOn(session.client));
  });
  const answered = answers.filter(({ one }) => Array.isArray(one));
  expect(answered.filter(({ one, other }) => JSON.stringify(one) !== JSON.stringify(other))).toEqual([]);
  expect(answered.length).toBeGreaterThan(0.9 * ROUNDS * QUESTIONS);
  expect(refusals.length, refusals.join('\n')).toBeLessThanOrEqual(ROUNDS);
});
