/** Conditions on the columns of a relation, with constants from their data. */
import { range } from 'es-toolkit';
import { quoted, required } from '../../explore/edits';
import type { Column } from '../schema/sample';
import type { ColumnType } from '../schema/tables';
import {
  choose,
  columnOf,
  literal,
  ORDERED,
  quantileOf,
  rawValueOf,
  shareOf,
  valueOf,
  type Forms,
  type Relation,
  type Writer,
} from './writer';

type Make = Forms<Relation, string>[string][1];

/** On one column. Where there are several texts, one is drawn. */
function on(
  types: ColumnType[],
  texts: (name: string, writer: Writer, column: Column) => string | string[],
): Make {
  return (writer, relation) => {
    const column = columnOf(writer, relation, types);
    return writer.shape.pick([texts(column.sql, writer, column)].flat());
  };
}

function valuesOf(writer: Writer, column: Column, counts = [2, 3, 5, 5, 12, 40]): string[] {
  return range(writer.value.pick(counts)).map(() => valueOf(writer, column));
}

/** Two columns of one table, with the values that one row has. */
function ofOneRow(writer: Writer, relation: Relation): [Column, string][] {
  const first = columnOf(writer, relation);
  const beside = relation.columns.filter(({ sql }) => sql.split('.')[0] === first.sql.split('.')[0]);
  // Columns that go together stand together.
  const next = writer.column.chance(0.6) ? beside[beside.indexOf(first) + 1] : undefined;
  const second =
    next && ORDERED.includes(next.type) ? next : columnOf(writer, { columns: beside }, ORDERED, first);
  const row = Math.floor(writer.value.uniform() * first.values.length);
  return [first, second].map((column) => [column, literal(writer, column, required(column.values[row]))]);
}

const PLAIN: Forms<Relation, string> = {
  'eqsel|eq_const|MCV|equivalence': [10, on(ORDERED, (c, w, column) => `${c} = ${valueOf(w, column)}`)],
  'neqsel|negat|DistinctExpr': [
    2,
    on(ORDERED, (c, w, column) => {
      const value = valueOf(w, column);
      return ['<>', '<>', '<>', 'IS DISTINCT FROM', 'IS NOT DISTINCT FROM'].map(
        (is) => `${c} ${is} ${value}`,
      );
    }),
  ],
  'ineq|histogram|variable_range': [
    10,
    on(ORDERED, (c, w, column) => {
      const [operator, share] = [w.shape.pick(['<', '>', '<=', '>=']), shareOf(w)];
      return `${c} ${operator} ${quantileOf(w, column, operator.startsWith('<') ? share : 1 - share)}`;
    }),
  ],
  'RangeQuery|range.?clause|lobound': [
    4,
    on(ORDERED, (c, w, column) => {
      const share = shareOf(w);
      const start = w.value.uniform() * (1 - share);
      return `${c} BETWEEN ${quantileOf(w, column, start)} AND ${quantileOf(w, column, start + share)}`;
    }),
  ],
  'ScalarArray|saop': [
    4,
    on(
      ORDERED,
      (c, w, column) =>
        `${c} ${w.shape.pick(['IN', 'IN', 'IN', 'NOT IN'])} (${valuesOf(w, column).join(', ')})`,
    ),
  ],
  VALUES: [
    1,
    on(
      ['int', 'text'],
      (c, w, column) => `${c} IN (VALUES (${valuesOf(w, column, [2, 4, 10]).join('), (')}))`,
    ),
  ],
  'or_?clause|or_?arg|BitmapOr': [
    2,
    on(ORDERED, (c, w, column) => {
      const arms = valuesOf(w, column, [2, 3, 8, 25]).map((value) => `${c} = ${value}`);
      return `(${arms.join(' OR ')})`;
    }),
  ],
  'NullTest|null_?frac|notnull': [4, on(ORDERED, (c) => [`${c} IS NULL`, `${c} IS NOT NULL`])],
  'dependenc|statext|extended|clauselist': [
    5,
    (w, relation) =>
      ofOneRow(w, relation)
        .map(([{ sql }, value]) => `${sql} ${w.shape.pick(['=', '=', '=', '=', '<='])} ${value}`)
        .join(' AND '),
  ],
  RowCompare: [
    1,
    (w, relation) => {
      const pairs = ofOneRow(w, relation);
      const [names, values] = [pairs.map(([{ sql }]) => sql), pairs.map(([, value]) => value)];
      return `(${names.join(', ')}) ${w.shape.pick(['>', '<=', '='])} (${values.join(', ')})`;
    },
  ],
  'eval_const|inline|expression|indexprs': [
    4,
    on(['int'], (c, w, column) => {
      const value = rawValueOf(w, column);
      return [
        `${c} % 100 = ${Number(value) % 100}`,
        `${c} % 100 = ${Number(value) % 100} AND ${c} % 10 = ${Number(value) % 10}`,
        `${c} + 0 < ${value}`,
        `twice(${c}::int) < ${value}`,
        `${c} + random() * 0 < ${value}`,
        `${c} = twice(${Math.floor(Number(value) / 2)})`,
        `${c} = ${value}::bigint`,
        `${c} = (SELECT ${value})`,
        `${c} < (SELECT ${value})`,
        `${value} > ${c}`,
        `${c} = ${c}`,
        `coalesce(${c}, 0) = ${value}`,
        `${c} = coalesce(NULL, greatest(${value}, 0))`,
        `nullif(${c}, ${value}) IS NULL`,
        `CASE WHEN 1 = 1 THEN ${c} ELSE 0 END = ${value}`,
        `CASE ${c} WHEN ${value} THEN true ELSE false END`,
        `${c} = ANY (ARRAY[${value}, ${value} + 1])`,
        `${c} = (ARRAY[${value}, 0])[1]`,
        `${c}::text = '${value}'`,
        `ROW(${c}, 1) IS NOT NULL`,
      ];
    }),
  ],
  'qual_?cost|procost|order_qual': [0.7, on(['int'], (c) => `costly(${c}::int)`)],
  'like|pattern|prefix|regex': [
    4,
    on(['text'], (c, w, column) => {
      const value = rawValueOf(w, column);
      const start = value.slice(0, w.value.pick([1, 2, 3, 5]));
      return [
        `${c} LIKE '${start}%'`,
        `${c} LIKE '${start}%'`,
        `${c} LIKE '%${start}%'`,
        `${c} NOT LIKE '${start}_%'`,
        `${c} ILIKE '${start}%'`,
        `${c} ~ '^${start}'`,
        `starts_with(${c}, '${start}')`,
        `lower(${c}) = '${value}'`,
        `${c}::varchar COLLATE "C" < '${start}'`,
      ];
    }),
  ],
  'bool(test|var|ean)': [
    3,
    on(['bool'], (c) => [
      c,
      `NOT ${c}`,
      `NOT ${c}`,
      `${c} = false`,
      `${c} IS FALSE`,
      `${c} IS NOT TRUE`,
      `${c} IS TRUE`,
    ]),
  ],
  'stable|estimate_expression': [
    1,
    on(['date'], (c, w, column) => {
      const day = quoted(rawValueOf(w, column));
      return [`${c} = to_date(${day}, 'YYYY-MM-DD')`, `${c} > date ${day} - interval '3 days'`];
    }),
  ],
  'array|gin': [
    2,
    on(['int[]'], (c, w, column) => {
      const [a, b] = [rawValueOf(w, column), rawValueOf(w, column)];
      return [`${c} @> '{${a}}'`, `${c} && '{${a},${b}}'`, `${c} @> '{${a},${b}}'`, `${a} = ANY (${c})`];
    }),
  ],
  'rangesel|range_?(contain|type|bound)|gist': [
    2,
    on(['int4range', 'int'], (c, w, column) => {
      const start = Number(rawValueOf(w, column));
      const span = `int4range(${start}, ${start + Math.ceil(3000 * shareOf(w))})`;
      return column.type === 'int'
        ? `${c}::int <@ ${span}`
        : [`${c} @> ${start}`, `${c} && ${span}`, `${c} << ${span}`];
    }),
  ],
  'json|matchingsel|gin': [1, on(['jsonb'], (c, w, column) => `${c} @> ${quoted(rawValueOf(w, column))}`)],
  'tsquery|tsvector|gin': [
    1,
    on(['tsvector'], (c, w, column) => {
      const [a, b] = [rawValueOf(w, column), rawValueOf(w, column)];
      return [a, `${a} & ${b}`, `${a} | ${b}`, `${a}:*`].map((query) => `${c} @@ '${query}'::tsquery`);
    }),
  ],
  'inet|network|spg': [
    1,
    on(['inet'], (c, w, column) => {
      const value = rawValueOf(w, column);
      return [`${c} <<= '${value}/${w.value.pick([12, 16, 20, 24])}'`, `${c} < '${value}'`];
    }),
  ],
  'gist|areasel|contsel': [
    0.7,
    on(
      ['point'],
      (c, w, column) => `${c} <@ circle(point '${rawValueOf(w, column)}', ${Math.ceil(500 * shareOf(w))})`,
    ),
  ],
  'clause_selectivity|varRelid': [
    1.5,
    (w, relation) => {
      const first = columnOf(w, relation);
      return `${first.sql} ${w.shape.pick(['=', '<', '>=', '<>'])} ${columnOf(w, relation, [first.type], first).sql}`;
    },
  ],
  'tid(scan|range|qual)|ctid': [
    0.7,
    (w, relation) => {
      const { sql, values } = columnOf(w, relation);
      required(values.length > 0 && !/\.c\d+$/.test(sql));
      const [c, block] = [sql.replace(/\w+$/, 'ctid'), w.value.pick([0, 1, 3, 20])];
      return w.shape.pick([
        `${c} <= '(${block},9)'`,
        `${c} = '(${block},1)'`,
        `(${c} = '(0,2)' OR ${c} IN ('(${block},1)', '(0,3)'))`,
      ]);
    },
  ],
  'pseudoconstant|dummy|gating': [
    0.4,
    (w) => w.shape.pick(['1 = 0', '(SELECT true)', "now() > '2000-01-01'"]),
  ],
};

export function plainCondition(writer: Writer, relation: Relation): string {
  return choose(writer, PLAIN, relation);
}
