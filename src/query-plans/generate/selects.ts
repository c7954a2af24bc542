/**
 * What a query makes of its FROM clause. Every correct plan gives the same rows: whatever a LIMIT or a window
 * orders by is all that it returns.
 */
import { range } from 'es-toolkit';
import { required } from '../../explore/edits';
import type { Column } from '../schema/sample';
import { plainCondition } from './plain-conditions';
import {
  choose,
  clausesOf,
  columnOf,
  computed,
  joinColumnOf,
  listOf,
  ORDERED,
  requireRoom,
  type Block,
  type Forms,
  type Relation,
  type Writer,
} from './writer';

/** Its columns are named c1, c2 and so on. */
function select(head: string, columns: Column[], tail: string, rows: number): Relation {
  const list = columns.map(({ sql }, index) => `${sql} AS c${index + 1}`).join(', ');
  const outputs = columns.map((column, index) => ({ ...column, sql: `c${index + 1}` }));
  return { sql: `${head} ${list} ${tail}`, columns: outputs, rows };
}

/** The block's key, and up to two more. */
function keysOf(writer: Writer, block: Block, counts = [1, 1, 2, 2, 3]): Column[] {
  const keys = [block.key];
  const count = Math.min(
    writer.shape.pick(counts),
    block.columns.filter(({ type }) => ORDERED.includes(type)).length,
  );
  while (keys.length < count) keys.push(columnOf(writer, block, ORDERED, ...keys));
  return keys;
}

function orderOf({ shape }: Writer, keys: Column[]): string {
  const way = shape.pick(['', '', '', '', ' DESC', ' DESC', ' NULLS FIRST']);
  return (shape.chance(0.3) ? keys.toReversed() : keys).map(({ sql }) => sql + way).join(', ');
}

function limitOf({ shape, value }: Writer): [clause: string, rows: number] {
  const rows = value.pick([1, 1, 10, 10, 100, 1000]);
  const clauses = [`LIMIT ${rows}`, `LIMIT ${rows} OFFSET 20`, `FETCH FIRST ${rows} ROWS WITH TIES`];
  return [shape.pick(clauses, (each) => (each === clauses[0] ? 12 : 1)), rows];
}

function grouped(keys: Column[], { rows }: Block): { keys: Column[]; rows: number } {
  const [first] = keys as [Column];
  return keys.length > 1
    ? { keys, rows }
    : { keys: [{ ...first, fanOut: 1 }], rows: Math.ceil(rows / first.fanOut) };
}

export function aggregateOf(writer: Writer, block: Block): Column {
  const column = columnOf(writer, block);
  const [{ sql }, { shape }] = [column, writer];
  const forms: [number, () => Column][] = [
    [8, () => computed('count(*)')],
    [2, () => computed(`count(${sql})`)],
    [3, () => (column.type === 'int' ? computed(`sum(${sql})`) : computed('count(*)'))],
    [4, () => ({ ...column, domain: undefined, sql: `${shape.pick(['min', 'max'])}(${sql})` })],
    [1.5, () => computed(`count(DISTINCT ${sql})`)],
    [1.5, () => computed(`cardinality(array_agg(${sql} ORDER BY ${sql}))`)],
    [0.7, () => computed(`count(*) FILTER (WHERE ${plainCondition(writer, block)})`)],
    [
      0.3,
      () => ({ ...column, domain: undefined, sql: `percentile_disc(0.5) WITHIN GROUP (ORDER BY ${sql})` }),
    ],
  ];
  return shape.pick(forms, ([weight]) => weight)[1]();
}

const SELECTS: Forms<Block, Relation> = {
  'pull_?up|placeholder|offset': [
    5,
    (w, block) => {
      const keys = keysOf(w, block, [2, 3]);
      // Below an outer join, these are no longer what they say.
      const more = w.shape.chance(0.3)
        ? [computed(w.shape.pick(['1', `(${block.key.sql} IS NULL)::int`]), [0, 1])]
        : [];
      return select(
        'SELECT',
        [...keys, ...more],
        clausesOf(block) + w.shape.pick(['', '', '', ' OFFSET 0']),
        block.rows,
      );
    },
  ],
  'group|agg|having': [
    7,
    (w, block) => {
      const { keys, rows } = grouped(keysOf(w, block), block);
      const aggregates = range(w.shape.pick([1, 1, 2])).map(() => aggregateOf(w, block));
      const having = w.shape.chance(0.25)
        ? ` HAVING ${plainCondition(w, { ...block, columns: [...keys, computed('count(*)')].map((each) => ({ ...each, values: [] })) })}`
        : '';
      const order = w.shape.chance(0.35)
        ? ` ORDER BY ${orderOf(w, keys)}${w.shape.chance(0.6) ? ' LIMIT 10' : ''}`
        : '';
      const by = listOf(w.shape.chance(0.4) ? keys.toReversed() : keys);
      return select(
        'SELECT',
        [...keys, ...aggregates],
        `${clausesOf(block)} GROUP BY ${by}${having}${order}`,
        rows,
      );
    },
  ],
  'grouping.?set|rollup': [
    1,
    (w, block) => {
      const keys = keysOf(w, block, [2, 2, 3]);
      const by = `${w.shape.pick(['ROLLUP', 'CUBE', 'GROUPING SETS'])} (${listOf(keys)})`;
      const columns = [...keys, aggregateOf(w, block), computed(`grouping(${block.key.sql})`, [0, 1])];
      return select('SELECT', columns, `${clausesOf(block)} GROUP BY ${by}`, block.rows * 2);
    },
  ],
  distinct: [
    4,
    (w, block) => {
      const { keys, rows } = grouped(keysOf(w, block), block);
      if (keys.length > 1 && w.shape.chance(0.35)) {
        return select(
          `SELECT DISTINCT ON (${block.key.sql})`,
          keys,
          `${clausesOf(block)} ORDER BY ${listOf(keys)}`,
          rows,
        );
      }
      const order = w.shape.chance(0.3) ? ` ORDER BY ${orderOf(w, keys)} ${limitOf(w)[0]}` : '';
      return select('SELECT DISTINCT', keys, clausesOf(block) + order, rows);
    },
  ],
  'limit|fraction|startup|pathkey|sort|order': [
    8,
    (w, block) => {
      const keys = keysOf(w, block);
      const [limit, rows] = w.shape.chance(0.8) ? limitOf(w) : ['', block.rows];
      return select(
        'SELECT',
        keys,
        `${clausesOf(block)} ORDER BY ${orderOf(w, keys)} ${limit}`.trimEnd(),
        rows,
      );
    },
  ],
  'orderbyop|knn|gist': [
    0.4,
    (w, block) => {
      const distance = computed(`${columnOf(w, block, ['point']).sql} <-> point(500, 500)`);
      required(w.depth === 0);
      return select('SELECT', [distance], `${clausesOf(block)} ORDER BY 1 LIMIT 5`, 5);
    },
  ],
  'window|run_?condition|wfunc': [
    4,
    (w, block) => {
      const keys = keysOf(w, block, [1, 2, 2]);
      const [first, second] = (w.shape.chance(0.3) ? keys.toReversed() : keys) as [Column, Column?];
      const over = `${second ? `PARTITION BY ${first.sql} ` : ''}ORDER BY ${orderOf(w, [second ?? first])}`;
      const calls = [
        `${w.shape.pick(['row_number()', 'row_number()', 'rank()', 'dense_rank()', 'count(*)'])} OVER (${over})`,
        ...(w.shape.chance(0.25)
          ? [
              `count(*) OVER (${w.shape.pick(['', `PARTITION BY ${first.sql}`, `ORDER BY ${block.key.sql}`])})`,
            ]
          : []),
      ];
      return select(
        'SELECT',
        [...keys, ...calls.map((call) => computed(call))],
        clausesOf(block),
        block.rows,
      );
    },
  ],
  'union|setop|set.operation|append': [
    4,
    (w, block) => {
      required(w.depth <= 2);
      const operator = w.shape.pick([
        'UNION ALL',
        'UNION ALL',
        'UNION',
        'UNION',
        'INTERSECT',
        'EXCEPT',
        'EXCEPT ALL',
      ]);
      const blocks = [
        block,
        ...range(w.shape.pick([1, 1, 2])).map(() => w.innerBlock(required(block.key.domain))),
      ];
      const arms = blocks.map((each) => select('SELECT', [each.key], clausesOf(each), each.rows));
      const [limit, rows] = w.shape.chance(0.35) ? limitOf(w) : ['', block.rows * blocks.length];
      const isBracketed = w.shape.chance(0.15);
      const texts = arms.map(({ sql }) => (isBracketed ? `(${sql} ORDER BY 1)` : sql));
      return {
        ...(arms[0] as Relation),
        sql: texts.join(` ${operator} `) + (limit && ` ORDER BY 1 ${limit}`),
        rows,
      };
    },
  ],
  'subplan|initplan|sublink|target': [
    1.5,
    (w, block) => {
      requireRoom(w);
      const outer = joinColumnOf(w, block);
      const inner = w.innerBlock(outer.domain);
      required(inner.key.isIndexed);
      const value = aggregateOf(w, inner);
      const sql = `(SELECT ${value.sql} ${clausesOf(inner, `${inner.key.sql} = ${outer.sql}`)})`;
      const order = w.shape.chance(0.4) ? ` ORDER BY ${listOf([block.key, outer])} LIMIT 10` : '';
      return select('SELECT', [block.key, outer, { ...value, sql }], clausesOf(block) + order, block.rows);
    },
  ],
  'srf|ProjectSet|returns.?set': [
    0.6,
    (w, block) => {
      const order = w.shape.pick(['', ` ORDER BY ${block.key.sql}`, ` GROUP BY ${block.key.sql}`]);
      return select(
        'SELECT',
        [block.key, computed('generate_series(1, 2) + 1')],
        clausesOf(block) + order,
        block.rows * 2,
      );
    },
  ],
};

export function selectOf(writer: Writer, block: Block): Relation {
  return choose(writer, SELECTS, block);
}
