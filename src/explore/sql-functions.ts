/** The server's own SQL functions, and calls of them. */
import path from 'node:path';
import { sortBy } from 'es-toolkit';
import type { Client } from 'pg';
import type { Change } from '../model/plan';
import { valueOfType } from './typed-values';

export interface SqlFunction {
  name: string;
  /** The C function that it is or, for an aggregate, one that it is made of. */
  source: string;
  isAggregate: boolean;
  isSet: boolean;
  result: string;
  types: string[];
  /** 3 if it is changed, 2 if it is in a changed file, 1 if it is named like one, and else 0. */
  nearness: number;
}

const FUNCTIONS = `SELECT quote_ident(p.proname) AS name, c.prosrc AS source, p.prokind = 'a' AS "isAggregate", p.proretset AS "isSet",
    p.prorettype::regtype::text AS result, ARRAY(SELECT format_type(unnest(p.proargtypes), NULL)) AS types
  FROM pg_proc c
  LEFT JOIN pg_aggregate a ON c.oid IN (aggtransfn, aggfinalfn) AND aggkind = 'n'
  JOIN pg_proc p ON p.oid = coalesce(aggfnoid, c.oid)
  WHERE p.provolatile <> 'v' AND p.prokind IN ('f', 'a') AND p.pronargs > 0 AND p.proname !~ '^pg_|_?send$'
  ORDER BY p.oid, c.oid`;

/** `code` is that of the changed files. */
export async function listFunctions(client: Client, changes: Change[], code: string): Promise<SqlFunction[]> {
  const changed = changes.flatMap(({ hunks }) => hunks.flatMap(({ functions }) => functions));
  // In PostgreSQL's style, a definition's name begins its line.
  const defined = new Set(code.match(/^\w+(?=\()/gm));
  const stems = changes.flatMap(
    (change) => /^[a-z]{4,}?(?=s?(?:_|\.|func|type|util))/.exec(path.basename(change.path)) ?? [],
  );
  const { rows } = await client.query<SqlFunction>(FUNCTIONS);
  const nearnessOf = ({ source }: SqlFunction): number =>
    changed.includes(source)
      ? 3
      : defined.has(source)
        ? 2
        : Number(stems.some((stem) => source.includes(stem)));
  const callable = rows.filter((each) => !argumentsOf(each, false).includes(undefined));
  return sortBy(
    callable.map((each) => ({ ...each, nearness: nearnessOf(each) })),
    [({ nearness }) => -nearness],
  );
}

/** As `valueOfType` gives them. An input function's is the text of its result. */
export function argumentsOf({ types, result }: SqlFunction, isOther: boolean): (string | undefined)[] {
  if (types[0] === 'cstring') return [valueOfType(result, isOther)?.replace(/.+/, '($&)::text')];
  // A number after the first argument is mostly a place, a length or a count.
  return types.map((type, index) =>
    type === 'integer' && index > 0 ? '1 + g % :width' : valueOfType(type, isOther && index === 0),
  );
}

/** For each row of a table. */
export function callOf(
  { name, isAggregate, isSet, result, types }: SqlFunction,
  table: string,
  columns: string[],
): string {
  const call = types[0] === 'cstring' ? `${columns[0]}::${result}` : `${name}(${columns.join(', ')})`;
  if (isSet) return `SELECT count(*) FROM ${table}, ${call} AS item`;
  return `SELECT ${isAggregate ? call : `count(${call})`} FROM ${table}`;
}
