/** What is made of the statements of the tree's tests. */
import { attempt, countBy, range } from 'es-toolkit';
import { expect, test } from 'vitest';
import { drawFrom } from '../../src/explore/draw';
import { COUNTER, filled, meaningOfStep, steps } from '../../src/explore/script';
import { mutant } from '../../src/explore/stress/mutate';
import { stretchedText } from '../../src/explore/stress/mutate-text';
import { specimensFor } from '../../src/explore/stress/specimens';

const scriptOf = (sql) => ({ origin: 'one.sql', variables: {}, setup: [], before: [], timed: steps(sql) });

function mutantsOf(sql, more = {}) {
  const mutating = {
    ...drawFrom(1),
    columns: [],
    donor: () => "SELECT lent('other')",
    blunders: [],
    abyssal: 0.03,
    ...more,
  };
  return range(400).flatMap(() => mutant(mutating, scriptOf(sql))?.script ?? []);
}
const textsOf = (scripts) => scripts.map(({ timed }) => timed[0].sql);

test('a mutant is one query, whatever its strings have come to hold, and one seed gives the same ones', () => {
  const sql = "SELECT é('it''s; é', 12, ARRAY[1, 2]) -- why";
  const mutants = mutantsOf(sql);
  expect(new Set(textsOf(mutants)).size).toBeGreaterThan(250);
  for (const { setup, timed, variables } of mutants) {
    const values = { long: '1', long2: '2', long3: '3', ...variables };
    for (const step of [...setup, ...timed]) {
      expect(meaningOfStep({ sql: filled(step.sql, values) }).type, step.sql).toBe('SelectStmt');
    }
  }
  expect(mutantsOf(sql)).toEqual(mutants);
});

test('mutants have NULLs, negative and borrowed values, and long ones that keep the script short', () => {
  const mutants = mutantsOf("SELECT own('ab', 5)");
  for (const part of [/NULL/, /\(-\d/, /'other'/, /lent\(/, /:'long'/]) {
    expect(textsOf(mutants).join('\n')).toMatch(part);
  }
  expect(Math.max(...mutants.map(({ variables }) => variables.length ?? 0))).toBeGreaterThan(100_000);
  expect(Math.max(...mutants.map((each) => JSON.stringify(each).length))).toBeLessThan(1000);
});

test('a column gives way to a value of its type, and a token that makes nonsense is left alone', () => {
  const columns = [{ name: 'a', type: 'date', values: ["'2001-02-03'"] }];
  const texts = textsOf(mutantsOf('SELECT t.a FROM t', { columns }));
  expect(texts.filter((sql) => !/^SELECT \(.*::date\) FROM t$/s.test(sql))).toEqual([]);
  const spared = textsOf(mutantsOf('SELECT 7, 8', { blunders: [0, 50] }));
  expect(spared.filter((sql) => sql.endsWith(', 8')).length).toBeLessThan(5);
});

test('a string is stretched to many items and to a great depth, within its own syntax', () => {
  const draw = drawFrom(1);
  const texts = range(300)
    .flatMap(() => [attempt(() => stretchedText(draw, '{"k":[5,6]}'))[1] ?? []])
    .map((parts) => parts.map((part, at) => part.repeat(at % 2 ? 3 : 1).replaceAll(COUNTER, '9')).join(''));
  expect(texts).toEqual(
    expect.arrayContaining(['{"k":[5,5,5,5,6]}', '{"k":[[[5,6]]]}', '{"k":{"k":{"k":[5,6]}}}']),
  );
});

function specimensOf(all) {
  const specimens = specimensFor(drawFrom(1));
  const made = all.map(([sql, key, origin = 'one.sql']) => {
    const specimen = { origin, sql, meaning: meaningOfStep({ sql }), spent: 0 };
    specimens.add(specimen, [{ kind: key.split(' ')[0], key }]);
    return specimen;
  });
  const shareOf = (sql) => countBy(range(500), () => specimens.draw().sql)[sql] / 500;
  return { specimens, made, shareOf };
}

test('the one statement that takes a branch is drawn as often as the many that take another, until it has had its time', () => {
  const { made, shareOf } = specimensOf([
    ['SELECT 0', 'changed rare'],
    ...range(1, 100).map((number) => [`SELECT ${number}`, 'changed usual']),
  ]);
  expect(shareOf('SELECT 0')).toBeCloseTo(0.5, 1);
  made[0].spent = 3000;
  expect(shareOf('SELECT 0')).toBeLessThan(0.15);
});

test('a statement that stays away from the patch is not kept, and one is asked only where its tables are', () => {
  expect(specimensOf([['SELECT 1', 'gain elapsed']]).specimens.draw()).toBeUndefined();
  const { specimens, made } = specimensOf([
    ['UPDATE t SET a = 1', 'changed block'],
    ['SELECT a FROM t', 'changed block'],
    ['SELECT a FROM t, u', 'changed block'],
    ['SELECT b FROM t', 'changed block', 'other.sql'],
  ]);
  expect(new Set(range(30).map(() => specimens.drawBeside(made[0])))).toEqual(new Set([made[1]]));
});
