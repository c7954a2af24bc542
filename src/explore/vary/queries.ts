/** Another statement on the same data, or the same one with a clause more or less. */
import type { Node, Place } from '../../sql/rewrite';
import type { Fields } from '../../sql/tree';
import { throughIndexes } from '../audit/probes';
import { editing, expression, nameIn, required, statement, textOf, wrap, type Spot } from '../edits';
import { appending, onlyReads, steps, type Script } from '../script';
import { argumentsOf, callOf } from '../sql-functions';
import { isInteger } from '../tables';
import { generatorsOf, withColumn, withUsualSizes } from './generators';
import {
  columnsAt,
  someColumn,
  someTable,
  someTimed,
  someValue,
  type Context,
  type Variations,
} from './variation';
import { READS, WRITES, written } from './written-queries';

/** In these, A and B are columns that can be compared, and V is one of A's values. */
const CONDITIONS = [
  'A = V',
  'A <> V',
  'A < V',
  'A >= V',
  'A BETWEEN V AND V',
  'A IS NULL',
  'A IS NOT NULL',
  'A IN (V, V)',
  'A NOT IN (V, V)',
  'A = V OR A = V',
  'A = B',
  'A = B',
  'A < B',
  "A::text LIKE '%1%'",
];
const OPERATORS = ['=', '<>', '<', '>='];
const AGGREGATES = ['count', 'sum', 'avg', 'min', 'max', 'array_agg', 'stddev', 'jsonb_agg'];
const ORDERS = [
  { sortby_dir: 'SORTBY_DESC' },
  { sortby_dir: 'SORTBY_DESC', sortby_nulls: 'SORTBY_NULLS_LAST' },
  { sortby_nulls: 'SORTBY_NULLS_FIRST' },
];
const FRAMES = [
  'ROWS 100 PRECEDING',
  'ROWS BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING',
  'RANGE BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING',
  'GROUPS 10 PRECEDING',
];

function conjoin(context: Context, spot: Spot, field: string, condition: string, isFirst = false): Script {
  return editing(context.script, [spot], ({ fields }) => {
    const all = [...(fields[field] ? [`(${textOf(fields[field])})`] : []), `(${condition})`];
    fields[field] = expression((isFirst ? all.reverse() : all).join(' AND '));
  });
}

export const QUERIES: Variations = {
  'another query': {
    weight: 7,
    make(context) {
      const { script, pick, chance } = context;
      const timed = steps(written(context, pick(chance(0.7) ? READS : WRITES)));
      // What the last one wrote may be what this one finds hard.
      return {
        ...(!onlyReads(script) && chance(0.6) ? appending(script, 'setup', ...script.timed) : script),
        timed,
      };
    },
  },
  'through an index': {
    weight: 1,
    suggestedBy: /\/access\/(nbtree|hash|gin|gist|spgist|brin)|consistent|scankey/i,
    make: (context) => context.pick(throughIndexes(context.script, someTable(context))),
  },
  'a function of a column': {
    weight: 2,
    suggestedBy: /\/adt\/|detoast/,
    make(context) {
      const table = someTable(context);
      const column = someColumn(context, table, ({ type }) => type !== 'integer');
      const fits = (type: string): boolean =>
        type === column.type ||
        (type === 'anyarray' && column.category === 'A') ||
        (/^any.*range$/.test(type) && column.category === 'R');
      const called = context.pick(
        context.priors.functions.filter(({ types: [first = ''] }) => fits(first)),
        ({ nearness }) => 5 ** nearness,
      );
      let script = withUsualSizes(context.script);
      const others = argumentsOf(called, false)
        .slice(1)
        .map((value = '') => {
          const generator = required(generatorsOf(script).find((each) => each.table === table.name));
          const [wider, name] = withColumn(script, generator, value);
          script = wider;
          return name;
        });
      return { ...script, timed: steps(callOf(called, table.name, [column.name, ...others])) };
    },
  },
  condition: {
    weight: 4,
    suggestedBy: /clause|qual|selec/i,
    make(context) {
      const spot = someTimed(
        context,
        ({ fields, type }) => fields.fromClause ?? (type === 'UpdateStmt' || type === 'DeleteStmt'),
      );
      const columns = columnsAt(context, spot);
      const a = context.pick(columns);
      const other = (): string =>
        context.pick(columns.filter((each) => each !== a && each.category === a.category)).name;
      const condition = context
        .pick(CONDITIONS)
        .replace(/\b[ABV]\b/g, (part) =>
          part === 'A' ? a.name : part === 'B' ? other() : someValue(context, a),
        );
      return context.chance(0.25)
        ? editing(context.script, [spot], ({ fields }) => (fields.whereClause = expression(condition)))
        : conjoin(context, spot, 'whereClause', condition);
    },
  },
  'rows that the planner misjudges': {
    weight: 1.5,
    suggestedBy: /estimat|optimal|resiz|\bgrow|enlarg|increase|spill/i,
    make(context) {
      const spot = someTimed(context, ({ fields }) => fields.fromClause);
      const column = context.pick(columnsAt(context, spot));
      const zero = `${isInteger(column) ? column.name : `length(${column.name}::text)`} * 0`;
      // It takes the first to let one row in 200 pass, and the second all but that one.
      const condition = context.chance(0.8) ? `${zero} = 0` : `${zero} <> 0`;
      return conjoin(context, spot, 'whereClause', condition);
    },
  },
  'another key': {
    weight: 3,
    suggestedBy: /keys|hashclauses|mergeclauses|numCols|num_?exprs/i,
    make(context) {
      const spot = someTimed(
        context,
        ({ fields }) => fields.quals ?? (fields.fromClause && (fields.sortClause ?? fields.groupClause)),
      );
      const columns = columnsAt(context, spot);
      const a = context.pick(columns);
      if (spot.place.type === 'JoinExpr') {
        const b = context.pick(
          columns.filter((each) => each.relation !== a.relation && each.category === a.category),
        );
        return conjoin(context, spot, 'quals', `${a.name} = ${b.name}`, context.chance(0.4));
      }
      const more = statement(`SELECT GROUP BY ${a.name} ORDER BY ${a.name}`);
      const field = spot.place.fields.groupClause ? 'groupClause' : 'sortClause';
      return editing(context.script, [spot], ({ fields }) =>
        (fields[field] as Node[]).push(...(more[field] as Node[])),
      );
    },
  },
  'another operator, join or aggregate': {
    weight: 4,
    make(context) {
      const { pick } = context;
      const named = (names: string[]): unknown => [{ String: { sval: pick(names) } }];
      const changeOf = (place: Place): (() => Fields) | undefined => {
        const name = nameIn(place) ?? '';
        if (place.type === 'A_Expr' && [...OPERATORS, '>', '<='].includes(name)) {
          return () => ({ name: named(OPERATORS) });
        }
        if (place.type === 'FuncCall' && AGGREGATES.includes(name) && place.fields.args) {
          const [node] = place.fields.args as Node[];
          return () => {
            const agg_order = [{ SortBy: { node, ...pick(ORDERS) } }];
            return context.chance(0.6)
              ? { funcname: named(AGGREGATES) }
              : pick([{ agg_distinct: true }, { agg_order }, { agg_distinct: true, agg_order }]);
          };
        }
        if (place.type === 'JoinExpr') {
          return () => ({ jointype: `JOIN_${pick(['INNER', 'LEFT', 'RIGHT', 'FULL'])}` });
        }
        if (place.type === 'SortBy') return () => pick(ORDERS);
        if (place.type === 'BoolExpr' && place.fields.boolop !== 'NOT_EXPR') {
          return () => ({ boolop: pick(['AND_EXPR', 'OR_EXPR']) });
        }
        if (place.type !== 'WindowDef' || !place.fields.orderClause) return undefined;
        return () => {
          const [window] = statement(`SELECT WINDOW w AS (${pick(FRAMES)})`).windowClause as [
            { WindowDef: Fields },
          ];
          return {
            startOffset: undefined,
            endOffset: undefined,
            ...window.WindowDef,
            name: place.fields.name,
          };
        };
      };
      const spot = someTimed(context, changeOf);
      return editing(context.script, [spot], ({ fields }) => Object.assign(fields, changeOf(spot.place)?.()));
    },
  },
  'another column': {
    weight: 1.5,
    make(context) {
      const table = someTable(context);
      const spot = someTimed(
        context,
        (place) => place.type === 'ColumnRef' && table.columns.some(({ name }) => name === nameIn(place)),
      );
      const { name } = context.pick(table.columns);
      return editing(context.script, [spot], (place) =>
        wrap(place, (text) => text.replace(/\w+(?=\)$)/, () => name)),
      );
    },
  },
};
