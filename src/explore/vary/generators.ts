/** The queries that make rows from a series of numbers. All variation of data goes through them. */
import { attempt } from 'es-toolkit';
import { unique } from '../../model/collections';
import type { Place } from '../../sql/rewrite';
import type { Fields } from '../../sql/tree';
import {
  editing,
  expression,
  integerIn,
  isWithin,
  nameIn,
  required,
  spotsIn,
  targets,
  type Spot,
} from '../edits';
import {
  freeName,
  meaningOfStep,
  mentions,
  steps,
  stepsOf,
  withNewSize,
  type Script,
  type Step,
} from '../script';
import type { Column, Table } from '../tables';
import { USUAL_WIDTH, valueLike } from '../typed-values';
import type { Context } from './variation';

export const USUAL_ROWS = '2000';

export interface Generator extends Spot {
  /** The name of the number. */
  counter: string;
  table?: string;
}

/** One of a generator's expressions. */
export interface Generated extends Generator {
  name?: string;
  column?: Column;
}

export function generatorsOf(script: Script): Generator[] {
  const plain = stepsOf(script).filter(({ ending }) => !ending);
  return spotsIn(plain, (place) => place.type === 'FuncCall' && nameIn(place) === 'generate_series').flatMap(
    ({ step, place }) => {
      const range = place.parent?.parent;
      const { aliasname, colnames } = (range?.fields.alias ?? {}) as Fields;
      const select = range?.type === 'RangeFunction' && range.parent;
      if (!select || select.type !== 'SelectStmt' || typeof aliasname !== 'string' || colnames) return [];
      const isStored = select.parent?.type === 'CreateTableAsStmt' || select.parent?.type === 'InsertStmt';
      return {
        step,
        place: select,
        counter: aliasname,
        table: isStored ? meaningOfStep(step).subjects[0] : undefined,
      };
    },
  );
}

export function generatedIn({ script, tables }: Context): Generated[] {
  return generatorsOf(script).flatMap((generator) => {
    const isItsOwn = ({ field, parent }: Place): boolean =>
      field === 'val' && parent?.parent === generator.place;
    const columns = tables.find(({ name }) => name === generator.table)?.columns;
    const listed = generator.place.parent?.fields.cols as { ResTarget: { name: string } }[] | undefined;
    return spotsIn([generator.step], isItsOwn).map(({ place }, index) => {
      const isInsert = generator.place.parent?.type === 'InsertStmt';
      const own = isInsert
        ? (listed?.[index]?.ResTarget.name ?? columns?.[index]?.name)
        : place.parent?.fields.name;
      const name = typeof own === 'string' ? own : undefined;
      return { ...generator, place, name, column: columns?.find((each) => each.name === name) };
    });
  });
}

/** One, or those that the timed steps compare with each other, or all that they name. */
export function someGenerated(context: Context, fits: (each: Generated) => unknown = Boolean): Generated[] {
  const { script, pick, chance } = context;
  const all = generatedIn(context).filter(fits);
  const isNamed = ({ name, table }: Generated): boolean =>
    !table || script.timed.some((step) => mentions(step, name ?? ''));
  const columnsUnder = (outer: Place, step: Step): unknown[] =>
    spotsIn([step], (place) => place.type === 'ColumnRef' && isWithin(place, (each) => each === outer)).map(
      ({ place }) => nameIn(place),
    );
  const compared = spotsIn(script.timed, ({ type }) => type === 'A_Expr' || type === 'SubLink')
    .map(({ step, place }) => columnsUnder(place, step))
    .map((names) => all.filter(({ name }) => names.includes(name)))
    .filter((some) => some.length > 1);
  if (compared.length > 0 && chance(0.45)) return pick(compared);
  if (chance(0.15)) {
    return required(all.length > 0 && (all.some(isNamed) && chance(0.6) ? all.filter(isNamed) : all));
  }
  return [pick(all, (each) => (isNamed(each) ? 4 : 1))];
}

/** Gives the script with one more column in a table that is made by CREATE TABLE AS, and the column's name. */
export function withColumn(
  script: Script,
  generator: Generator,
  value: string,
  isFirst = false,
): [Script, string] {
  required(generator.place.parent?.type === 'CreateTableAsStmt');
  const name = freeName(script, 'c');
  const added = targets(`${value.replace(/\bg\b/g, generator.counter)} AS ${name}`);
  const change = ({ fields }: Place): unknown =>
    (fields.targetList as unknown[])[isFirst ? 'unshift' : 'push'](...added);
  return [editing(script, [generator], change), name];
}

/** `values` are for the columns that can be given one. */
export function rowsOf({ name, columns }: Table, values: string[]): Step {
  const given = columns.filter(({ isGenerated }) => !isGenerated);
  const list = given.length < columns.length ? ` (${given.map((column) => column.name).join(', ')})` : '';
  return { sql: `INSERT INTO ${name}${list} SELECT ${values.join(', ')} FROM generate_series(1, :rows) g` };
}

/** Its function adds rows like those that a table has, or with `isOwn` false, any of the right types. */
export function rowsLike(isOwn: boolean): (table: Table) => Step {
  return (table) =>
    rowsOf(
      table,
      table.columns.filter(({ isGenerated }) => !isGenerated).map((column) => valueLike(column, isOwn)),
    );
}

/** With the sizes that generated values refer to. */
export function withUsualSizes(script: Script): Script {
  return { ...script, variables: { rows: USUAL_ROWS, width: USUAL_WIDTH, ...script.variables } };
}

/** The rows of these tables come from a generator, in place of whatever put them there. */
export function regenerated(script: Script, tables: Table[], fillingOf: (table: Table) => Step): Script {
  let { setup } = script;
  const isMadeWithRows = ({ name }: Table): boolean =>
    setup
      .map(meaningOfStep)
      .some(({ type, subjects }) => type === 'CreateTableAsStmt' && subjects[0] === name);
  for (const table of tables) {
    const loads = setup.filter((step) => {
      const { verb, subjects, relations } = meaningOfStep(step);
      return (verb === 'copy' || verb === 'insert') && (subjects[0] ?? relations[0]) === table.name;
    });
    if (loads.length === 0 && tables.length > 1 && isMadeWithRows(table)) continue;
    const at = loads.length > 0 ? setup.indexOf(loads.at(-1) as Step) : setup.length;
    setup = setup.toSpliced(at, 0, fillingOf(table)).filter((step) => !loads.includes(step));
  }
  const isAnalyzed = meaningOfStep(setup.at(-1) ?? { sql: '' }).type === 'VacuumStmt';
  return withUsualSizes({ ...script, setup: isAnalyzed ? setup : [...setup, ...steps('VACUUM ANALYZE')] });
}

/** Where its setup goes through a series of a fixed length, that length becomes a size. */
export function withSizedSeries(given: Script): Script {
  const isEnd = (place: Place): boolean =>
    place.list?.[1] === place.node &&
    !!place.parent &&
    nameIn(place.parent) === 'generate_series' &&
    (integerIn(place) ?? 0) > 1;
  const ends = spotsIn(
    given.setup.filter(({ ending }) => !ending),
    isEnd,
  );
  const names = new Map<number | undefined, string>();
  let script = given;
  for (const length of unique(ends.map(({ place }) => integerIn(place)))) {
    const [sized, name] = withNewSize(script, 'rows', length ?? 0);
    script = sized;
    names.set(length, name);
  }
  const change = (place: Place): void => place.put(expression(`:${names.get(integerIn(place))}`));
  return attempt(() => editing(script, ends, change))[1] ?? given;
}
