/** Seeds that we write: common statements on two plain tables, and a call of each SQL function in the changed files. */
import { attempt } from 'es-toolkit';
import type { Client } from 'pg';
import { steps, tidied, type Script } from '../script';
import { valueOfType } from '../typed-values';
import { withUsualSizes } from '../vary/generators';
import type { Context } from '../vary/variation';
import { READS, WRITES, written } from '../vary/written-queries';

const TWO_TABLES = [
  'CREATE TABLE t AS SELECT g AS id, g % 100 AS k, md5(g::text) AS s FROM generate_series(1, :rows) g',
  'CREATE TABLE u AS SELECT g AS id, g % 10 AS k, md5(g::text) AS s FROM generate_series(1, :rows / 4) g',
];
const INDEXES = [
  'ALTER TABLE t ADD PRIMARY KEY (id)',
  'ALTER TABLE u ADD PRIMARY KEY (id)',
  'CREATE INDEX ON t (k)',
];

export const PLAIN_TABLES: Script[] = [[], INDEXES].map((more) =>
  withUsualSizes({
    origin: more.length > 0 ? 'indexed tables' : 'plain tables',
    variables: {},
    setup: steps(...TWO_TABLES, ...more, 'VACUUM ANALYZE'),
    before: [],
    timed: steps('SELECT count(*) FROM t, u WHERE false'),
  }),
);

/** Those that only read come first, so that they share one load. */
export function statementsOn(context: Context): Script[] {
  return [...READS, ...WRITES].flatMap((form) => {
    const [, sql] = attempt(() => written(context, form));
    return sql ? tidied({ ...context.script, timed: steps(sql) }) : [];
  });
}

const MOST_CALLS = 100;

/** An aggregate stands for the functions that it is made of. */
const FUNCTIONS = `SELECT quote_ident(p.proname) AS name, p.prokind = 'a' AS "isAggregate", p.proretset AS "isSet",
    p.prorettype::regtype::text AS result, ARRAY(SELECT format_type(unnest(p.proargtypes), NULL)) AS types
  FROM pg_proc c
  LEFT JOIN pg_aggregate a ON c.oid IN (aggtransfn, aggfinalfn) AND aggkind = 'n'
  JOIN pg_proc p ON p.oid = coalesce(aggfnoid, c.oid)
  WHERE c.prosrc = ANY ($1) AND p.provolatile <> 'v' AND p.prokind IN ('f', 'a') AND p.pronargs > 0
  ORDER BY array_position($1, c.prosrc), p.oid`;

interface SqlFunction {
  name: string;
  isAggregate: boolean;
  isSet: boolean;
  result: string;
  types: string[];
}

/** `names` are of C functions, the likeliest first. */
export async function callsOf(client: Client, names: string[]): Promise<Script[]> {
  const { rows } = await client.query<SqlFunction>(FUNCTIONS, [names]);
  return rows
    .flatMap((each) => [false, true].flatMap((isOther) => callOf(each, isOther) ?? []))
    .slice(0, MOST_CALLS);
}

function callOf(
  { name, isAggregate, isSet, result, types }: SqlFunction,
  isOther: boolean,
): Script | undefined {
  const isInput = types[0] === 'cstring';
  // A number after the first argument is mostly a place, a length or a count.
  const valueAt = (type: string, index: number): string | undefined =>
    type === 'integer' && index > 0 ? '1 + g % :width' : valueOfType(type, isOther && index === 0);
  const values = isInput ? [valueOfType(result, isOther)?.replace(/.+/, '($&)::text')] : types.map(valueAt);
  if (values.includes(undefined)) return undefined;
  const call = isInput ? `a1::${result}` : `${name}(${values.map((_, index) => `a${index + 1}`).join(', ')})`;
  const columns = values.map((value, index) => `${value} AS a${index + 1}`).join(', ');
  const timed = isAggregate
    ? `SELECT ${call} FROM t`
    : isSet
      ? `SELECT count(*) FROM t, ${call} AS item`
      : `SELECT count(${call}) FROM t`;
  const setup = steps(
    `CREATE TABLE t AS SELECT ${columns} FROM generate_series(1, :rows) g`,
    'VACUUM ANALYZE',
  );
  return tidied(
    withUsualSizes({
      origin: `${name}()`,
      variables: { rows: '500' },
      setup,
      before: [],
      timed: steps(timed),
    }),
  );
}
