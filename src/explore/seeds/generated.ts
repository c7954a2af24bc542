/** Seeds that we write: common statements on two plain tables, and calls of the SQL functions near the patch. */
import { attempt } from 'es-toolkit';
import { COUNTER, steps, tidied, type Script } from '../script';
import { USUAL_WIDTH } from '../typed-values';
import { USUAL_ROWS } from '../vary/generators';
import type { Context } from '../vary/variation';
import { written } from '../vary/written-queries';
import { type SqlFunction, argumentsOf, callOf } from '../sql-functions';

/** A column for each common shape of data, so that a statement can meet any of them without a new load. */
const SHAPES = [
  'g AS id',
  'g % 50 AS k',
  'abs(hashint4(g)) % 1000 AS r',
  'CASE WHEN g % 5 = 0 THEN g ELSE 1 END AS skewed',
  'CASE WHEN g % 50 = 0 THEN g % 3 END AS sparse',
  '(g / 10)::numeric AS n',
  'md5(g::text) AS s',
].join(', ');
const TWO_TABLES = [
  `CREATE TABLE t AS SELECT ${SHAPES} FROM generate_series(1, :rows) g`,
  `CREATE TABLE u AS SELECT ${SHAPES} FROM generate_series(1, :rows / 4) g`,
];
const INDEXES = [
  'ALTER TABLE t ADD PRIMARY KEY (id)',
  'ALTER TABLE u ADD PRIMARY KEY (id)',
  'CREATE INDEX ON t (k, id)',
  'CREATE INDEX ON t (r)',
];

export const PLAIN_TABLES: Script[] = [[], INDEXES].map((more) => ({
  origin: more.length > 0 ? 'indexed tables' : 'plain tables',
  variables: { rows: USUAL_ROWS },
  setup: steps(...TWO_TABLES, ...more, 'VACUUM ANALYZE'),
  before: [],
  timed: steps('SELECT count(*) FROM t, u WHERE false'),
}));

export const PARTITIONED: Script = {
  ...(PLAIN_TABLES[0] as Script),
  origin: 'partitioned tables',
  variables: { rows: USUAL_ROWS, partitions: '8' },
  setup: [
    ...steps(TWO_TABLES[1] ?? '', 'CREATE TABLE t (LIKE u) PARTITION BY RANGE (id)'),
    {
      sql: `CREATE TABLE t${COUNTER} PARTITION OF t FOR VALUES FROM (${COUNTER} * :rows / :partitions) TO ((${COUNTER} + 1) * :rows / :partitions)`,
      times: 'partitions',
    },
    ...steps(
      'CREATE TABLE rest PARTITION OF t DEFAULT',
      `INSERT INTO t SELECT ${SHAPES} FROM generate_series(1, :rows) g`,
      'CREATE INDEX ON t (id)',
      'VACUUM ANALYZE',
    ),
  ],
};

export function statementsOn(context: Context, forms: string[]): Script[] {
  return forms.flatMap((form) => {
    const [, sql] = attempt(() => written(context, form));
    return sql ? { ...context.script, timed: steps(sql) } : [];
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
