/** Seeds that we write: common statements on two plain tables, and calls of the SQL functions near the patch. */
import { attempt } from 'es-toolkit';
import type { Variables } from '../../workload/statements';
import { quoted } from '../edits';
import { patternsFor } from '../patterns';
import { COUNTER, meaningOfStep, steps, tidied, withSize, type Script } from '../script';
import type { Specimen } from '../stress/specimens';
import type { Column } from '../tables';
import { USUAL_WIDTH } from '../typed-values';
import { USUAL_ROWS } from '../vary/generators';
import { withAllRows } from '../vary/select-list';
import { loading, type Context } from '../vary/variation';
import { written } from '../vary/written-queries';
import { applied, argumentsOf, callOf, oddArgumentsOf, type SqlFunction } from '../sql-functions';

/** A column for each common shape of data, so that a statement can meet any of them without a new load. */
const SHAPES = [
  'g AS id',
  'g % 50 AS k',
  'abs(hashint4(g)) % 1000 AS r',
  'CASE WHEN g % 5 = 0 THEN g ELSE 1 END AS skewed',
  'CASE WHEN g % 50 = 0 THEN g % 3 END AS sparse',
  '(g / 10)::numeric AS n',
  'md5(g::text) AS s',
  "CASE WHEN g % 41 > 0 THEN 'name ' || g / 100 END AS label",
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

/** Each shape of data, as an index has it. */
export function indexedOn({ name }: Column): Script {
  const setup = steps(TWO_TABLES[0] ?? '', `CREATE INDEX ON t (${name})`, 'VACUUM ANALYZE');
  return {
    ...(PLAIN_TABLES[0] as Script),
    origin: 'an indexed column',
    setup,
    timed: steps('SELECT FROM t'),
  };
}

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

export function statementsOn(context: Context, forms: string[], column?: Column): Script[] {
  return forms.flatMap((form) => {
    const [, sql] = attempt(() => written(context, form, column));
    return sql ? { ...context.script, timed: steps(sql) } : [];
  });
}

const MOST_CALLED = 60;
const [SHORT, LONG] = [
  { rows: '500', width: USUAL_WIDTH },
  { rows: '100', width: '100' },
];

const VERY_LONG = { rows: '120', width: USUAL_WIDTH, length: '3000' };

export function nearAmong(functions: SqlFunction[]): SqlFunction[] {
  return functions.filter(({ nearness }) => nearness > 0).slice(0, MOST_CALLED);
}

const columnsFor = ({ types }: SqlFunction): string[] => types.map((_, index) => `a${index + 1}`);

function calling(called: SqlFunction, values: (string | undefined)[], variables: Variables): Script {
  const names = columnsFor(called);
  const columns = values.map((value, index) => `${value} AS ${names[index]}`).join(', ');
  return tidied({
    origin: `${called.name}()`,
    variables,
    setup: steps(`CREATE TABLE t AS SELECT ${columns} FROM generate_series(1, :rows) g`, 'VACUUM ANALYZE'),
    before: [],
    timed: steps(callOf(called, 't', names)),
  });
}

/** On a few long values, and on many short ones. One that takes a pattern gets several. */
export function callsOf(called: SqlFunction): Script[] {
  const usual = argumentsOf(called, false);
  const patterns = called.nearness > 2 && called.types[1] === 'text' ? patternsFor(called.name) : [];
  return [
    calling(called, argumentsOf(called, true), LONG),
    calling(called, usual, SHORT),
    ...patterns.map((pattern) => calling(called, usual.with(1, `text ${quoted(pattern)}`), LONG)),
  ];
}

/** One of those calls, with its values shown and on a few rows. */
export function specimenOfCall(call: Script): Specimen {
  const script = withSize(attempt(() => withAllRows(call))[1] ?? call, 'rows', 12);
  const [step = { sql: '' }] = script.timed;
  return {
    origin: script.origin,
    sql: step.sql,
    meaning: meaningOfStep(step),
    script: () => script,
    spent: 0,
  };
}

/** A patch may well move a limit, so meeting one says nothing. */
const REFUSALS =
  "WHEN program_limit_exceeded OR out_of_memory THEN RAISE; WHEN OTHERS THEN RETURN 'refused';";

/** The second has a first argument so long that a write past its end is likely to be fatal. */
export function oddCallsOf(called: SqlFunction): Script[] {
  const odd = oddArgumentsOf(called);
  const long = argumentsOf(called, false)[0]?.replaceAll(':width', ':length') ?? '';
  const longer = long.includes(':length') ? [oddCallOf(called, odd.with(0, long), VERY_LONG)] : [];
  return [oddCallOf(called, odd, SHORT), ...longer];
}

/** Some of the odd values are rightly refused, which must not end the statement. */
function oddCallOf(called: SqlFunction, values: string[], variables: Variables): Script {
  const script = calling(called, values, variables);
  const names = columnsFor(called);
  if (called.isAggregate) {
    return {
      ...script,
      timed: steps(`SELECT ${applied(called, names)} FROM t GROUP BY hashtext(a1::text) % 100`),
    };
  }
  const call = `${applied(
    called,
    names.map((name) => `r.${name}`),
  )}::text`;
  const body = `BEGIN RETURN ${called.isSet ? `ARRAY(SELECT ${call})` : call}; EXCEPTION ${REFUSALS} END`;
  return {
    ...loading(script, {
      sql: `CREATE FUNCTION attempted(r t) RETURNS text LANGUAGE plpgsql AS $$ ${body} $$`,
    }),
    timed: steps('SELECT *, attempted(t) FROM t'),
  };
}
