/**
 * Two tables with many of the things that break code at once: NULLs, odd and toasted values, partitions, unusual
 * indexes and a past. `u` is plain, and `t` gets its rows. Both keep `id` unique, and every correct server ends up
 * with the same rows in them.
 */
import { range } from 'es-toolkit';
import type { Variables } from '../../workload/statements';
import { COUNTER, steps, tidied, type Script, type Step } from '../script';
import { USUAL_WIDTH, valueOfType } from '../typed-values';
import { awkwardValue, numbered } from './awkward-values';
import type { Chooser } from './chooser';
import { pastOf } from './past';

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
  ['smallint', /int2|int16|align/i, summarised('int2')],
  ['bigint', /int8|int64/i, summarised('int8')],
  ['numeric', /numeric/i, summarised('numeric')],
  ['double precision', /float/i, summarised('float8')],
  ['real', /float4/i, summarised('float4')],
  ['character(30)', /bpchar/i, OF_SCALARS],
  ['bit varying', /varbit/i, ['brin (A) WITH (pages_per_range = 1)']],
  ['timestamp with time zone', /timestamp/i, summarised('timestamptz')],
  ['date', /\bdate/i, summarised('date')],
  ['interval', /interval/i, summarised('interval')],
  ['uuid', /uuid/i, summarised('uuid')],
  ['bytea', /bytea/i, OF_SCALARS],
  ['inet', /inet|network|inclusion/i, [...OF_SCALARS, 'gist (A inet_ops)', 'spgist (A)']],
  ['integer[]', /array|\bgin/i, INVERTED],
  ['text[]', /array|\bgin/i, INVERTED],
  ['jsonb', /jsonb|\bgin/i, [...INVERTED, 'gin (A jsonb_path_ops)']],
  ['tsvector', /tsvector|tsquery|\bgin/i, [...INVERTED, 'gist (A)']],
  ['int4range', /range|gist|spg|inclusion/i, [...SPATIAL, ...OF_SCALARS]],
  ['int4multirange', /multirange/i, ['gist (A)', 'hash (A)']],
  ['point', /point|geo|gist|spg/i, SPATIAL],
  ['box', /box|geo|gist|spg|inclusion/i, [...SPATIAL, 'brin (A) WITH (pages_per_range = 1)']],
];

export const ORDERS = ['', '', '', ' DESC', ' DESC', ' NULLS FIRST', ' DESC NULLS LAST'];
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
  [
    'PARTITION BY HASH (A, id)',
    OF_PARTITIONS,
    [partition(`part${COUNTER}`, `WITH (MODULUS :partitions, REMAINDER ${COUNTER})`)],
  ],
];

/** Columns before the drawn ones, of every alignment. Their NULLs fill more than one byte of a row's bitmap. */
const PADS: [string, RegExp, string[]][] = [
  ...range(3).map((index): [string, RegExp, string[]] => [`no pads ${index}`, /$^/, []]),
  [
    'pads',
    /align|deform|attcacheoff|natts|bitmap|attnum/i,
    ['bool', 'int8', 'text', 'int2', 'float8', 'int4', 'text'].map(
      (type, index) => `nullif(g % ${index + 2}, 1)::${type} AS pad${index}`,
    ),
  ],
];
const ROWS = ['300', '1500', '1500', '1500', '4000', '4000', '10000', '25000'];
const MOST_INDEXES = 3;
const LONG = { rows: '700', width: '300' };

interface Drawn {
  name: string;
  kind: Kind;
}

const usualOf = ({ kind: [type] }: Drawn): string => valueOfType(type) ?? '';
const isOrdered = ({ kind: [type] }: Drawn): boolean => !['point', 'box'].includes(type);

function indexOn({ choose, pick, chance }: Chooser, columns: Drawn[]): string {
  const others = columns.flatMap(({ name, kind: [type, suggestedBy, indexes] }) =>
    indexes.map((index) => [`${index} of ${type}`, suggestedBy, index.replace('A', name)] as const),
  );
  const of = (method: string): typeof others => others.filter(([index]) => index.startsWith(`${method} `));
  const [method] = choose(METHODS.filter(([each]) => each === 'btree' || of(each).length > 0));
  const partial = chance(0.15) ? ' WHERE id % 4 > 0' : '';
  if (method !== 'btree') {
    const [index = '', other = ''] = range(2).map(() => choose(of(method))[2]);
    const isWider = ['brin', 'gin', 'gist'].includes(method) && chance(0.35);
    const first = isWider ? `${/\((.*?)\)/.exec(other)?.[1]}, ` : '';
    return `CREATE INDEX ON t USING ${index.replace('(', `(${first}`)}${partial}`;
  }
  const names = ['id', ...columns.filter(isOrdered).map(({ name }) => name)];
  const keys = new Set(range(pick([1, 2, 2, 3])).map(() => pick(names)));
  const computed = chance(0.12) ? [`(left(${pick(names)}::text, 9))`] : [];
  const included = chance(0.25) ? ` INCLUDE (${pick(names)})` : '';
  return `CREATE INDEX ON t (${[...computed, ...keys].map((key) => key + pick(ORDERS)).join(', ')})${included}${partial}`;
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
  const stored = chance(0.25)
    ? [`ALTER TABLE t ALTER b SET STORAGE ${pick(['external', 'external', 'main'])}`]
    : [];
  return [...made, ...partitions, ...stored].map((sql) =>
    sql.trim().replace(/\b[AVW]\b/g, (part) => parts[part as keyof typeof parts]),
  );
}

const TIMES = ['while empty', 'once filled', 'at last'] as const;
type Time = (typeof TIMES)[number];

/** The parts of the two tables, each of which can be drawn anew. */
export interface Design {
  columns: Drawn[];
  values: string[];
  pads: string[];
  indexes: string[];
  /** For each of those. */
  builtWhen: Time[];
  layout: string[];
  past: Step[];
  variables: Variables;
}

/** One that is `like` another has its columns, and about half of its other parts. */
export function designOf(chooser: Chooser, like?: Design): Design {
  const { choose, pick, chance } = chooser;
  const kept = <Part extends keyof Design>(part: Part, probability = 0.5): Design[Part] | undefined =>
    like && chance(probability) ? like[part] : undefined;
  const columns =
    like?.columns ??
    [INTEGER, TEXT, choose(KINDS), choose(KINDS)].map((kind, index) => ({
      name: 'abcd'.charAt(index),
      kind,
    }));
  const layout = kept('layout') ?? layoutOf(chooser, columns);
  const isPartitioned = layout.some((sql) => sql.includes('PARTITION'));
  const names = columns.map(({ name }) => name);
  return {
    columns,
    values: columns.map(
      (column, at) =>
        kept('values', 0.3)?.[at] ??
        `${awkwardValue(chooser, usualOf(column), column.kind[0])} AS ${column.name}`,
    ),
    pads: kept('pads') ?? choose(PADS)[2],
    indexes:
      kept('indexes', 0.8) ?? range(1 + pick(range(MOST_INDEXES))).map(() => indexOn(chooser, columns)),
    builtWhen: range(MOST_INDEXES).map(() => pick(TIMES, (time) => (time === 'at last' ? 1 : 2))),
    layout,
    past: (layout === like?.layout && kept('past', 0.8)) || pastOf(chooser, names, isPartitioned),
    variables: kept('variables') ?? (chance(0.12) ? LONG : { rows: pick(ROWS), width: USUAL_WIDTH }),
  };
}

/** It times nothing yet. Some of its steps may be refused, such as an index on values that are too long. */
export function awkwardTables({ values, pads, indexes, builtWhen, layout, past, variables }: Design): Script {
  const built = (time: Time): string[] => indexes.filter((_, at) => builtWhen[at] === time);
  const filling = steps(
    `CREATE TABLE u AS SELECT g AS id, ${[...pads, ...values].join(', ')} FROM generate_series(1, :rows) g`,
    ...layout,
    ...built('while empty'),
    'INSERT INTO t SELECT * FROM u WHERE id % 3 > 0',
    ...built('once filled'),
  );
  for (const step of filling.filter(({ sql }) => sql.includes(COUNTER))) step.times = 'partitions';
  return tidied({
    origin: 'awkward tables',
    variables: { ...variables, partitions: '70' },
    setup: [...filling, ...past, ...steps(...built('at last'))],
    before: [],
    timed: [],
  });
}
