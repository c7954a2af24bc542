/** The generator, slices of the schema, and sweeps. Real servers have their turn in the integration tests. */
import { range } from 'es-toolkit';
import { expect, test } from 'vitest';
import { drawFrom } from '../../src/explore/draw';
import { steps } from '../../src/explore/script';
import { constantsIn, sweep } from '../../src/query-plans/edges';
import { generateQuery } from '../../src/query-plans/generate/queries';
import { blankTapes, tapesLike } from '../../src/query-plans/generate/tapes';
import { suitesOf } from '../../src/query-plans/given';
import { tableOf } from '../../src/query-plans/schema/sample';
import { slicesFor } from '../../src/query-plans/schema/setup';
import { TABLES } from '../../src/query-plans/schema/tables';
import { describe as meaningOf } from '../../src/sql/meaning';
import { NO_PRIORS } from '../support/generated';
import { makeCase } from '../support/runs';

const tables = TABLES.map((spec) =>
  tableOf(
    spec,
    1000,
    range(100).map((row) => Object.keys(spec.columns).map(() => `${row + 1}`)),
  ),
);
const generate = (tapes, draw) => generateQuery(tables, NO_PRIORS, tapes, draw);
const textOf = ({ before, sql }) => [...before.map((step) => step.sql), sql].join('; ');
function drawn(seed, count) {
  const draw = drawFrom(seed);
  return range(count).flatMap(() => generate(blankTapes(), draw) ?? []);
}

test("every generated statement is one to PostgreSQL's grammar, and says whether it writes", () => {
  const queries = drawn(1, 600);
  expect(queries.length).toBeGreaterThan(550);
  for (const { before, sql, writes } of queries) {
    for (const step of [...before, { sql }]) expect(meaningOf(step.sql).isKnown, step.sql).toBe(true);
    expect(writes, sql).toBe(meaningOf(sql).writes === 'yes' || sql.includes('FOR UPDATE'));
  }
  const joins = queries.map((query) => textOf(query).split(' JOIN ').length);
  expect([Math.min(...joins), Math.max(...joins) >= 12]).toEqual([1, true]);
});

test('a seed gives the same queries, and another gives others', () => {
  expect(drawn(7, 30)).toEqual(drawn(7, 30));
  expect(drawn(8, 30)).not.toEqual(drawn(7, 30));
});

test('a query that is made like another often differs only in its constants', () => {
  const draw = drawFrom(3);
  const shapeOf = (query) => textOf(query).replace(/\b\d+\b/g, '');
  const alike = range(300).filter(() => {
    const tapes = blankTapes();
    const [parent, child] = [generate(tapes, draw), generate(tapesLike(tapes, draw), draw)];
    return parent && child && textOf(parent) !== textOf(child) && shapeOf(parent) === shapeOf(child);
  });
  expect(alike.length).toBeGreaterThan(20);
});

const setupsFor = (sql) =>
  slicesFor({ setup: [], before: [], timed: steps(sql) }).map(({ setup }) =>
    setup.map((step) => step.sql).join('\n'),
  );

test('the leanest slice has what the query names, and no key to a table that it lacks', () => {
  const [lean, ...fuller] = setupsFor('SELECT count(*) FROM items WHERE product = 1');
  expect(lean).toMatch(
    /^CREATE TABLE items AS .* AS product FROM .*\nCREATE INDEX ON items \(product\)\nVACUUM ANALYZE$/,
  );
  expect(fuller.at(-1)).toContain('CREATE INDEX ON items (cost)');
  expect(fuller.join()).not.toContain('REFERENCES');
  expect(setupsFor('SELECT 1 FROM items i JOIN products p ON p.id = i.product')[0]).toContain(
    'REFERENCES products',
  );
});

test('a table that was never analysed is made after ANALYZE, and a view brings its table', () => {
  expect(setupsFor('SELECT 1 FROM imports')[0]).toMatch(/^VACUUM ANALYZE\nCREATE TABLE imports/);
  expect(setupsFor('SELECT 1 FROM paid_orders')[0]).toMatch(
    /^CREATE TABLE orders .* AS paid [^]*CREATE VIEW paid_orders/,
  );
});

test('bounds and limits can be swept, and nothing else', () => {
  const constants = constantsIn(
    "SELECT 5 FROM t WHERE s = 'é' AND a < 70 AND b = 3 AND c BETWEEN 4 AND 9 LIMIT 10",
  );
  expect(constants.map(({ least, value }) => `${least} ${value}`)).toEqual(['0 70', '4 9', '0 10']);
  expect(constants[0].with(1234)).toContain("'é' AND a < 1234 AND b = 3");
});

test.each([
  [[1000, 1200], true],
  [[1200, 30], true],
  [[1000, Infinity], true],
  [[3, 12], true],
  [[1000, 1000], false],
])('a sweep of plans that flip at %j finds a query between the two: %s', async (flips, isFound) => {
  const valueIn = ({ sql }) => Number(/\d+$/.exec(sql)[0]);
  async function explain(query) {
    const plans = flips.map((flip) => [{ text: valueIn(query) < flip ? 'Index Scan' : 'Seq Scan', cost: 1 }]);
    return { query, plans, difference: plans[0][0].text === plans[1][0].text ? 'cost' : 'plan' };
  }
  const seen = await sweep({ name: 'q', before: [], sql: 'SELECT FROM t WHERE a < 20' }, explain);
  expect(!!seen).toBe(isFound);
  if (!seen) return;
  expect(valueIn(seen.query)).toBeGreaterThanOrEqual(Math.min(...flips));
  expect(valueIn(seen.query)).toBeLessThan(Math.max(...flips));
  for (const [side, flip] of [seen.edge.base, seen.edge.patch].entries()) {
    expect(
      flip === undefined ? flips[side] === Infinity : Math.abs(flip - flips[side]) <= 1 + flip / 100,
    ).toBe(true);
  }
});

const planOf = (text) => ({ workloads: [{ name: 'job', text }], cases: [makeCase()] });

test("each of the user's statements is compared after the settings and writes above it", () => {
  const [{ queries }] = suitesOf(
    planOf(
      '-- @before\nSET work_mem = 100;\n-- @measure\nSELECT 1;\nBEGIN;\nDELETE FROM t;\nCOMMIT;\nEXPLAIN ANALYZE SELECT 2;',
    ),
  );
  expect(queries.map(({ name, sql, writes }) => [name, sql, writes])).toEqual([
    ['job, line 4', 'SELECT 1', false],
    ['job, line 6', 'DELETE FROM t', true],
    ['job, line 8', 'SELECT 2', false],
  ]);
  expect(queries[2].before.slice(1).map(({ sql }) => sql)).toEqual(['SET work_mem = 100', 'DELETE FROM t']);
});

test('a workload without a plan is refused', () => {
  expect(() => suitesOf(planOf('-- @measure\nVACUUM;'))).toThrow(
    'job.sql has no query whose plan can be compared',
  );
});
