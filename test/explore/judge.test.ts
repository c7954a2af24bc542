/** What the explorer makes of counts, which are made up here. */
import { expect, onTestFinished, test, vi } from 'vitest';
import { isDefined } from '../../src/explore/defined';
import { ratioIn, shownRatioOf } from '../../src/explore/differences';
import { drawFrom } from '../../src/explore/draw';
import { looksWrong } from '../../src/explore/hand-over';
import { patienceWith } from '../../src/explore/lab';
import { emptyPool } from '../../src/explore/pool';
import { exponentOf, growthOf, refine } from '../../src/explore/refine';
import { steps } from '../../src/explore/script';
import { byWords } from '../../src/explore/seeds/by-words';
import { signalsOf } from '../../src/explore/signals';
import { noWork } from '../../src/explore/work-counter';
import { workloadText } from '../../src/explore/write-out';
import { sitesIn } from '../../src/meson/work-counting';
import { growthText } from '../../src/report/explored';

const script = (timed, more = {}) => ({
  origin: 'own',
  variables: {},
  setup: [],
  before: [],
  timed: steps(timed),
  ...more,
});
const reading = (passes, more) => ({ ...noWork(), passes, rows: 'same', memory: 1e6, ...more });
const trialOf = (sql, base, patch) => ({
  script: script(sql),
  timed: [reading(1e6, base), reading(1e6, patch)],
});

test('a lead is shrunk to what matters, grown until it would be felt, and given its order of growth', async () => {
  const lead = script('SELECT slow(a), other(a) FROM t WHERE a > :low', {
    variables: { rows: '100', parts: '10', low: '5' },
    setup: steps('CREATE TABLE t AS SELECT :rows + :parts AS a', 'CREATE TABLE idle (a int)'),
    before: steps('SET jit = off'),
  });
  const refiner = {
    isHurried: () => false,
    async compare(candidate) {
      const { rows, parts } = candidate.variables;
      const { sql } = candidate.timed[0];
      const base = 1000 * (Number(parts) + Number(rows) / 100) * (sql.includes('other') ? 2 : 1);
      const runs = rows && parts && sql.includes('FROM t');
      const timed = runs
        ? [reading(base), reading(base + (sql.includes('slow') ? 100 * parts ** 2 : 0))]
        : undefined;
      return { script: candidate, timed, loadPasses: 0, spent: 1 };
    },
  };
  const refined = await refine(refiner, lead, 'elapsed', 1);
  expect(refined.script).toMatchObject({
    setup: [lead.setup[0]],
    before: [],
    timed: steps('SELECT slow(a) FROM t'),
  });
  expect(ratioIn(refined, 'elapsed')).toBeGreaterThan(8);
  expect(refined.timed[1].passes).toBeGreaterThan(2e7);
  expect(growthText(await growthOf(refiner, refined, 'elapsed'))).toBe(
    'linear in parts on the base, quadratic with the patch',
  );
});

test.each([
  [2, /^INSERT INTO t .*generate_series/],
  [1.2, /^COPY/],
])("a loss of 3x on a test's rows and %dx on generated ones is loaded by %s", async (ratio, load) => {
  const lead = script('SELECT slow(a) FROM t', {
    variables: {},
    setup: [{ sql: 'CREATE TABLE t (a int)' }, { sql: 'COPY t FROM STDIN', copyData: '1\n'.repeat(200) }],
  });
  const refiner = {
    isHurried: () => false,
    tables: async () => [{ name: 't', columns: [{ name: 'a', type: 'integer', values: ['1'] }] }],
    async compare(candidate) {
      const [, { sql = '', copyData = '' } = {}] = candidate.setup;
      const isSlow = candidate.timed[0].sql.includes('slow');
      const loss = copyData.length >= 200 ? 3 : sql.startsWith('INSERT') ? ratio : 1;
      const timed = [reading(1e8), reading(1e8 * (isSlow ? loss : 1))];
      return { script: candidate, timed, loadPasses: 0, spent: 1 };
    },
  };
  expect((await refine(refiner, lead, 'elapsed', 1)).script.setup[1].sql).toMatch(load);
});

test('a loss too large to wait for is made smaller in all its sizes, and is not taken for a hang', async () => {
  const refiner = {
    isHurried: () => false,
    async compare(candidate, budget) {
      const { rows = 1, parts = 1 } = candidate.variables;
      const passes = 1e4 + (rows * parts) ** 2;
      const stopped = reading(budget.timed, { ending: { kind: 'over' } });
      const timed = [reading(1e4), passes > budget.timed ? stopped : reading(passes)];
      return { script: candidate, timed, loadPasses: 0, spent: timed[1].passes / 3e5 };
    },
  };
  const lead = script('SELECT slow(:rows, :parts)', { variables: { rows: '4000', parts: '4000' } });
  const refined = await refine(refiner, lead, 'elapsed', 1);
  expect(refined.timed[1].ending).toBeUndefined();
  expect(ratioIn(refined, 'elapsed')).toBeGreaterThan(8);
});

test('a function that does several times the work is a lead, though the whole is cheaper', () => {
  const site = { functions: ['changed'] };
  const code = { watched: [new Map(), new Map([[site, { id: 'new', place: {} }]])] };
  const swollen = (blocks) =>
    signalsOf(
      script('SELECT 1'),
      [
        reading(1e5, { byFunction: new Map(Object.entries({ walk: 10, steady: 9000, rare: 1 })) }),
        reading(0.99e5, {
          byFunction: new Map(Object.entries({ walk: 109, steady: 9500, rare: 9 })),
          blocks,
        }),
      ],
      code,
    ).filter(({ kind }) => kind === 'swollen');
  expect(swollen(new Map([[site, 1]]))).toEqual([
    { kind: 'swollen', key: 'swollen walk', value: Math.log2(0.001) },
  ]);
  expect(swollen(new Map())).toEqual([]);
});

test.each([
  [[100, 101, 103], 0],
  [[110, 120, 140], 1],
  [[6, 9, 21], 2],
  [[0, 0, 0], 0],
])('costs of %j grow with the exponent %d', (costs, exponent) => {
  expect(exponentOf(costs)).toBe(exponent);
});

test('sides that did different jobs have no ratio, and one that was stopped gives a bound only if that is large', () => {
  const over = { ending: { kind: 'over' } };
  const ratios = [
    trialOf('SELECT 1', {}, { passes: 3e6, rows: 'other' }),
    trialOf('SELECT 1', {}, { passes: 3e6, ending: { kind: 'error' } }),
    trialOf('SELECT 1', over, { passes: 3e6, ...over }),
    trialOf('SELECT 1', {}, { passes: 1.8e6, ...over }),
    trialOf('SELECT 1', {}, { passes: 3e6, ...over }),
    trialOf('EXPLAIN SELECT 1', {}, { passes: 3e6, rows: 'other' }),
  ].map((trial) => Math.round(ratioIn(trial, 'elapsed')));
  expect(ratios).toEqual([1, 1, 1, 1, 3, 3]);
});

test.each([
  ['SELECT a FROM t', true],
  ['SELECT count(*) FROM (SELECT a FROM t ORDER BY a OFFSET 0) s', true],
  ['SELECT a FROM t ORDER BY b LIMIT 1', false],
  ['SELECT array_agg(a) FROM t', false],
  ['SELECT sum(a::float8) FROM t', false],
  ['SELECT sum(sqrt(a)) FROM t', false],
  ['SELECT a::float8 FROM t', true],
  ['SELECT a, random() FROM t', false],
  ["SELECT g, nextval('s') FROM generate_series(1, 9) g", true],
  ["SELECT a, nextval('s') FROM t", false],
  ["SELECT g, h, nextval('s') FROM generate_series(1, 9) g, generate_series(1, 9) h", false],
  ["SELECT pg_relation_size('t')", false],
  ["SELECT 't'::regclass::oid", false],
  ['SELECT tableoid FROM t', false],
  ["SELECT tableoid::regclass, '12'::oid FROM t", true],
])('whether every correct server gives the same rows for %s', (sql, isSame) => {
  expect(isDefined(script(sql))).toBe(isSame);
});

test.each([
  ['INSERT INTO t SELECT random() FROM generate_series(1, 9)', true],
  ['INSERT INTO t SELECT a FROM t LIMIT 1', false],
  ['INSERT INTO t SELECT a FROM u', true],
  ['INSERT INTO t SELECT a FROM u ON CONFLICT DO NOTHING', false],
  ['CREATE TABLE t (id serial, a int); INSERT INTO t (a) SELECT a FROM u', false],
  ['UPDATE t SET a = a + 1', true],
  ['UPDATE t SET a = u.a FROM u', false],
])('whether every correct server holds the same rows after %s', (sql, isSame) => {
  expect(isDefined(script('SELECT * FROM t', { setup: steps(...sql.split('; ')) }))).toBe(isSame);
});

test("other rows and errors are not held against a patch that changes the tests' results, but a crash is", () => {
  const endings = [
    { kind: 'error', code: '22012' },
    { kind: 'error', code: 'XX000' },
    { kind: 'crash' },
    { kind: 'over' },
  ];
  const trials = [{ rows: 'other' }, ...endings.map((ending) => ({ ending }))].map((patch) =>
    trialOf('SELECT 1', {}, patch),
  );
  expect(trials.map((trial) => looksWrong(trial, false))).toEqual([
    'rows',
    'fault',
    'fault',
    'fault',
    undefined,
  ]);
  expect(trials.map((trial) => looksWrong(trial, true))).toEqual([
    undefined,
    undefined,
    'fault',
    'fault',
    undefined,
  ]);
  const crash = { ending: { kind: 'crash' } };
  expect(looksWrong(trialOf('SELECT 1', crash, crash), false)).toBeUndefined();
});

test('the pool keeps what is clearly better or much cheaper, and turns from an entry that has had its time', () => {
  const [pool, sized] = [emptyPool(), script('SELECT :rows', { variables: { rows: '1' } })];
  const signal = (value, key = 'loss wal') => [{ kind: 'loss', key, value }];
  const [tired, fresh] = [60_000, 0].map((spent) => ({ script: sized, cost: 100, spent }));
  pool.add(tired, signal(1), 0);
  const isNews = (value, cost, of = sized) => pool.newsIn(signal(value), of, cost).length > 0;
  expect([isNews(1.1, 100), isNews(1.5, 100), isNews(1, 30), isNews(1.5, 100, script('SELECT 1'))]).toEqual([
    false,
    true,
    true,
    false,
  ]);
  pool.add(fresh, signal(0, 'loss size'), 0);
  const draw = drawFrom(1);
  expect(
    Array.from({ length: 50 }, () => pool.next(draw)).filter((entry) => entry === fresh).length,
  ).toBeGreaterThan(45);
});

test('tests are ranked by the rare words that they share with a diff', () => {
  const texts = new Map(
    Object.entries({
      other: 'select from table',
      own: '-- Summarizing indexes\nselect from table',
      near: 'create index on table',
    }),
  );
  expect(byWords('if (doSummarize) index_table();', texts)).toEqual(['own', 'near', 'other']);
});

test('a block has the lines of its instructions, also those that were inlined, and a comparison is no block', () => {
  const listing = `0000000000001000 <outer>:
outer():
/w/build/../source/src/a.c:10
    1000:\tcall   9000 <__sanitizer_cov_trace_pc>
inner():
/w/build/../source/src/include/b.h:3 (discriminator 1)
inlined by /w/build/../source/src/a.c:11 (outer)
    1005:\tcall   9010 <__sanitizer_cov_trace_const_cmp4>
outer():
/w/build/../source/src/a.c:12
    100a:\tret`;
  expect(sitesIn(listing)).toEqual([
    {
      address: 0x1005,
      isComparison: false,
      functions: ['outer', 'inner'],
      lines: ['src/a.c:10', 'src/include/b.h:3', 'src/a.c:11', 'src/a.c:12'],
    },
    {
      address: 0x100a,
      isComparison: true,
      functions: ['inner', 'outer'],
      lines: ['src/include/b.h:3', 'src/a.c:11'],
    },
  ]);
});

test('a query that is repeated is executed once beforehand, so that hint bits are no loss in WAL', () => {
  const textOf = (sql) =>
    workloadText(
      { variables: { times: '20' }, setup: [], before: [], timed: [{ sql, times: 'times' }] },
      'A find',
    );
  expect(textOf('SELECT a FROM t')).toMatch(/\nSELECT a FROM t;\n\n-- @measure/);
  expect(textOf('DELETE FROM t')).not.toContain('\nDELETE');
});

test('a kilobyte against nothing counts for less than an index that is ten times the size', () => {
  expect(shownRatioOf([0, 1000], 'wal')).toBe(2);
  expect(shownRatioOf([50_000, 500_000], 'index_size')).toBe(10);
  expect(shownRatioOf([0.2, 0.6], 'elapsed')).toBeCloseTo(3);
});

test.each([
  ['COMMIT;', true],
  ['', false],
])('a procedure whose loop ends in "%s" is spared the wait for the disk: %s', (ending, isSpared) => {
  const body = `BEGIN FOR i IN 1..9999 LOOP INSERT INTO t VALUES (i); ${ending} END LOOP; END`;
  const setup = steps(`CREATE PROCEDURE work() LANGUAGE plpgsql AS $$ ${body} $$`);
  const script = { origin: '', variables: {}, setup, before: [], timed: steps('CALL work()') };
  expect(workloadText(script, '').includes('SET synchronous_commit = off')).toBe(isSpared);
});

test('a side that waits is given up on soon after the other has finished, and sides that both work are given a minute', async () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const never = new Promise(() => undefined);
  const secondsFor = async (works) => {
    const began = Date.now();
    using patience = patienceWith(works);
    const ended = patience.ends.then(() => Date.now());
    await vi.runAllTimersAsync();
    return ((await ended) - began) / 1000;
  };
  expect([await secondsFor([Promise.resolve(), never]), await secondsFor([never, never])]).toEqual([12, 60]);
});
