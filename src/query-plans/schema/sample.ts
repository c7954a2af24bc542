/** Our tables as the generator sees them, with a sample of their rows to draw constants from. */
import type { Client } from 'pg';
import { unique } from '../../model/collections';
import { wordsIn } from '../../sql/functions';
import { TABLES, type ColumnType, type TableSpec } from './tables';

export interface Column {
  /** Its name or, within a query, a reference to it. */
  sql: string;
  type: ColumnType;
  domain?: string;
  /** One for each sampled row, in the same order for all columns of a table. Of a container, something that is in it. */
  values: (string | null)[];
  /** Those that are not null. */
  sorted: string[];
  distinct: string[];
  /** About how many rows have the value that a row has. */
  fanOut: number;
  isIndexed: boolean;
}

export interface Table {
  spec: TableSpec;
  rows: number;
  columns: Column[];
}

const SAMPLED_ROWS = 2000;
const ELEMENTS: Partial<Record<ColumnType, (name: string) => string>> = {
  'int[]': (name) => `${name}[1 + id % 3]`,
  int4range: (name) => `lower(${name})`,
  tsvector: (name) => `(tsvector_to_array(${name}))[1 + id % 3]`,
  inet: (name) => `host(${name})`,
};

export async function sampleTables(client: Client): Promise<Table[]> {
  const tables: Table[] = [];
  for (const spec of TABLES) {
    const counted = await client.query<{ rows: number }>(`SELECT count(*)::int AS rows FROM ${spec.name}`);
    const rows = counted.rows[0]?.rows ?? 0;
    const share = Math.min(1, SAMPLED_ROWS / rows);
    const list = Object.entries(spec.columns).map(([name, [type]]) => `(${ELEMENTS[type]?.(name) ?? name})::text`);
    const { rows: sample } = await client.query<(string | null)[]>({
      text: `SELECT ${list.join(', ')} FROM ${spec.name} TABLESAMPLE bernoulli (${100 * share}) REPEATABLE (1)`,
      rowMode: 'array',
    });
    tables.push(tableOf(spec, rows, sample));
  }
  return tables;
}

export function tableOf(spec: TableSpec, rows: number, sample: (string | null)[][]): Table {
  const keys = spec.constraints?.filter((each) => /PRIMARY|UNIQUE/.test(each)) ?? [];
  const indexed = [...keys, ...(spec.indexes ?? []), spec.partitionedBy ?? ''].flatMap(wordsIn);
  const columns = Object.entries(spec.columns).map(([name, [type, , domain]], index): Column => {
    const values = sample.map((row) => row[index] ?? null);
    const sorted = values
      .filter((value) => value !== null)
      .sort(type === 'int' || type === 'numeric' ? (a, b) => Number(a) - Number(b) : undefined);
    const counts = new Map<string, number>();
    for (const value of sorted) counts.set(value, (counts.get(value) ?? 0) + 1);
    const pairs = [...counts.values()].reduce((total, count) => total + count * (count - 1), 0);
    const fanOut = 1 + (rows * pairs) / sample.length ** 2;
    return { sql: name, type, domain, values, sorted, distinct: unique(sorted), fanOut, isIndexed: indexed.includes(name) };
  });
  return { spec, rows, columns };
}
