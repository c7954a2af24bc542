/** The search for faults, on made-up trials. test/integration/stress.test.ts puts its questions to a server. */
import { range } from 'es-toolkit';
import { expect, test } from 'vitest';
import { inFull, isSummed, summed } from '../../src/explore/audit/audits';
import { isDefined } from '../../src/explore/defined';
import { drawFrom } from '../../src/explore/draw';
import { shrink, withoutListedRows } from '../../src/explore/shrink';
import { steps } from '../../src/explore/script';
import { PLAIN_TABLES } from '../../src/explore/seeds/generated';
import { awkwardTables, designOf } from '../../src/explore/stress/awkward-tables';
import { chooserFor } from '../../src/explore/stress/chooser';
import { roundsOf } from '../../src/explore/stress/rounds';
import { specimensFor } from '../../src/explore/stress/specimens';
import { stressFor } from '../../src/explore/stress/stress';
import { trimmed } from '../../src/explore/stress/trim';
import { HARDSHIPS, walksOf } from '../../src/explore/stress/walks';
import { cutsOf } from '../../src/explore/vary/less';
import { VARIATIONS, varierFor } from '../../src/explore/vary/vary';
import { psqlScript } from '../../src/explore/write-out';

const priors = { favour: () => 1, settings: [], numbers: new Set(), functions: [], fragments: new Map() };
const columns = ['id', 'a', 'k'].map((name) => ({
  name,
  type: 'integer',
  category: 'N',
  values: ['1', '2'],
}));
const tables = [{ name: 't', columns, indexes: [] }];
const SEED = { ...PLAIN_TABLES[0], timed: steps('SELECT count(*) FROM t WHERE k = 1') };
const textOf = ({ setup }) => setup.map(({ sql }) => sql).join(';\n');

/** `outcomeOf` says how a candidate goes. Each takes 10 ms. */
function stressing(outcomeOf = () => ({})) {
  const [draw, tried, checked] = [drawFrom(1), [], []];
  const entry = { script: SEED, tables, cost: 10 };
  const signals = [{ kind: 'changed', key: 'changed block' }];
  const tryout = {
    cost: 0,
    suspects: [],
    pool: { held: new Map([['changed block', { ...signals[0], entry }]]), qualityOf: () => 1 },
    note: ({ setup, variables }) =>
      variables.rows > 100 && setup.some(({ sql }) => sql.includes('TABLE t')) ? signals : [],
    check: async (script) => void checked.push(script),
    async try(script) {
      tried.push(script);
      tryout.cost += 10;
      return {
        isLoaded: true,
        isWhole: true,
        signals,
        tables: comparer.tables,
        nearness: 1,
        ...outcomeOf(script, tried),
      };
    },
  };
  const comparer = {
    tables: async () => tables,
    compare: async (script) => ({ script, timed: [{}, {}], cost: 1, spent: 0 }),
  };
  const [varier, specimens] = [varierFor(priors, draw), specimensFor(draw)];
  return { comparer, tryout, tried, checked, priors, draw, varier, specimens, goesOn: async () => true };
}

test('a form is drawn more often once it has come near the patch, or if the diff speaks of it', () => {
  const shareOf = (wanted, chooser, forms) =>
    range(300).filter(() => {
      const isIt = chooser.choose(forms) === wanted;
      chooser.close()(Number(isIt && wanted === 'near'));
      return isIt;
    }).length / 300;
  expect(shareOf('near', chooserFor(priors, drawFrom(1)), ['near', 'far', 'further'])).toBeGreaterThan(0.8);
  const named = ['named', /gin/];
  expect(shareOf(named, chooserFor({ favour: () => 5 }, drawFrom(1)), [named, 'other'])).toBeGreaterThan(0.8);
});

test('awkward tables come in every layout and with every kind of index, and can be cut down to a plain one', () => {
  const chooser = chooserFor(priors, drawFrom(1));
  const scripts = range(80).map(() => ({
    ...awkwardTables(designOf(chooser)),
    timed: steps('SELECT * FROM t'),
  }));
  const all = scripts.map(textOf).join('\n');
  for (const part of [
    'BY RANGE',
    'BY LIST',
    'BY HASH',
    'DESC',
    ...['hash', 'brin', 'gin', 'gist', 'spgist'],
  ]) {
    expect(all).toContain(` ${part}`);
  }
  const partitioned = scripts.find((script) => textOf(script).includes('PARTITION'));
  const cuts = cutsOf(partitioned).flatMap((cut) => cut() ?? []);
  expect(cuts.map(textOf).some((text) => text.includes('TABLE t') && !text.includes('PARTITION'))).toBe(true);
});

test('a round goes on without the step that both sides refuse, and asks on one load', async () => {
  const own = stressing(({ setup }, tried) =>
    tried.length > 1 ? {} : { isLoaded: false, refused: [setup[2]] },
  );
  expect(await roundsOf(own)()).toBe(1);
  const [first, ...rest] = own.tried;
  expect(rest.length).toBeGreaterThan(30);
  expect(new Set(rest.map(textOf))).toEqual(new Set([textOf({ setup: first.setup.toSpliced(2, 1) })]));
  expect(rest.every((script) => isSummed(script) && isDefined(script))).toBe(true);
});

test('tables that have come near the patch, where few do, are taken up again with other values', async () => {
  const isRare = (script) => /::inet.*USING spgist \([cd]\)/s.test(textOf(script));
  const own = stressing((script) => ({ nearness: Number(isRare(script)) }));
  const round = roundsOf(own);
  for (let rounds = 0; rounds < 300 && !own.tried.some(isRare); rounds++) await round();
  own.tried.length = 0;
  for (let rounds = 0; rounds < 20; rounds++) await round();
  expect(new Set(own.tried.filter(isRare).map(({ setup }) => setup[0].sql)).size).toBeGreaterThan(5);
});

test('where the diff speaks of workers, questions are asked once more with real ones', async () => {
  const own = stressing();
  await roundsOf({ ...own, priors: { ...priors, favour: () => 5 } })();
  expect(own.checked.length).toBeGreaterThan(10);
  for (const { before } of own.checked) {
    expect(textOf({ setup: before })).toContain('max_parallel_workers = 2');
  }
});

test('a summed question can be shown in full, and is no longer vouched for once it has been varied', () => {
  const sql = 'SELECT id FROM t ORDER BY id LIMIT 3';
  const script = summed({ ...SEED, timed: steps(sql) });
  expect(inFull(script)).toMatchObject({ timed: steps(sql), definedSql: sql });
  expect(isDefined(varierFor(priors, drawFrom(1)).vary(script, tables, 1, 'duplicates').script)).toBe(false);
});

test('a walk may start from no more rows and tables than the way into the patch needs', async () => {
  const { script } = await trimmed(stressing(), { script: SEED, tables, cost: 10 });
  expect(script.variables).toEqual({ rows: '600' });
  expect(textOf(script)).not.toContain('TABLE u');
});

test('a walk keeps each hardship under which the patch still runs, and no other', async () => {
  expect(Object.keys(VARIATIONS)).toEqual(expect.arrayContaining(Object.keys(HARDSHIPS)));
  const lengthAfter = async (outcome) => {
    const own = stressing(() => outcome);
    await walksOf(own)();
    return JSON.stringify(own.tried.at(-1)).length - JSON.stringify(own.tried[0]).length;
  };
  expect(await lengthAfter({})).toBeGreaterThan(200 + (await lengthAfter({ signals: [] })));
});

test.each([
  [false, 0.3],
  [true, 0.1],
])('with a lead to a loss: %s, it takes %d of the time', async (hasLead, share) => {
  const own = stressing();
  const stress = stressFor(own);
  for (let turns = 0; turns < 300; turns++) {
    own.tryout.cost += 50;
    await stress.take(hasLead);
  }
  expect((10 * own.tried.length) / own.tryout.cost).toBeCloseTo(share, 1);
});

test("a test's listed rows give way to as many generated ones as the fault needs", async () => {
  const setup = [
    { sql: 'CREATE TABLE t (id int)' },
    { sql: 'COPY t FROM STDIN', copyData: '1\n'.repeat(100) },
  ];
  const refiner = {
    isHurried: () => false,
    compare: async (script) => ({ script, spent: 1 }),
    tables: async () => tables,
  };
  const given = { script: { ...SEED, variables: {}, setup } };
  const { script } = await withoutListedRows(refiner, given, (trial) => trial.script.variables.rows > 200);
  expect(script.variables).toEqual({ rows: '400' });
  expect(textOf(script)).toMatch(
    /^CREATE TABLE[^;]*;\nINSERT INTO t .* generate_series\(1, :rows\) g;\nVACUUM/,
  );
  expect(await withoutListedRows(refiner, given, () => false)).toBe(given);
});

test('where other rows would get another plan, the plan is held', async () => {
  const setup = [
    { sql: 'CREATE TABLE t (id int)' },
    { sql: 'COPY t FROM STDIN', copyData: '1\n'.repeat(100) },
  ];
  const plan = ['Merge Left Join', 'Index Only Scan using i on t'].map((name) => ({ name }));
  const refiner = {
    isHurried: () => true,
    compare: async (script) => ({ script, spent: 1, timed: [{ plan }] }),
    tables: async () => tables,
  };
  const settingsOf = ({ before }) => before.map(({ sql }) => sql).join();
  const { script } = await withoutListedRows(refiner, { script: { ...SEED, setup } }, (trial) =>
    settingsOf(trial.script).includes('enable_hashjoin = off'),
  );
  expect(textOf(script)).not.toContain('COPY');
  expect(settingsOf(script)).toMatch(/enable_nestloop = off.*enable_sort = off/);
  expect(settingsOf(script)).not.toMatch(/mergejoin|indexscan/);
});

test('where a fault needs one of the listed rows, the others go, as far as a short script if time is up', async () => {
  const copyData = range(600)
    .map((number) => `${number}\n`)
    .join('');
  const script = { ...SEED, variables: {}, setup: [{ sql: 'COPY t FROM STDIN', copyData }] };
  const refiner = { isHurried: () => false, compare: async (each) => ({ script: each, spent: 1 }) };
  const small = await shrink(refiner, { script }, (trial) => /^417$/m.test(trial.script.setup[0]?.copyData));
  expect(small.script.setup[0].copyData).toBe('417\n');
  const late = await shrink({ ...refiner, isHurried: () => true }, { script }, (trial) =>
    /^417$/m.test(trial.script.setup[0]?.copyData),
  );
  expect(late.script.setup[0].copyData.split('\n').length).toBeLessThan(25);
});

test("a fault's script draws the same values each time", () => {
  const setup = steps('CREATE TABLE t AS SELECT random() AS k');
  expect(psqlScript({ ...SEED, setup })).toContain('SET seed = 0.5;\nCREATE TABLE t');
  expect(psqlScript({ ...SEED, setup: [] })).not.toContain('seed');
});
