/** What a candidate's data looks like, from the catalog and a few rows. Variations go by it. */
import type { Client } from 'pg';
import { unique } from '../model/collections';

export interface Column {
  /** Quoted, if it needs that. */
  name: string;
  type: string;
  /** As in pg_type: N for numbers, S for strings, A for arrays. */
  category: string;
  /** No value can be given for it. */
  isGenerated: boolean;
  /** A few, as literals. */
  values: string[];
  /** Among the rows that were looked at, none had the value of another. */
  isDistinct: boolean;
  /** It is the partition key, and `values` have one for each partition that will take it. */
  isKey?: boolean;
}

export interface Index {
  /** A column or expression that it can be searched by, and the next. */
  keys: string[];
  method: string;
  predicate: string | null;
  /** Those for the first, equality first. `otherType` is that of a right side which is not like the key. */
  operators: { name: string; otherType: string | null; isDistance?: boolean }[];
}

export interface Table {
  name: string;
  isPartitioned: boolean;
  /** Its first partition or child, if it has any. */
  child?: string;
  columns: Column[];
  /** The latest first, by their first keys and then by the others. */
  indexes: Index[];
}

const [MOST_TABLES, MOST_KEYS] = [8, 12];
const ROWS = 200;
const [MOST_VALUES, LONGEST_VALUE] = [5, 80];

const OPERATORS = `SELECT DISTINCT ON (oprname <> '=', oprname) oprname AS name,
    format_type(nullif(amoprighttype, opcintype), NULL) AS "otherType", amoppurpose = 'o' AS "isDistance"
  FROM pg_amop JOIN pg_operator o ON o.oid = amopopr
  WHERE amopfamily = opcfamily AND amoplefttype = opcintype
  ORDER BY oprname <> '=', oprname, amoprighttype <> opcintype, amopstrategy`;

const INDEXES = `SELECT ARRAY(SELECT pg_get_indexdef(indexrelid, generate_series(k, least(indnkeyatts, k + 1)), true)) AS keys,
    (SELECT amname FROM pg_am WHERE oid = opcmethod) AS method,
    pg_get_expr(indpred, indrelid) AS predicate, (SELECT coalesce(json_agg(o), '[]') FROM (${OPERATORS}) o) AS operators
  FROM pg_index CROSS JOIN generate_series(1, indnkeyatts) k JOIN pg_opclass ON pg_opclass.oid = indclass[k - 1]
  WHERE indrelid = c.oid AND (k = 1 OR NOT pg_indexam_has_property(opcmethod, 'can_order'))
  ORDER BY k, indexrelid DESC LIMIT ${MOST_KEYS}`;

const TABLES = `SELECT c.oid::regclass::text AS name, relkind = 'p' AS "isPartitioned",
    (SELECT min(inhrelid)::regclass::text FROM pg_inherits WHERE inhparent = c.oid) AS child,
    substring(pg_get_partkeydef(c.oid) FROM '^(?:LIST|RANGE) .(\\w+).$') AS key,
    ARRAY(SELECT pg_get_expr(relpartbound, oid) FROM pg_class JOIN pg_inherits ON inhrelid = oid WHERE inhparent = c.oid LIMIT 8) AS bounds,
    (SELECT coalesce(json_agg(json_build_object('name', quote_ident(attname), 'type', format_type(atttypid, atttypmod),
       'category', typcategory, 'isGenerated', attgenerated <> '' OR attidentity = 'a') ORDER BY attnum), '[]')
     FROM pg_attribute JOIN pg_type t ON t.oid = atttypid
     WHERE attrelid = c.oid AND attnum BETWEEN 1 AND 30 AND NOT attisdropped) AS columns,
    (SELECT coalesce(json_agg(i), '[]') FROM (${INDEXES}) i) AS indexes
  FROM pg_class c WHERE c.oid >= 16384 AND relkind IN ('r', 'p') AND NOT relispartition
  ORDER BY relname <> ALL ($1), c.oid LIMIT ${MOST_TABLES}`;

/** Those that are `named` come first. */
export async function describeTables(client: Client, named: string[]): Promise<Table[]> {
  const { rows: tables } = await client.query<Table & { key?: string; bounds: (string | null)[] }>(TABLES, [
    named,
  ]);
  for (const { name, columns, key, bounds } of tables) {
    const list = columns.map((column) => `left(${column.name}::text, ${LONGEST_VALUE + 1})`).join(', ');
    const { rows } = await client
      .query<(string | null)[]>({ text: `SELECT ${list} FROM ${name} LIMIT ${ROWS}`, rowMode: 'array' })
      .catch(() => ({ rows: [] }));
    for (const [index, column] of columns.entries()) {
      const all = rows.flatMap((row) => row[index] ?? []);
      const short = unique(all).filter((value) => value.length <= LONGEST_VALUE && !value.includes('\n'));
      const step = Math.max(1, (short.length - 1) / (MOST_VALUES - 1));
      column.values = short.filter((_, at) => at % step < 1).map((value) => literalOf(value, column));
      const taken = bounds.flatMap((bound) => /(?:IN|FROM) \((-?\d+|'[^']*')/.exec(bound ?? '')?.[1] ?? []);
      if (column.name === key && all.length === 0 && taken.length > 0) {
        Object.assign(column, { values: taken, isKey: true });
      }
      column.isDistinct = unique(all).length === all.length;
    }
  }
  return tables.filter(({ columns }) => columns.length > 0);
}

function literalOf(value: string, { category }: Column): string {
  return category === 'N' && /^-?[\d.]+$/.test(value) ? value : `'${value.replaceAll("'", "''")}'`;
}

export function isInteger({ type }: Column): boolean {
  return type === 'integer' || type === 'bigint';
}
