/** The server's own SQL functions, and calls of them. */
import path from 'node:path';
import { sortBy } from 'es-toolkit';
import type { Client } from 'pg';
import type { Change } from '../model/plan';
import { oddValuesOf } from './odd-values';
import { valueOfType } from './typed-values';

export interface SqlFunction {
  name: string;
  /** The C function that it is or, for an aggregate, one that it is made of. */
  source: string;
  isAggregate: boolean;
  isSet: boolean;
  /** Its last argument is an array that stands for many. */
  isVariadic: boolean;
  result: string;
  types: string[];
  /** 3 if it is changed, 2.5 if it leads to one that is, 2 if it is in a changed file, 1 if it is named like one, and else 0. */
  nearness: number;
}

const FUNCTIONS = `SELECT quote_ident(p.proname) AS name, c.prosrc AS source, p.prokind = 'a' AS "isAggregate", p.proretset AS "isSet",
    p.provariadic NOT IN (0, '"any"'::regtype) AS "isVariadic", p.prorettype::regtype::text AS result, ARRAY(SELECT format_type(unnest(p.proargtypes), NULL)) AS types
  FROM pg_proc c
  LEFT JOIN pg_aggregate a ON c.oid IN (aggtransfn, aggfinalfn) AND aggkind = 'n'
  JOIN pg_proc p ON p.oid = coalesce(aggfnoid, c.oid)
  WHERE p.provolatile <> 'v' AND p.prokind IN ('f', 'a') AND p.pronargs > 0 AND p.proname !~ '^pg_|_?send$'
  ORDER BY p.oid, c.oid`;

/** `code` is that of the changed files. */
export async function listFunctions(client: Client, changes: Change[], code: string): Promise<SqlFunction[]> {
  const changed = changes.flatMap(({ hunks }) => hunks.flatMap(({ functions }) => functions));
  // In PostgreSQL's style, a definition's name begins its line.
  const bodies = new Map(
    [...code.matchAll(/^(\w+)\([^]*?^\}/gm)].map(([body, name = '']) => [name, new Set(body.match(/\w+/g))]),
  );
  const leading = new Set(changed);
  for (const callee of leading) for (const [name, words] of bodies) if (words.has(callee)) leading.add(name);
  const stems = changes.flatMap(
    (change) => /^[a-z]{4,}?(?=s?(?:_|\.|func|type|util))/.exec(path.basename(change.path)) ?? [],
  );
  const { rows } = await client.query<SqlFunction>(FUNCTIONS);
  function nearnessOf({ source }: SqlFunction): number {
    if (leading.has(source)) return changed.includes(source) ? 3 : 2.5;
    return bodies.has(source) ? 2 : Number(stems.some((stem) => source.includes(stem)));
  }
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

/** Each is in turn every odd value of its type, a usual one and NULL. */
export function oddArgumentsOf(called: SqlFunction): string[] {
  return argumentsOf(called, false).map((usual, index) => {
    const type = called.types[index] ?? '';
    const odd =
      type === 'cstring'
        ? oddValuesOf(called.result).map((value) => `${value}::text`)
        : type === 'integer' && index > 0
          ? ['0', '-1', '-g % 40', 'g % 400']
          : oddValuesOf(type);
    const arms = [usual, ...odd].map((value, place) => `WHEN ${place} THEN ${value}`);
    // At other paces, so that they meet in all combinations.
    const turn = index === 0 ? 'g' : `(g + g / ${1 + 12 * index ** 2})`;
    return `CASE ${turn} % ${arms.length + 1} ${arms.join(' ')} END`;
  });
}

export function applied({ name, result, types, isVariadic }: SqlFunction, values: string[]): string {
  const list = isVariadic ? values.with(-1, `VARIADIC ${values.at(-1)}`) : values;
  return types[0] === 'cstring' ? `${values[0]}::${result}` : `${name}(${list.join(', ')})`;
}

/** For each row of a table. */
export function callOf(called: SqlFunction, table: string, columns: string[]): string {
  const call = applied(called, columns);
  if (called.isSet) return `SELECT count(*) FROM ${table}, ${call} AS item`;
  return `SELECT ${called.isAggregate ? call : `count(${call})`} FROM ${table}`;
}
