/** An index that is made for one query, as somebody who tunes it would. One on random columns seldom fits so well. */
import { attempt, partition } from 'es-toolkit';
import { unique } from '../../model/collections';
import { placesIn, type Place } from '../../sql/rewrite';
import { isWithin, nameIn, placesOf, required, textOf } from '../edits';
import type { Script } from '../script';
import type { Table } from '../tables';
import { loading, onlyQuery, timedAmong, type Context, type Variations } from './variation';

export const OF_INDEX_PATHS = /indx|index_?(path|opt|only|clause)|indpred|indexprs|predtest|amcan/i;

const MOST_KEYS = 4;
const COMPUTED = ['FuncCall', 'TypeCast', 'CoalesceExpr', 'A_Expr'];

/** One of the parts of a WHERE that are joined by AND. */
function isCondition({ field, parent }: Place): boolean {
  return field === 'whereClause' || (parent?.fields.boolop === 'AND_EXPR' && isCondition(parent));
}

/** An index does not know the query's name for its table. */
function unqualified(place: Place): string {
  const node = structuredClone(place.node);
  for (const { type, fields } of placesIn(node)) {
    if (type === 'ColumnRef') fields.fields = (fields.fields as unknown[]).slice(-1);
  }
  return textOf(node);
}

function formsFor({ script, pick }: Context, table: Table): (() => string)[] {
  const places = placesOf(onlyQuery(script).sql);
  const names = table.columns.map(({ name }) => name);
  const below = (outer: Place): Place[] => places.filter((each) => isWithin(each, (one) => one === outer));
  const references = (some: Place[]): Place[] => some.filter(({ type }) => type === 'ColumnRef');
  const isOwn = (reference: Place): boolean => names.includes(nameIn(reference) ?? '');
  const isOfRow = (place: Place): boolean => {
    const inner = below(place);
    const read = references(inner);
    return read.length > 0 && read.every(isOwn) && !inner.some(({ type }) => type === 'SubLink');
  };
  const list = (some: Place[]): string[] =>
    unique(some.map((each) => nameIn(each) ?? '')).slice(0, MOST_KEYS);
  const [sought, shown] = partition(references(places).filter(isOwn), (each) => isWithin(each, isCondition));
  const used = [...sought, ...shown];
  return [
    () => `(${required(list(used).join(', ') || undefined)})`,
    () => {
      const condition = pick(places.filter((each) => isCondition(each) && isOfRow(each)));
      const keys = list(used.filter((each) => !below(condition).includes(each)));
      return `(${keys.join(', ') || pick(names)}) WHERE ${unqualified(condition)}`;
    },
    () => {
      const isOperand = (place: Place): boolean =>
        COMPUTED.includes(place.type) &&
        !isCondition(place) &&
        ((!!place.parent && isCondition(place.parent)) || ['node', 'groupClause'].includes(place.field));
      return `((${unqualified(pick(places.filter((each) => isOperand(each) && isOfRow(each))))}))`;
    },
  ];
}

/** With an index that covers it, a partial one for one of its conditions, and one on an expression that it seeks. */
export function withTailoredIndexes(context: Context): Script[] {
  const made = timedAmong(context.tables, context.script).flatMap((table) =>
    (attempt(() => formsFor(context, table))[1] ?? []).flatMap(
      (form) => attempt(() => `CREATE INDEX ON ${table.name} ${form()}`)[1] ?? [],
    ),
  );
  return made.map((sql) => loading(context.script, { sql }));
}

export const TAILORED: Variations = {
  'an index made for it': {
    weight: 2,
    suggestedBy: OF_INDEX_PATHS,
    make: (context) => context.pick(withTailoredIndexes(context)),
  },
};
