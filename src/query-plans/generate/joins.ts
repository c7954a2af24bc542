/** FROM clauses: tables and what else gives rows, joined on their keys. */
import { range } from 'es-toolkit';
import { required } from '../../explore/edits';
import type { Column, Table } from '../schema/sample';
import { condition } from './conditions';
import { plainCondition } from './plain-conditions';
import {
  choose,
  columnOf,
  computed,
  joinColumnOf,
  rawValueOf,
  requireRoom,
  type Block,
  type Forms,
  type Relation,
  type Writer,
} from './writer';

/** With the column that it is to be joined by. */
interface Source extends Relation {
  key: Column;
  /** It refers to what it is joined to, and needs no condition. */
  isLateral?: boolean;
}

/** `to` is the column that it will be joined to. */
type Wanted = { domain?: string; to?: Column };

const MOST_ROWS = 150_000;
/** A condition is taken to keep this share of the rows. */
const KEPT = 0.5;

function aliased(columns: Column[], alias: string): Column[] {
  return columns.map((column) => ({ ...column, sql: `${alias}.${column.sql}` }));
}

export function tableSource(writer: Writer, { domain }: Wanted, from?: string, only?: Table): Source {
  const fits = (column: Column): boolean => !domain || column.domain === domain;
  const table = writer.table.pick(
    writer.tables.filter((each) => each === (only ?? each) && each.columns.some(fits)),
    ({ spec }) =>
      spec.parts
        ? Math.sqrt(writer.favour(OF_PARTS))
        : spec.name === 'orders'
          ? 5
          : spec.isNeverAnalysed
            ? 1
            : 2,
  );
  const alias = writer.alias(table.spec.name.charAt(0));
  const columns = aliased(table.columns, alias);
  const key = columnOf(writer, { columns: columns.filter(fits) });
  return { sql: `${from ?? table.spec.name} ${alias}`, columns, rows: table.rows, key };
}
const OF_PARTS = /partition|append|inherit|child/i;

function derived(writer: Writer, select: Relation, from = `(${select.sql})`): Source {
  const alias = writer.alias('s');
  const columns = aliased(select.columns, alias);
  return { sql: `${from} ${alias}`, columns, rows: select.rows, key: required(columns[0]) };
}

function subquery(writer: Writer, { domain }: Wanted): Relation {
  requireRoom(writer);
  return writer.innerSelect(writer.innerBlock(domain));
}

/** A few of the values that it will be joined to, in a column `c1`. */
function listed(writer: Writer, { to }: Wanted, write: (values: string[]) => string): Source {
  const column = required(to?.type === 'int' && to);
  const values = range(writer.value.pick([1, 2, 5, 20])).map(() => rawValueOf(writer, column));
  const columns = [{ ...column, sql: 'c1', values: [], fanOut: 1 }];
  const source = derived(writer, { sql: '', columns, rows: values.length }, write(values));
  return { ...source, sql: `${source.sql}(c1)` };
}

const SOURCES: Forms<Wanted, Source> = {
  table: [30, (w, wanted) => tableSource(w, wanted)],
  'subquery|pull_?up|push_?down|placeholder': [8, (w, wanted) => derived(w, subquery(w, wanted))],
  'cte|materiali': [
    2,
    (w, wanted) => {
      const [select, name] = [subquery(w, wanted), w.alias('w')];
      w.ctes.push(`${name} AS ${w.shape.pick(['', 'MATERIALIZED ', 'MATERIALIZED '])}(${select.sql})`);
      return derived(w, select, name);
    },
  ],
  'lateral|memoize|param': [
    2.5,
    (w, { to }) => {
      requireRoom(w);
      const [outer, block] = [required(to), w.innerBlock(to?.domain)];
      required(block.key.isIndexed);
      const select = w.innerSelect({ ...block, where: [`${block.key.sql} = ${outer.sql}`, ...block.where] });
      return { ...derived(w, select, `LATERAL (${select.sql})`), isLateral: true };
    },
  ],
  'result|empty|phv|placeholder': [
    0.7,
    (w, wanted) => {
      const { to } = wanted;
      const isLateral = w.shape.chance(0.5);
      const source = listed(w, wanted, ([first]) =>
        isLateral ? `LATERAL (SELECT ${to?.sql} + 1)` : `(SELECT ${first})`,
      );
      return { ...source, isLateral };
    },
  ],
  VALUES: [0.7, (w, wanted) => listed(w, wanted, (values) => `(VALUES (${values.join('), (')}))`)],
  'unnest|array_length|function': [
    0.7,
    (w, wanted) => listed(w, wanted, (values) => `unnest(ARRAY[${values.join(', ')}])`),
  ],
  'series|function|prorows': [
    1,
    (w, wanted) => {
      const rows = w.value.pick([2, 5, 30, 1000, 20_000]);
      return {
        ...listed(w, wanted, ([first]) => `generate_series(${first}, ${Number(first) + rows})`),
        rows,
      };
    },
  ],
  'security|inline_set|tablesample': [
    1,
    (w, wanted) => {
      const from = w.shape.pick(['paid_orders', 'orders_after(100)', 'orders']);
      const source = tableSource(
        w,
        wanted,
        from,
        required(w.tables.find(({ spec }) => spec.name === 'orders')),
      );
      const sampling =
        from === 'orders' ? ` TABLESAMPLE system (${w.value.pick([1, 20])}) REPEATABLE (1)` : '';
      return {
        ...source,
        sql: source.sql + sampling,
        columns: source.columns.map((each) => ({ ...each, values: [] })),
      };
    },
  ],
  'recursive|worktable': [
    0.4,
    (w, { domain }) => {
      required(!domain || domain === 'customer');
      const name = w.alias('w');
      w.ctes.push(
        `${name}(c1, c2) AS (SELECT id, 1 FROM customers WHERE id < ${w.value.pick([3, 30, 300])} UNION ${w.shape.pick(['', 'ALL '])}SELECT id, c2 + 1 FROM customers JOIN ${name} ON referrer = c1)`,
      );
      const columns = [{ ...computed('c1'), domain: 'customer', fanOut: 2 }, computed('c2')];
      return derived(w, { sql: '', columns, rows: 500 }, name);
    },
  ],
};

/** Joins one more source. `isOnly`: it may be a part of no further join, so it may stand after a comma. */
function joined(writer: Writer, left: Block, isOnly: boolean): Block {
  const { shape } = writer;
  const to = joinColumnOf(writer, left);
  const wanted = { domain: to.domain, to };
  const own = writer.tables.find(({ columns }) => columns.some(({ values }) => values === to.values));
  let right = shape.chance(0.08 * writer.favour(SELF))
    ? tableSource(writer, wanted, undefined, own)
    : choose(writer, SOURCES, wanted);
  if (!right.isLateral && shape.chance(0.12)) {
    const inner = joined(writer, { ...right, where: [] }, false);
    right = { ...inner, sql: `(${inner.sql})`, key: right.key };
  }
  // Both have the rest of a key of two columns.
  const twins = [to, right.key].map(({ sql }) => sql.replace(/\.order_id$/, '.line'));
  const hasTwins = twins.every((sql) => sql.endsWith('.line')) && shape.chance(0.7);
  const rows = left.rows * (hasTwins ? 1 : Math.min(right.key.fanOut, right.rows));
  required(rows <= MOST_ROWS);

  const columns = [...left.columns, ...right.columns];
  const both = { ...left, columns, rows: Math.max(rows, left.rows) };
  const kind = shape.pick(
    ['JOIN', 'LEFT JOIN', 'RIGHT JOIN', 'FULL JOIN', ','],
    (each) => ({ JOIN: 10, 'LEFT JOIN': 6, ',': isOnly ? 2 : 0 })[each] ?? (right.isLateral ? 0 : 0.8),
  );
  const on = [
    right.isLateral ? 'true' : `${right.key.sql} = ${to.sql}`,
    ...(hasTwins ? [twins.join(' = ')] : []),
    ...(shape.chance(0.2) ? [plainCondition(writer, shape.chance(0.6) ? right : both)] : []),
  ];
  if (kind === ',') return { ...both, sql: `${left.sql}, ${right.sql}`, where: [...on, ...left.where] };
  const isAnti = kind === 'LEFT JOIN' && shape.chance(0.12);
  // A join that nothing looks at may be removed.
  const isUnused = isAnti || shape.chance(0.15);
  return {
    ...both,
    sql: `${left.sql} ${kind} ${right.sql} ON ${on.join(' AND ')}`,
    columns: isUnused ? left.columns : columns,
    where: [...left.where, ...(isAnti && isOnly ? [`${right.key.sql} IS NULL`] : [])],
  };
}
const SELF = /self.?join/i;

const JOINS: Forms<[Block, boolean], Block> = { join: [1, (w, [left, isOnly]) => joined(w, left, isOnly)] };

/** How often a query has 1, 2 and up to 12 relations. */
const SIZES = [30, 32, 14, 8, 4, 3, 2, 1.5, 1, 1, 0.7, 0.7];

export function blockOf(writer: Writer, domain?: string): Block {
  const { shape, depth } = writer;
  const count = shape.pick(
    range(1, depth > 0 ? 3 : 13),
    (size) => (SIZES[size - 1] ?? 0) / (depth > 0 ? size ** 2 : 1),
  );
  let block: Block = { ...choose(writer, SOURCES, { domain }), where: [] };
  for (let joins = count - 1; joins > 0 && block.columns.some((each) => each.domain); joins--) {
    block = choose(writer, JOINS, [block, joins === 1]);
  }
  const conditions = range(shape.pick(depth > 0 ? [0, 0, 1, 1, 2] : [0, 1, 1, 1, 2, 2, 3])).map(() =>
    condition(writer, block),
  );
  return {
    ...block,
    key: domain ? block.key : columnOf(writer, block),
    where: [...block.where, ...conditions],
    rows: Math.max(1, block.rows * KEPT ** conditions.length),
  };
}
