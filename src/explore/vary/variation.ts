/** One kind of change to a candidate. It draws the particulars, and throws `NoEdit` where it does not apply. */
import type { Draw } from '../draw';
import type { Place } from '../../sql/rewrite';
import type { Fields } from '../../sql/tree';
import { required, spotsIn, type Spot } from '../edits';
import type { Priors } from '../priors';
import { meaningOfStep, mentions, type Script, type Step } from '../script';
import type { Column, Table } from '../tables';

export interface Context extends Draw {
  script: Script;
  /** As they were when it was last run, which may be a change or two ago. */
  tables: Table[];
  priors: Priors;
}

export interface Variation {
  /** How often it is drawn, before the patch and experience have had their say. */
  weight: number;
  /** Words in and around the diff that make it likelier. */
  suggestedBy?: RegExp;
  make(context: Context): Script;
}

export type Variations = Record<string, Variation>;

export function timedAmong(tables: Table[], { timed }: Script): Table[] {
  return tables.filter(({ name }) => timed.some((step) => mentions(step, name)));
}

/** Mostly one that the timed steps name. */
export function someTable({ script, tables, pick, chance }: Context): Table {
  const named = timedAmong(tables, script);
  return pick(named.length > 0 && chance(0.85) ? named : tables);
}

export function someColumn(
  context: Context,
  table: Table,
  fits: (column: Column) => unknown = Boolean,
): Column {
  const fitting = table.columns.filter(fits);
  const named = fitting.filter(({ name }) => context.script.timed.some((step) => mentions(step, name)));
  return context.pick(named.length > 0 && context.chance(0.5) ? named : fitting);
}

export function someValue({ pick }: Context, { values, category }: Column): string {
  return pick(category === 'N' ? [...values, '0'] : values);
}

/** The timed statement, if that is all there is and it is a query. */
export function onlyQuery({ timed }: Script): Step {
  const [step] = timed;
  return required(
    timed.length === 1 && step && !step.ending && meaningOfStep(step).verb === 'select' && step,
  );
}

/** With steps that its last VACUUM or ANALYZE will have seen. */
export function loading(script: Script, ...more: Step[]): Script {
  const isUpkeep = (step: Step): boolean =>
    meaningOfStep(step).type === 'VacuumStmt' || step.ending === 'gset';
  const at = script.setup.findLastIndex((step) => !isUpkeep(step)) + 1;
  return { ...script, setup: script.setup.toSpliced(at, 0, ...more) };
}

export function someTimed({ script, pick }: Context, fits: (place: Place) => unknown): Spot {
  return pick(
    spotsIn(
      script.timed.filter(({ ending }) => !ending),
      fits,
    ),
  );
}

interface Visible extends Column {
  relation: string;
}

/** The columns of the tables that a query or a join has directly below it, with their tables' names in front. */
export function columnsAt({ tables }: Context, { step, place }: Spot): Visible[] {
  const isBelow = ({ parent }: Place): boolean =>
    parent === place || (parent?.type === 'JoinExpr' && isBelow(parent));
  const own = place.fields.relation ? [place.fields.relation as Fields] : [];
  const listed = spotsIn([step], (each) => each.type === 'RangeVar' && isBelow(each)).map(
    (each) => each.place.fields,
  );
  return [...own, ...listed].flatMap(({ relname, alias }) => {
    const relation = String((alias as Fields | undefined)?.aliasname ?? relname);
    const { columns = [] } = tables.find(({ name }) => name === relname) ?? {};
    return columns.map((column) => ({ ...column, relation, name: `${relation}.${column.name}` }));
  });
}
