/** More or fewer of something: rows, list items, joins, nesting, and whatever a statement makes. */
import { placesIn, type Node, type Place } from '../../sql/rewrite';
import type { Fields } from '../../sql/tree';
import {
  edited,
  editing,
  expression,
  integerIn,
  isWithin,
  quoted,
  required,
  spotsIn,
  stringIn,
  type Spot,
} from '../edits';
import {
  appending,
  COUNTER,
  filled,
  freeName,
  meaningOfStep,
  mentions,
  replacing,
  sizesOf,
  stepsOf,
  withNewSize,
  withSize,
  type Script,
  type Step,
} from '../script';
import { onlyQuery, someColumn, someTable, type Context, type Variations } from './variation';

export const LARGEST_SIZE = 20_000_000;

/** Just past the sizes of bitmaps, pages, toasted values and small integers. */
const EDGES = [0, 1, 2, 3, 9, 33, 65, 130, 260, 600, 1100, 2100, 9000, 33_000, 70_000];

export function someEdge({ pick }: Pick<Context, 'pick'>): number {
  return pick(EDGES, (edge) => (edge > 5000 ? 0.5 : 1));
}

/** For each list that can grow, what its items are called. */
const LISTS: Record<string, string> = {
  items: 'items',
  elements: 'items',
  args: 'arms',
  valuesLists: 'items',
  targetList: 'columns',
  tableElts: 'columns',
  sortClause: 'keys',
  groupClause: 'keys',
  ctes: 'ctes',
  windowClause: 'windows',
  mergeWhenClauses: 'arms',
};
const NAMES = ['colname', 'ctename', 'name'];

function canGrow({ list, field, parent }: Place): boolean {
  if (!list || !(field in LISTS) || parent?.field === 'functions' || parent?.type === 'UpdateStmt') {
    return false;
  }
  // These have as many columns as they must.
  if (
    field === 'targetList' &&
    ['SubLink', 'InsertStmt', 'SelectStmt'].includes(parent?.parent?.type ?? '')
  ) {
    return false;
  }
  if (field === 'items') return parent?.field === 'rexpr';
  return field !== 'args' || (parent?.type !== 'FuncCall' && parent?.fields.boolop !== 'NOT_EXPR');
}

/** A copy that differs from the original by its name and by a constant. */
function numberedCopy({ node }: Place): Node {
  const copy = structuredClone(node);
  const places = placesIn(copy);
  const [{ fields, type }] = places as [Place];
  const name = NAMES.find((each) => typeof fields[each] === 'string');
  if (name) fields[name] = `${String(fields[name])}_${COUNTER}`;
  if (type === 'ColumnDef') delete fields.constraints;
  const constant = places.findLast((place) => (integerIn(place) ?? stringIn(place)) !== undefined);
  if (constant?.fields.ival) constant.fields.ival = { ival: Number(COUNTER) };
  else if (constant) constant.fields.sval = { sval: stringIn(constant) + COUNTER };
  return copy;
}

/** Gives the script with a variable that holds `piece` many times over, and a reference to it. */
function withList(
  context: Context,
  what: string,
  counts: number[],
  piece: string,
  separator: string,
  user?: Step,
): [Script, string] {
  const [script, size] = withNewSize(context.script, what, context.pick(counts));
  const name = freeName(script, `${what}_list`);
  const form = quoted(filled(piece, script.variables).replaceAll('%', '%%').replaceAll(COUNTER, '%1$s'));
  const sql = `SELECT string_agg(format(${form}, i), ${quoted(separator)}) AS ${name} FROM generate_series(1, :${size}) i`;
  const at = user && script.setup.includes(user) ? script.setup.indexOf(user) : script.setup.length;
  return [{ ...script, setup: script.setup.toSpliced(at, 0, { sql, ending: 'gset' }) }, `:${name}`];
}

/** What `longer` has that `shorter` has not, from one word's edge to another's. */
function insertionIn(shorter: string, longer: string): [at: number, text: string] {
  let at = 0;
  while (at < shorter.length && shorter[at] === longer[at]) at++;
  const length = longer.length - shorter.length;
  const isEdge = (): boolean => /^(,| (OR|AND|WHEN) )/.test(longer.slice(at));
  while (at > 0 && !isEdge() && longer[at - 1] === longer[at - 1 + length]) at--;
  return [at, longer.slice(at, at + length)];
}

function lengthen(context: Context, { step, place }: Spot): Script {
  const shorter = edited(step.sql, [], () => undefined);
  const longer = edited(step.sql, [place], (own) => own.list?.push(numberedCopy(own)));
  const [at, added] = insertionIn(shorter, longer);
  const [, separator = '', piece = ''] = required(/^(, | OR | AND | )(.+)/s.exec(added));
  const [script, list] = withList(context, LISTS[place.field] ?? '', [12, 100, 600], piece, separator, step);
  return replacing(script, step, {
    ...step,
    sql: shorter.slice(0, at) + separator + list + shorter.slice(at),
  });
}

function someSpot({ script, pick }: Context, fits: (place: Place) => unknown): Spot {
  const plain = stepsOf(script).filter((step) => !step.ending && meaningOfStep(step).verb !== 'set');
  return pick(spotsIn(plain, fits), ({ step }) => (script.timed.includes(step) ? 3 : 1));
}

export const COUNTS: Variations = {
  size: {
    weight: 14,
    make({ script, pick, chance, priors }) {
      const [name, value] = pick(sizesOf(script));
      const known = [
        ...(script.shapes?.[name] ?? []).map(Number),
        ...[...priors.numbers].map((number) => number * 2),
      ];
      const scaled = Math.max(1, value * pick([4, 4, 4, 16, 16, 1 / 4, 1 / 16, 0]));
      const next = known.length > 0 && chance(0.2) ? pick(known) : scaled;
      return withSize(script, name, required(next <= LARGEST_SIZE && next));
    },
  },
  'a size at an edge': {
    weight: 1,
    make: (context) => withSize(context.script, context.pick(sizesOf(context.script))[0], someEdge(context)),
  },
  'one size at the expense of the rows': {
    weight: 5,
    make({ script, pick }) {
      const [name, value] = pick(sizesOf(script).filter(([each]) => each !== 'rows'));
      const [rows, factor] = [Number(required(script.variables.rows)), pick([8, 50])];
      required(value * factor <= LARGEST_SIZE);
      return withSize(
        withSize(script, name, Math.max(1, value) * factor),
        'rows',
        Math.max(1, rows / factor),
      );
    },
  },
  "a value of its author's": {
    weight: 4,
    make({ script, pick }) {
      const [name, values] = pick(Object.entries(script.shapes ?? {}));
      return { ...script, variables: { ...script.variables, [name]: pick(values) } };
    },
  },
  number: {
    weight: 5,
    make(context) {
      const isPosition = ({ field, parent }: Place): boolean =>
        parent?.type === 'SortBy' || field === 'groupClause' || field === 'typmods';
      const spot = someSpot(context, (place) => integerIn(place) !== undefined && !isPosition(place));
      // A place or a bound may have to keep up with a size.
      if (context.chance(0.3)) {
        return editing(context.script, [spot], (place) =>
          place.put(expression(`:${context.pick(sizesOf(context.script))[0]}`)),
        );
      }
      const value = Math.max(1, integerIn(spot.place) ?? 1) * context.pick([10, 10, 100, 1000, 0.1, 0]);
      const [script, name] = withNewSize(context.script, 'n', Math.min(value, LARGEST_SIZE));
      return editing(script, [spot], (place) => place.put(expression(`:${name}`)));
    },
  },
  'longer list': {
    weight: 6,
    suggestedBy: /list_|lappend|foreach|nelems|natts|nargs|bms_|linear|hash table/i,
    make(context) {
      const spot = someSpot(context, canGrow);
      const script = lengthen(context, spot);
      // A cost may be the product of two lists.
      const [other] = spotsIn(
        stepsOf(context.script),
        (place) => canGrow(place) && place.field === spot.place.field,
      ).filter(({ step }) => step !== spot.step && !step.ending);
      return other && context.chance(0.3) ? lengthen({ ...context, script }, other) : script;
    },
  },
  'longer text': {
    weight: 2,
    suggestedBy: /\/adt\/|contrib\/|tsearch|regex/,
    make(context) {
      const spot = someSpot(
        context,
        (place) =>
          stringIn(place) &&
          !isWithin(place, ({ type }) => type.startsWith('Create') && type !== 'CreateTableAsStmt'),
      );
      const text = stringIn(spot.place) ?? '';
      // An item is what stands before a comma, a space or an operator, and after the opening brackets.
      const [, start = '', item = text, separator = ''] =
        /^([[{(]*)([^,&| ]+(?:: ?[^,&| ]+)?)(, ?| ?[&|] ?| )/.exec(text) ?? [];
      const piece = context.chance(0.7)
        ? item.replace(/\w(?=\W|$)/, (last) => (/\d/.test(last) ? COUNTER : last + COUNTER))
        : item;
      const [script, list] = withList(context, 'items', [30, 1000], piece, separator, spot.step);
      const name = list.slice(1);
      const maker = required(script.setup.find((step) => step.ending === 'gset' && mentions(step, name)));
      const sql = maker.sql
        .replace('SELECT ', () => `SELECT ${quoted(start)} || `)
        .replace(` AS ${name} `, (alias) => ` || ${quoted(separator + text.slice(start.length))}${alias}`);
      return editing(replacing(script, maker, { ...maker, sql }), [spot], (place) =>
        place.put(expression(`:'${name}'`)),
      );
    },
  },
  'many joins': {
    weight: 1,
    suggestedBy: /\/optimizer\/|relids|rtable/i,
    make(context) {
      const table = someTable(context);
      const [key, other] = [someColumn(context, table).name, someColumn(context, table).name];
      const join = context.pick(['JOIN', 'LEFT JOIN']);
      const piece = `${join} ${table.name} j${COUNTER} ON j${COUNTER}.${key} = j.${context.pick([key, other])}`;
      const [script, list] = withList(context, 'joins', [6, 30], piece, ' ');
      return { ...script, timed: [{ sql: `EXPLAIN SELECT j.${key} FROM ${table.name} j ${list}` }] };
    },
  },
  'many of the query': {
    weight: 1.5,
    suggestedBy: /append|union|subplan|rtable|recurs|nest|depth/i,
    make(context) {
      const { sql } = onlyQuery(context.script);
      const form = context.pick(['union', 'union', 'subqueries', 'nested']);
      if (form === 'union') {
        const [script, list] = withList(
          context,
          'arms',
          [10, 100],
          `(${sql})`,
          context.pick([' UNION ALL ', ' UNION ']),
        );
        return { ...script, timed: [{ sql: `SELECT count(*) FROM (${list}) arms` }] };
      }
      if (form === 'subqueries') {
        const [script, list] = withList(context, 'subqueries', [10, 100], `EXISTS (${sql})`, ', ');
        return { ...script, timed: [{ sql: `SELECT ${list}` }] };
      }
      const [script, depth] = withNewSize(context.script, 'depth', context.pick([10, 100]));
      const [open, close] = [freeName(script, 'opening'), freeName(script, 'closing')];
      const ends = `SELECT repeat('SELECT * FROM (', :${depth}) AS ${open}, repeat(') s', :${depth}) AS ${close}`;
      return {
        ...appending(script, 'setup', { sql: ends, ending: 'gset' }),
        timed: [{ sql: `:${open} ${sql} :${close}` }],
      };
    },
  },
  'many of what it makes': {
    weight: 3,
    suggestedBy: /\/(cache|catalog|commands)\//,
    make({ script, pick, chance }) {
      const makers = stepsOf(script).filter(
        (step) =>
          meaningOfStep(step).verb === 'create' &&
          meaningOfStep(step).type !== 'CreateExtensionStmt' &&
          !step.times,
      );
      const maker = pick(makers);
      const { type = '', subjects } = meaningOfStep(maker);
      const what = type
        .replace(/^Create(?=.+Stmt)|As|Stmt$/g, '')
        .replace('Create', 'table')
        .toLowerCase();
      const [grown, times] = withNewSize(script, what.replace(/(?<=x)$/, 'e') + 's', pick([8, 60]));
      const [made] = spotsIn([maker], Boolean);
      const isNameless = type === 'IndexStmt' && !(made?.place.fields as Fields).idxname;
      const name = isNameless ? undefined : required(subjects[0]);
      const numbered = (step: Step): Step => ({
        ...step,
        times,
        sql:
          name && /^\w+$/.test(name)
            ? step.sql.replace(new RegExp(`\\b${name}\\b`, 'gi'), `${name}_${COUNTER}`)
            : step.sql,
      });
      const isCopied = (step: Step): boolean =>
        step === maker ||
        (!!name && mentions(step, name) && !step.times && !step.ending && step.copyData === undefined);
      const withCopies = (some: Step[]): Step[] =>
        some.flatMap((step) => (isCopied(step) ? [step, numbered(step)] : step));
      const timed = script.timed.includes(maker) || chance(0.5) ? withCopies(script.timed) : script.timed;
      const inSession =
        timed === script.timed && chance(0.5) ? script.timed.filter(isCopied).map(numbered) : [];
      return { ...grown, setup: withCopies(script.setup), before: [...script.before, ...inSession], timed };
    },
  },
};
