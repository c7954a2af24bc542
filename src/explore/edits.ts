/** Changes to a step's syntax tree, through which psql's variables are kept. */
import { parse } from '../sql/grammar';
import { fieldsOf, placesIn, print, type Node, type Place } from '../sql/rewrite';
import type { Fields } from '../sql/tree';
import { remembering } from './remembering';
import { replacing, statementOf, type Script, type Step } from './script';

/** A variable may hold a number, a name or a list. A stand-in for each is tried in turn. */
const FIRST_NUMBER = 1_900_000_000;
const numbered: string[] = [];

/** The edit does not apply after all. */
export class NoEdit extends Error {}

export function required<T>(value: T | undefined | null | false): T {
  if (value === undefined || value === null || value === false) throw new NoEdit();
  return value;
}

const withStandIns = remembering((sql: string): string | undefined => {
  const { parts } = statementOf(sql);
  function fill(asName: (index: number) => boolean): string {
    const standIn = (reference: string, index: number): string => {
      const name = reference.replace(/[:'"]/g, '');
      if (reference.includes("'")) return `'var_${name}_'`;
      if (asName(index)) return `var_${name}_`;
      if (!numbered.includes(name)) numbered.push(name);
      return String(FIRST_NUMBER + numbered.indexOf(name));
    };
    return parts.map((part, index) => (index % 2 ? standIn(part, index) : part)).join('');
  }
  return [fill(() => false), fill(() => true)].find((text) => {
    const tree = parse(text);
    // A list of joins reads as an alias, and would be printed as one.
    return tree && !JSON.stringify(tree).includes('"aliasname":"var_');
  });
});

function withVariables(text: string | undefined): string {
  return required(text)
    .replace(/\b19000\d{5}\b/g, (number) => `:${numbered[Number(number) - FIRST_NUMBER]}`)
    .replace(/'var_(\w+)_'/g, ":'$1'")
    .replace(/\bvar_(\w+)_\b/g, ':$1');
}

function treeOf(sql: string): Node | undefined {
  const text = withStandIns(sql);
  return text ? parse(text) : undefined;
}

/** To be read only. None for SQL that the grammar does not know. */
export const placesOf = remembering((sql: string): Place[] => {
  const tree = treeOf(sql);
  return tree ? placesIn(tree) : [];
});

/** `change` gets the counterparts of `places`, which are of `placesOf`, in a tree of its own. */
export function edited(sql: string, places: Place[], change: (...own: Place[]) => unknown): string {
  const tree = required(treeOf(sql));
  const own = placesIn(tree);
  change(...places.map((place) => required(own[place.index])));
  return withVariables(print(tree));
}

export interface Spot {
  step: Step;
  place: Place;
}

export function spotsIn(steps: Step[], fits: (place: Place) => unknown): Spot[] {
  return steps.flatMap((step) => placesOf(step.sql).flatMap((place) => (fits(place) ? { step, place } : [])));
}

/** Makes the same change at each of the spots. */
export function editing(
  script: Script,
  spots: Spot[],
  change: (place: Place, spot: Spot) => unknown,
): Script {
  let result = script;
  for (const step of new Set(spots.map((spot) => spot.step))) {
    const own = spots.filter((spot) => spot.step === step);
    const sql = edited(
      step.sql,
      own.map(({ place }) => place),
      (...places) => places.forEach((place, index) => change(place, own[index] as Spot)),
    );
    result = replacing(result, step, { ...step, sql });
  }
  return result;
}

export function textOf(node: unknown): string {
  return withVariables(print(required(node as Node | undefined)));
}

/** The fields of a statement that is given as SQL. */
export function statement(sql: string): Fields {
  return required(fieldsOf(required(withStandIns(sql))));
}

/** The items of a select list. */
export function targets(list: string): Node[] {
  return statement(`SELECT ${list}`).targetList as Node[];
}

export function expression(sql: string): Node {
  return statement(`SELECT WHERE ${sql}`).whereClause as Node;
}

/** Puts `around(its text)` in an expression's place. */
export function wrap(place: Place, around: (text: string) => string): void {
  place.put(expression(around(`(${textOf(place.node)})`)));
}

export function isWithin(place: Place | undefined, fits: (outer: Place) => unknown): boolean {
  return !!place && (!!fits(place) || isWithin(place.parent, fits));
}

/** Of a whole number that is written out, and is no stand-in. */
export function integerIn({ type, fields }: Place): number | undefined {
  const value = type === 'A_Const' && fields.ival ? Number((fields.ival as Fields).ival ?? 0) : undefined;
  return value !== undefined && value < FIRST_NUMBER ? value : undefined;
}

export function stringIn({ type, fields }: Place): string | undefined {
  const value =
    type === 'A_Const' ? ((fields.sval as Fields | undefined)?.sval as string | undefined) : undefined;
  return value?.startsWith('var_') ? undefined : value;
}

/** The last part of a column's or a function's name, or an operator. */
export function nameIn({ fields }: Place): string | undefined {
  const parts = fields.funcname ?? fields.fields ?? fields.name;
  const last = Array.isArray(parts) ? (parts.at(-1) as { String?: { sval: string } }) : undefined;
  return last?.String?.sval;
}

export function quoted(text: string): string {
  return `'${text.replaceAll("'", "''")}'`;
}
