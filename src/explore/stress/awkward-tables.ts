/**
 * Two tables with many of the things that break code at once: NULLs, odd and toasted values, partitions, unusual
 * indexes and a past. `u` is plain, and `t` gets its rows. Both keep `id` unique, and every correct server ends up
 * with the same rows in them.
 */
import { range } from 'es-toolkit';
import { oddValuesOf } from '../odd-values';
import { steps, tidied, type Script } from '../script';
import { USUAL_WIDTH, valueOfType } from '../typed-values';
import type { Chooser } from './chooser';

export const AWKWARD = 'awkward tables';

/** With its indexes other than a B-tree. In these, A is the column. */
type Kind = [type: string, suggestedBy: RegExp, indexes: string[]];

const OF_SCALARS = ['hash (A)', 'brin (A) WITH (pages_per_range = 1)'];
const summarised = (name: string): string[] => [
  ...OF_SCALARS,
  `brin (A ${name}_minmax_multi_ops) WITH (pages_per_range = 2)`,
  `brin (A ${name}_bloom_ops) WITH (pages_per_range = 2)`,
];
const INVERTED = ['gin (A)', 'gin (A) WITH (fastupdate = off)'];
const SPATIAL = ['gist (A)', 'gist (A) WITH (buffering = on)', 'spgist (A)'];

const INTEGER: Kind = ['integer', /int4|int32/i, summarised('int4')];
const TEXT: Kind = ['text', /text|varlena|string|collat|abbrev|toast|spg/i, [...OF_SCALARS, 'spgist (A)']];
const KINDS: Kind[] = [
  INTEGER,
  TEXT,
  ['bigint', /int8|int64/i, summarised('int8')],
  ['numeric', /numeric/i, summarised('numeric')],
  ['double precision', /float/i, summarised('float8')],
  ['timestamp with time zone', /timestamp/i, summarised('timestamptz')],
  ['date', /\bdate/i, summarised('date')],
  ['interval', /interval/i, summarised('interval')],
  ['uuid', /uuid/i, summarised('uuid')],
  ['bytea', /bytea/i, OF_SCALARS],
  ['inet', /inet|network/i, [...OF_SCALARS, 'gist (A inet_ops)', 'spgist (A)']],
  ['integer[]', /array|\bgin/i, INVERTED],
  ['text[]', /array|\bgin/i, INVERTED],
  ['jsonb', /jsonb|\bgin/i, [...INVERTED, 'gin (A jsonb_path_ops)']],
  ['tsvector', /tsvector|tsquery|\bgin/i, [...INVERTED, 'gist (A)']],
  ['int4range', /range|gist|spg|inclusion/i, [...SPATIAL, ...OF_SCALARS]],
  ['int4multirange', /multirange/i, ['gist (A)', 'hash (A)']],
  ['point', /point|geo|gist|spg/i, SPATIAL],
];

/** In place of the number that a value is made from. */
const SHAPES = [
  'g',
  'g / 3',
  'g / 40',
  'g % 50',
  'abs(hashint4(g)) % 1000',
  'abs(1000 - g)',
  'least(g, 2000 / g)',
];
/** The rows that are NULL. */
const HOLES = ['g % 10 = 9', 'g / 40 % 7 = 6', 'g % 101 = 100', 'g / 700 % 2 = 1'];
const ORDERS = ['', '', '', ' DESC', ' DESC', ' NULLS FIRST', ' DESC NULLS LAST'];
const METHODS: [string, RegExp][] = [
  ['btree', /btree|_bt_|index/i],
  ['hash', /access\/hash/],
  ['brin', /brin/i],
  ['gin', /\bgin/i],
  ['gist', /\bgist/i],
  ['spgist', /spg/i],
];

const OF_PARTITIONS = /partition|append|child|tupconvert|attmap/i;
const partition = (name: string, bounds: string): string =>
  `CREATE TABLE ${name} PARTITION OF t FOR VALUES ${bounds}`;
const REST = 'CREATE TABLE rest PARTITION OF t DEFAULT';
/** The end of its CREATE TABLE, with its partitions. V and W are values of A. */
const LAYOUTS: [string, RegExp, string[]][] = [
  ['', /heap/i, []],
  ['WITH (fillfactor = 30)', /\bhot|prun(e|ing)|lossy|tbm_/i, []],
  ['WITH (toast_tuple_target = 128)', /toast/i, []],
  [
    'PARTITION BY RANGE (A)',
    OF_PARTITIONS,
    [partition('low', 'FROM (MINVALUE) TO (V)'), partition('high', 'FROM (W) TO (MAXVALUE)'), REST],
  ],
  [
    'PARTITION BY RANGE (A, id)',
    OF_PARTITIONS,
    [
      partition('low', 'FROM (MINVALUE, MINVALUE) TO (V, 30)'),
      partition('mid', 'FROM (V, 30) TO (W, MAXVALUE)'),
      REST,
    ],
  ],
  [
    'PARTITION BY LIST (A)',
    OF_PARTITIONS,
    [partition('one', 'IN (V)'), partition('other', 'IN (W, NULL)'), REST],
  ],
  [
    'PARTITION BY HASH (A)',
    OF_PARTITIONS,
    ['2, REMAINDER 0', '4, REMAINDER 1', '4, REMAINDER 3'].map((bounds, index) =>
      partition(`part${index}`, `WITH (MODULUS ${bounds})`),
    ),
  ],
];

/** Each is drawn once at most. A and B are any columns but `id`. */
const EVENTS: [string, RegExp][] = [
  ['INSERT INTO t SELECT * FROM u WHERE id % 3 = 0 ORDER BY id DESC', /insert|split/i],
  ['UPDATE t SET A = u.A FROM u WHERE u.id = t.id + 7 AND t.id % 4 = 1', /update/i],
  ['UPDATE t SET A = NULL WHERE id % 11 = 0', /update|null/i],
  ['UPDATE t SET A = A; UPDATE t SET B = B WHERE id % 2 = 0', /update|\bhot|prun(e|ing)|dedup|bottom/i],
  ['DELETE FROM t WHERE id % 4 = 2', /delet|dead|kill/i],
  ['DELETE FROM t WHERE id BETWEEN :rows / 9 AND :rows / 2; VACUUM t', /delet|vacuum|recycl|empty/i],
  [
    'MERGE INTO t USING u ON t.id = u.id + 3 WHEN MATCHED AND u.id % 5 = 0 THEN DELETE WHEN MATCHED THEN UPDATE SET A = u.A WHEN NOT MATCHED AND u.id % 3 > 0 THEN INSERT (id, B) VALUES (-u.id, u.B)',
    /merge/i,
  ],
  [
    'CREATE UNIQUE INDEX ON t (id); INSERT INTO t SELECT * FROM u WHERE id % 3 = 1 ON CONFLICT (id) DO UPDATE SET A = coalesce(t.A, excluded.A), B = NULL',
    /conflict|speculative|unique/i,
  ],
  [
    'BEGIN; UPDATE t SET A = NULL WHERE id % 2 = 0; SAVEPOINT s; DELETE FROM t WHERE id % 5 = 0; ROLLBACK TO s; COMMIT',
    /xact|abort|combo|xmax|visib/i,
  ],
  [
    'BEGIN; SELECT count(*) FROM (SELECT FROM t FOR SHARE) s; SAVEPOINT s; UPDATE t SET A = NULL WHERE id % 7 = 0; COMMIT',
    /multi_?xact|lock|xmax/i,
  ],
  ['ALTER TABLE t ADD added int DEFAULT 7', /missing|deform|attr/i],
  ["ALTER TABLE t ADD noted text DEFAULT 'none'", /missing|deform|attr/i],
  ['ALTER TABLE t ALTER id TYPE bigint', /rewrite|cross.?type/i],
  ['VACUUM t', /vacuum|prun(e|ing)|visib|cleanup|summariz/i],
  ['VACUUM FREEZE t', /freez|frozen/i],
  ['VACUUM FULL t', /rewrite|cluster/i],
  ['CREATE INDEX by_value ON t (A); CLUSTER t USING by_value', /rewrite|cluster/i],
  ['REINDEX TABLE t', /build|sort/i],
];

interface Drawn {
  name: string;
  kind: Kind;
}

const numbered = (value: string, number: string): string =>
  value.replace(/\bg\b/g, /^\w+$/.test(number) ? number : `(${number})`);
const usualOf = ({ kind: [type] }: Drawn): string => valueOfType(type) ?? '';
const isOrdered = ({ kind: [type] }: Drawn): boolean => type !== 'point';

function valueOf({ pick, chance }: Chooser, column: Drawn): string {
  const shape = pick(SHAPES);
  const odd = oddValuesOf(column.kind[0]);
  const arms = [
    ...(chance(0.85) ? [`WHEN ${pick(HOLES)} THEN NULL`] : []),
    ...[13, 17, 23].flatMap((every) =>
      odd.length > 0 && chance(0.7) ? `WHEN g % ${every} = 0 THEN ${pick(odd)}` : [],
    ),
  ];
  const usual = numbered(usualOf(column), shape);
  return `${arms.length > 0 ? `CASE ${arms.join(' ')} ELSE ${usual} END` : usual} AS ${column.name}`;
}

function indexOn({ choose, pick, chance }: Chooser, columns: Drawn[]): string {
  const others = columns.flatMap(({ name, kind: [, , indexes] }) =>
    indexes.map((index) => index.replace('A', name)),
  );
  const of = (method: string): string[] => others.filter((index) => index.startsWith(`${method} `));
  const [method] = choose(METHODS.filter(([each]) => each === 'btree' || of(each).length > 0));
  const partial = chance(0.15) ? ' WHERE id % 4 > 0' : '';
  if (method !== 'btree') return `CREATE INDEX ON t USING ${pick(of(method))}${partial}`;
  const names = ['id', ...columns.filter(isOrdered).map(({ name }) => name)];
  const keys = new Set(range(pick([1, 2, 2, 3])).map(() => pick(names)));
  const included = chance(0.25) ? ` INCLUDE (${pick(names)})` : '';
  return `CREATE INDEX ON t (${[...keys].map((key) => key + pick(ORDERS)).join(', ')})${included}${partial}`;
}

function layoutOf({ choose, pick, chance }: Chooser, columns: Drawn[]): string[] {
  const [ending, , partitions] = choose(LAYOUTS);
  // A bound cannot have a subquery.
  const key = pick(columns.filter((each) => isOrdered(each) && !usualOf(each).includes('SELECT')));
  const parts = { A: key.name, V: numbered(usualOf(key), '30'), W: numbered(usualOf(key), '600') };
  // Its partitions then have their columns in other places.
  const made = chance(0.3)
    ? [`CREATE TABLE t (gone text, LIKE u) ${ending}`, 'ALTER TABLE t DROP gone']
    : [`CREATE TABLE t (LIKE u) ${ending}`];
  return [...made, ...partitions].map((sql) =>
    sql.trim().replace(/\b[AVW]\b/g, (part) => parts[part as keyof typeof parts]),
  );
}

function pastOf({ choose, pick }: Chooser, columns: Drawn[], isPartitioned: boolean): string[] {
  // A unique index would need the partition key.
  const possible = EVENTS.filter(([sql]) => !isPartitioned || !sql.includes('UNIQUE'));
  const events = new Set(range(pick([1, 3, 4])).map(() => choose(possible)));
  return [...events].flatMap(([sql]) => {
    const a = pick(columns);
    const b = pick(columns.filter((each) => each !== a));
    return sql.replace(/\b[AB]\b/g, (part) => (part === 'A' ? a : b).name).split('; ');
  });
}

/** It times nothing yet. Some of its steps may be refused, such as an index on values that are too long. */
export function awkwardTables(chooser: Chooser): Script {
  const { choose, pick } = chooser;
  const columns = [INTEGER, TEXT, choose(KINDS), choose(KINDS)].map((kind, index) => ({
    name: 'abcd'.charAt(index),
    kind,
  }));
  const values = columns.map((column) => valueOf(chooser, column));
  const indexes = range(pick([1, 2, 3])).map(() => indexOn(chooser, columns));
  const early = indexes.splice(0, pick([0, 1, 1, 2]));
  const layout = layoutOf(chooser, columns);
  const setup = steps(
    `CREATE TABLE u AS SELECT g AS id, ${values.join(', ')} FROM generate_series(1, :rows) g`,
    ...layout,
    ...early,
    'INSERT INTO t SELECT * FROM u WHERE id % 3 > 0',
    ...indexes,
    ...pastOf(
      chooser,
      columns,
      layout.some((sql) => sql.includes('PARTITION')),
    ),
    pick(['ANALYZE', 'VACUUM ANALYZE']),
  );
  const variables = { rows: pick(['1500', '1500', '4000', '10000']), width: USUAL_WIDTH };
  return tidied({ origin: AWKWARD, variables, setup, before: [], timed: [] });
}
