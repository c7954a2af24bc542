/** The statements that make our schema: all of it, or the part that one query needs. */
import { uniqBy } from 'es-toolkit';
import { COUNTER, keyOf, steps, tidied, type Script, type Step } from '../../explore/script';
import { workloadText } from '../../explore/write-out';
import { wordsIn } from '../../sql/functions';
import { parseWorkload, type Workload } from '../../workload/parse';
import { ROUTINES, TABLES, VARIABLES, type TableSpec } from './tables';

type Asking = Pick<Script, 'before' | 'timed'>;

function stepsFor(tables: TableSpec[], routines: string[]): Step[] {
  const rowsOf = ({ columns }: TableSpec, series: string): string => {
    const list = Object.entries(columns).map(([name, [, value]]) => `${value} AS ${name}`);
    return `SELECT ${list.join(', ')} FROM generate_series(${series}) g`;
  };
  function make(table: TableSpec): Step[] {
    const { name, columns, parts, partitionedBy, isInherited } = table;
    const rows = rowsOf(table, `1, ${table.rows}`);
    if (!parts) return steps(`CREATE TABLE ${name} AS ${rows}`);
    const list = Object.entries(columns).map(([column, [type]]) => `${column} ${type}`);
    return [
      { sql: `CREATE TABLE ${name} (${list.join(', ')})${partitionedBy ? ` PARTITION BY ${partitionedBy}` : ''}` },
      ...parts.map((part) => ({ ...part })),
      isInherited
        ? { sql: `INSERT INTO ${name}${COUNTER} ${rows}`, times: 'children' }
        : { sql: `INSERT INTO ${name} ${rows}` },
    ];
  }
  const extrasOf = ({ name, constraints = [], indexes = [], statistics = [] }: TableSpec): Step[] =>
    steps(
      ...constraints.map((each) => `ALTER TABLE ${name} ${each}`),
      ...indexes.map((each) => `CREATE INDEX ON ${name} ${each}`),
      ...statistics.map((each, index) => `CREATE STATISTICS ${name}_${index + 1} ${each} FROM ${name}`),
    );
  const whole = (table: TableSpec): Step[] => [...make(table), ...extrasOf(table)];
  return [
    ...tables.filter(({ isNeverAnalysed }) => !isNeverAnalysed).flatMap(whole),
    ...steps(...routines, 'VACUUM ANALYZE'),
    ...tables.filter(({ isNeverAnalysed }) => isNeverAnalysed).flatMap(whole),
    ...tables
      .filter(({ grows }) => grows)
      .map((table) => ({ sql: `INSERT INTO ${table.name} ${rowsOf(table, ':rows + 1, :rows * 21 / 20')}` })),
  ];
}

function scriptOn(setup: Step[], { before, timed }: Asking): Script {
  return tidied({ origin: 'a generated query', variables: VARIABLES, largest: { rows: Number(VARIABLES.rows) }, setup, before, timed });
}

export function schemaWorkload(): Workload {
  const setup = stepsFor(TABLES, Object.values(ROUTINES));
  const text = workloadText(scriptOn(setup, { before: [], timed: steps('SELECT 1') }), 'Tables to plan for');
  return parseWorkload({ name: 'schema_for_plans', text });
}

/** The leanest first. A narrower table has other costs, so only a trial shows which of them keeps a plan. */
export function slicesFor(asking: Asking): Script[] {
  const own = [...asking.before, ...asking.timed].flatMap(({ sql }) => wordsIn(sql));
  const routines = Object.entries(ROUTINES).flatMap(([name, sql]) => (own.includes(name) ? sql : []));
  const named = new Set([...own, ...routines.flatMap(wordsIn)]);
  const tables = TABLES.filter(({ name }) => named.has(name));

  function slice(table: TableSpec, hasAllColumns: boolean, hasAllIndexes: boolean): TableSpec {
    const columnsIn = (sql: string): string[] => wordsIn(sql).filter((word) => word in table.columns);
    const isOfUse = (sql: string): boolean => hasAllIndexes || columnsIn(sql).some((word) => named.has(word));
    // A foreign key needs the other table, and its key.
    const canHold = (sql: string): boolean =>
      wordsIn(sql.split('REFERENCES')[1] ?? '').every((word) => named.has(word));
    const [constraints, indexes, statistics] = [table.constraints?.filter(canHold), table.indexes, table.statistics].map(
      (all = []) => all.filter(isOfUse),
    );
    const needed = [constraints, indexes, statistics, table.partitionedBy, table.parts?.map(({ sql }) => sql)]
      .flat()
      .flatMap((sql = '') => columnsIn(sql));
    const columns = Object.entries(table.columns).filter(
      ([name], index) => hasAllColumns || index === 0 || named.has(name) || needed.includes(name),
    );
    return { ...table, constraints, indexes, statistics, columns: Object.fromEntries(columns) };
  }
  const scripts = [0, 1, 2].map((level) =>
    scriptOn(
      stepsFor(
        tables.map((table) => slice(table, level > 0, level > 1)),
        routines,
      ),
      asking,
    ),
  );
  return uniqBy(scripts, keyOf);
}
