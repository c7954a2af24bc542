/** Variations of the built-in workloads, as text. test/integration/explore.test.ts runs some. */
import { attempt } from 'es-toolkit';
import { beforeAll, expect, test } from 'vitest';
import { drawFrom } from '../../src/explore/draw';
import { NoEdit } from '../../src/explore/edits';
import { gather } from '../../src/explore/fragments';
import { steps, tidied, under } from '../../src/explore/script';
import { inOneSession } from '../../src/explore/seeds/from-tests';
import { seedsOf } from '../../src/explore/seeds/from-workloads';
import { PLAIN_TABLES } from '../../src/explore/seeds/generated';
import { cutsOf } from '../../src/explore/vary/less';
import { itemsOf } from '../../src/explore/vary/select-list';
import { underSuggested } from '../../src/explore/vary/settings';
import { VARIATIONS, varierFor } from '../../src/explore/vary/vary';
import { psqlScript, workloadText } from '../../src/explore/write-out';
import { loadCatalogue } from '../../src/workload/catalogue';
import { parseWorkload } from '../../src/workload/parse';

const column = (name, type, category, values) => ({
  name,
  type,
  category,
  values,
  isDistinct: name === 'id',
});
const columns = [
  column('id', 'integer', 'N', ['1', '2']),
  column('k', 'integer', 'N', ['1']),
  column('s', 'text', 'S', ["'it''s'"]),
];
const indexes = [{ keys: ['id', 'k'], method: 'btree', operators: [{ name: '=' }] }];
const tables = ['t', 'u'].map((name) => ({ name, columns, indexes, child: name === 'u' ? 'u1' : undefined }));
const priors = {
  favour: () => 1,
  numbers: new Set([100]),
  fragments: new Map(),
  settings: [{ name: 'work_mem', values: ['64kB'], weight: 1 }],
  functions: [{ name: 'repeat', types: ['text', 'integer'], nearness: 0 }],
};
for (const sql of [
  'CREATE SEQUENCE s CACHE 10 INCREMENT 3',
  "SELECT to_char(now(), 'IYYY'), max(x ORDER BY 1 DESC) FROM t",
]) {
  gather(priors.fragments, sql);
}
const on = (...timed) => tidied({ ...PLAIN_TABLES[0], timed: steps(...timed) });

let seeds;
beforeAll(async () => {
  const { workloads } = await loadCatalogue();
  const some = [
    'hash_join',
    'plan_partitions',
    'text_search',
    'update_hot',
    'window_functions',
    'foreign_keys',
  ];
  seeds = workloads
    .filter(({ name }) => some.includes(name))
    .flatMap((each) => seedsOf(each, priors.settings));
});

/** What a kind of variation makes of these scripts, over several draws. */
function made(kind, scripts, draws = 30) {
  const draw = drawFrom(1);
  const make = (script) => attempt(() => VARIATIONS[kind].make({ ...draw, script, tables, priors }));
  return scripts
    .flatMap((script) => Array.from({ length: draws }, () => make(script)))
    .flatMap(([error, varied]) => {
      if (error && !(error instanceof NoEdit)) throw error;
      return varied ? tidied(varied) : [];
    });
}
const textsOf = (kind, script) =>
  made(kind, [script])
    .map((each) => psqlScript(each))
    .join('\n');

test('a workload gives a seed for each statement that it times or checks, with its variables and settings', () => {
  const own = seeds.filter(({ origin }) => origin === 'hash_join');
  expect(own).toHaveLength(6);
  expect(own[0]).toMatchObject({
    variables: { rows: '10000', groups: '1000' },
    shapes: { groups: ['2', '1000000'] },
  });
  expect(own[0].before.map(({ sql }) => sql)).toEqual([
    "SET work_mem = '256MB'",
    'SET enable_mergejoin = off',
    'SET enable_nestloop = off',
  ]);
});

test.each(Object.keys(VARIATIONS))(
  '"%s" applies to some seed, and gives a workload that sets all of its variables',
  (kind) => {
    const scripts = made(
      kind,
      [...seeds, on("SELECT max(s) FROM t WHERE k = 1 AND s ~ 'a'"), on('CREATE SEQUENCE s START 5')],
      2,
    );
    expect(scripts.length).toBeGreaterThan(0);
    for (const script of scripts.slice(0, 12)) {
      const text = workloadText(script, 'Varied');
      expect([...parseWorkload({ name: 'varied', text }).unsetVariables.keys()], text).toEqual([]);
    }
  },
);

test('a list of any length takes two lines, and stays open to further changes', () => {
  const longer = made('longer list', [on("SELECT 1 FROM t WHERE s IN ('5%', '6%')")]).find(({ timed }) =>
    timed[0].sql.includes(':items'),
  );
  expect(psqlScript(longer)).toMatch(
    /format\('''\d%%%1\$s''', i\), ', '\) AS items_list FROM generate_series\(1, :items\) i \\gset/,
  );
  expect(textsOf('condition', longer)).toMatch(/IN \('5%', '6%', :items_list\) AND /);
});

test('a constant argument becomes a column that varies, also in a query that had no table', () => {
  expect(textsOf('a column for a constant', on("SELECT translate(s, 'abc', 'X') FROM t"))).toMatch(
    /'abc' \|\| .* AS c FROM[^]*translate\(s, c, /,
  );
  expect(textsOf('a column for a constant', { ...on("SELECT reverse('abc')"), setup: [] })).toMatch(
    /count\(reverse\(c\)\) FROM inputs/,
  );
});

test('an index is made to cover a query, for one of its conditions, or on what it computes', () => {
  const query = on("SELECT max(l.id) FROM t l WHERE l.k = 1 AND lower(s) > 'a.b' AND id IN (SELECT 1)");
  const indexes = textsOf('an index made for it', query).match(/^CREATE INDEX.*/gm);
  expect([...new Set(indexes)].sort()).toEqual([
    'CREATE INDEX ON t ((lower(s)));',
    "CREATE INDEX ON t (k, id) WHERE lower(s) > 'a.b';",
    'CREATE INDEX ON t (k, s, id);',
    'CREATE INDEX ON t (s, id) WHERE k = 1;',
  ]);
});

test('a pattern gives way to others of its own language', () => {
  const texts = textsOf('another pattern', on("SELECT regexp_replace(s, 'a', 'b') FROM t WHERE s LIKE 'c'"));
  expect(texts).toContain("regexp_replace(s, '.*', 'b') FROM t WHERE s LIKE 'c'");
  expect(texts).toContain("regexp_replace(s, 'a', 'b') FROM t WHERE s LIKE '%#%'");
  expect(texts).not.toMatch(/LIKE '\.|\(s, '%/);
});

test('code that spills a hash table is given little memory, and no sort to escape to', () => {
  const favour = (words) => (words?.test('hashagg_spill_tuple') ? 5 : 1);
  const [first] = underSuggested(on('SELECT k FROM t GROUP BY k'), { ...priors, favour });
  expect(psqlScript(first)).toMatch(/SET work_mem = '64kB';\nSET enable_sort = off;/);
});

test('columns that are compared with each other change together', () => {
  const typed = made('type', [on('SELECT count(*) FROM t WHERE id IN (SELECT k FROM u)')]);
  expect(
    typed.some(({ setup }) => /numeric\)? AS id/.test(setup[0].sql) && /numeric\)? AS k/.test(setup[1].sql)),
  ).toBe(true);
});

test('a table is partitioned by a statement that psql repeats', () => {
  expect(textsOf('partitions', on('SELECT * FROM t'))).toContain(
    `SELECT format('CREATE TABLE part%1$s PARTITION OF t FOR VALUES WITH (MODULUS %2$s, REMAINDER %1$s)', i, :'partitions') FROM generate_series(0, :partitions - 1) i \\gexec`,
  );
});

test('a key that is no number gets a range by one of its values, and a default partition', () => {
  expect(textsOf('partitions', on('SELECT s FROM t'))).toMatch(
    /BY RANGE \(s\);\nCREATE TABLE part0 PARTITION OF t FOR VALUES FROM \(MINVALUE\) TO \('it''s'\);\n.* DEFAULT;/,
  );
});

test('a query is given a condition that all rows pass, though the planner expects few to', () => {
  expect(textsOf('rows that the planner misjudges', on('SELECT s FROM t'))).toContain('WHERE (t.k * 0) = 0');
});

test('a constant becomes empty, negative or of letters that take more bytes', () => {
  const texts = textsOf('an odd constant', on("SELECT lpad(s, 5, 'ab') FROM t"));
  for (const call of ["5, '')", "5, '€€')", "-5, 'ab')"]) expect(texts).toContain(`lpad(s, ${call}`);
});

test('any column of an index may descend, and is searched for a list of its values', () => {
  const indexed = { ...PLAIN_TABLES[1], timed: steps('SELECT * FROM t') };
  expect(textsOf('another order in an index', indexed)).toContain('(k, id DESC)');
  expect(textsOf('through an index', indexed)).toMatch(/\(id\) = ANY .* AND \(k\) = ANY /);
});

test('statements, select-list items and conditions can each be left out, but never all that is timed', () => {
  const cuts = cutsOf(on('SELECT upper(s), lower(s) FROM t WHERE k = 1 AND id > 2')).flatMap(
    (cut) => cut() ?? [],
  );
  expect(cuts.map(({ timed }) => timed[0].sql)).toEqual(
    expect.arrayContaining([
      'SELECT upper(s) FROM t WHERE k = 1 AND id > 2',
      'SELECT upper(s), lower(s) FROM t WHERE id > 2',
      'SELECT upper(s), lower(s) FROM t',
    ]),
  );
  expect(cuts.some(({ setup }) => setup.length === 2)).toBe(true);
});

test("a statement gets the options and arguments that a test's statements have, but none of their names", () => {
  const texts = (sql) =>
    made('a part of a test', [{ ...on(sql), setup: [] }]).map(({ timed }) => timed[0].sql);
  expect(new Set(texts('CREATE SEQUENCE own INCREMENT 5'))).toEqual(
    new Set(['CREATE SEQUENCE own INCREMENT 5 CACHE 10', 'CREATE SEQUENCE own INCREMENT 3']),
  );
  expect(new Set(texts("SELECT to_char(d, 'DD'), max(k) FROM u"))).toContain(
    "SELECT to_char(d, 'IYYY'), max(k) FROM u",
  );
  expect(texts('SELECT max(k) FROM u').join()).not.toMatch(/\(x|FROM t/);
});

test('an aggregate may sort its values, with NULLs first, and drop duplicates', () => {
  const sql = 'SELECT array_agg(s) FROM t';
  const texts = made('another operator, join or aggregate', [on(sql)], 200).map(({ timed }) => timed[0].sql);
  expect(texts).toContain('SELECT array_agg(DISTINCT s ORDER BY s NULLS FIRST) FROM t');
});

test("a test's statement may be run in one session with those that lead up to it", () => {
  const [made, first] = steps('CREATE SEQUENCE s CACHE 10', "SELECT nextval('s')");
  expect(inOneSession({ setup: [made, first], timed: steps("SELECT currval('s')") })).toMatchObject({
    setup: [made],
    before: [first],
  });
  expect(inOneSession({ setup: [made], timed: [first] })).toMatchObject({ setup: [made], before: [first] });
});

test('each item of a select list is tried by itself', () => {
  expect(itemsOf(on('SELECT upper(s), count(*) FROM t')).map(({ timed }) => timed[0].sql)).toEqual([
    'SELECT upper(s) FROM t',
    'SELECT count(*) FROM t',
  ]);
});

test('one seed draws the same variations in the same order, and another draws others', () => {
  function drawn(seed) {
    const varier = varierFor(priors, drawFrom(seed));
    return Array.from({ length: 40 }, () => varier.vary(seeds[0], tables, 2));
  }
  expect(drawn(7)).toEqual(drawn(7));
  expect(drawn(7)).not.toEqual(drawn(8));
});

test("a script leaves the run's own settings and variables alone", () => {
  const given = {
    settings: { work_mem: '1GB', max_parallel_workers_per_gather: '4' },
    variables: { groups: '5' },
  };
  const script = under(
    given,
    seeds.find(({ origin }) => origin === 'hash_join'),
  );
  const text = workloadText(script, 'Found');
  expect(text).not.toMatch(/work_mem|max_parallel|:rows|:groups/);
  expect(text).toContain('\\set own_groups 1000');
  expect(psqlScript(script)).toMatch(
    /^-- The server was started with work_mem=1GB max_parallel_workers_per_gather=4\./,
  );
});
