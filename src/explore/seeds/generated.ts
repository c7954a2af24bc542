/** Seeds that we write: common statements on two plain tables, and calls of the SQL functions near the patch. */
import { attempt } from 'es-toolkit';
import { steps, tidied, type Script } from '../script';
import { USUAL_WIDTH } from '../typed-values';
import { withUsualSizes } from '../vary/generators';
import type { Context } from '../vary/variation';
import { READS, WRITES, written } from '../vary/written-queries';
import { type SqlFunction, argumentsOf, callOf } from '../sql-functions';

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

const MOST_CALLS = 120;

/** Of the functions near the patch: on many short values, and on a few long ones. */
export function callsOf(functions: SqlFunction[]): Script[] {
  const near = functions.filter(({ nearness }) => nearness > 0).slice(0, MOST_CALLS / 2);
  return [true, false].flatMap((isLong) =>
    near.map((each) => {
      const values = argumentsOf(each, isLong);
      const names = values.map((_, index) => `a${index + 1}`);
      const columns = values.map((value, index) => `${value} AS ${names[index]}`).join(', ');
      return tidied({
        origin: `${each.name}()`,
        variables: isLong ? { rows: '100', width: '100' } : { rows: '500', width: USUAL_WIDTH },
        setup: steps(
          `CREATE TABLE t AS SELECT ${columns} FROM generate_series(1, :rows) g`,
          'VACUUM ANALYZE',
        ),
        before: [],
        timed: steps(callOf(each, 't', names)),
      });
    }),
  );
}
