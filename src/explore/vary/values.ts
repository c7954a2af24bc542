/** Other data in the same tables: duplicates, order, skew, NULLs, width and type. */
import { partition } from 'es-toolkit';
import { editing, expression, isWithin, nameIn, required, spotsIn, wrap } from '../edits';
import { oddValuesOf } from '../odd-values';
import { meaningOfStep, mentions, steps, withNewSize, type Script } from '../script';
import { isInteger } from '../tables';
import { valueOfType } from '../typed-values';
import {
  generatorsOf,
  regenerated,
  rowsLike,
  someGenerated,
  withColumn,
  withUsualSizes,
  type Generated,
} from './generators';
import { loading, someTable, type Context, type Variation, type Variations } from './variation';

/** `size` names the variable that `:n` stands for, and gives the values that it may start from. */
interface Form {
  sql: string;
  size?: [name: string, ...values: number[]];
}

function sized({ script, pick }: Context, { sql, size }: Form): [Script, string] {
  if (!size) return [script, sql];
  const [wanted, ...values] = size;
  const [grown, name] = withNewSize(script, wanted, pick(values));
  return [grown, sql.replace(/(?<!:):n\b/g, `:${name}`)];
}

const mayBeInteger = ({ column }: Generated): boolean => !column || isInteger(column);

/** Another number in place of the counter `g`, whatever is made of that. */
function shape(weight: number, suggestedBy: RegExp, ...forms: Form[]): Variation {
  return {
    weight,
    suggestedBy,
    make(context) {
      const chosen = someGenerated(context);
      const [script, sql] = sized(context, context.pick(forms));
      const isWhole = context.chance(0.5) && chosen.every(({ column }) => column && isInteger(column));
      const spots = chosen.flatMap((each) =>
        (isWhole
          ? [each]
          : spotsIn(
              [each.step],
              (place) =>
                place.type === 'ColumnRef' &&
                nameIn(place) === each.counter &&
                isWithin(place, (outer) => outer === each.place),
            )
        ).map((spot) => ({ ...spot, counter: each.counter })),
      );
      required(spots.length > 0);
      return editing(script, spots, (place, spot) =>
        place.put(expression(sql.replace(/\bg\b/g, (spot as Generated).counter))),
      );
    },
  };
}

/** Puts something made of the value `$` in its place. */
function enclosing(context: Context, chosen: Generated[], form: Form): Script {
  const [script, sql] = sized(context, form);
  return editing(script, chosen, (place, spot) =>
    wrap(place, (text) => sql.replace(/\bg\b/g, (spot as Generated).counter).replaceAll('$', () => text)),
  );
}

function around(
  weight: number,
  suggestedBy: RegExp,
  forms: Form[],
  fits?: (each: Generated) => boolean,
): Variation {
  return {
    weight,
    suggestedBy,
    make: (context) => enclosing(context, someGenerated(context, fits), context.pick(forms)),
  };
}

const TOASTED = "(SELECT string_agg(md5($::text || j), '') FROM generate_series(1, :n) j)";

/** Each with a value of it for the integer `$`. */
const TYPES: [type: string, sql: string, suggestedBy: RegExp][] = [
  ['numeric', '$::numeric', /numeric/i],
  ['text', '$::text', /text|varlena|string|collat|byval/i],
  ['text', 'md5($::text)', /text|abbrev/i],
  ['text', 'repeat(md5($::text), 70)', /toast|width|length|varlena/i],
  ['bigint', '$::bigint', /int8|int64/i],
  ['float8', '$::float8', /float/i],
  ['uuid', 'md5($::text)::uuid', /uuid/i],
  ['timestamptz', "timestamptz '2000-01-01' + $ * interval '1 s'", /timestamp|date/i],
  ['bigint[]', 'ARRAY[$, 1]', /array/i],
  ['jsonb', 'to_jsonb($)', /jsonb/i],
  ['int8range', 'int8range($, $ + 10::bigint)', /range/i],
  ['inet', "inet '128.0.0.0' + $", /inet|network/i],
  ['bytea', '$::text::bytea', /bytea/i],
  ['char(20)', '$::text::char(20)', /bpchar/i],
];

/** Its column has the type that it is given, and not one that was declared. */
const setsItsType = ({ step, table }: Generated): boolean => !table || meaningOfStep(step).verb === 'create';

export const VALUES: Variations = {
  duplicates: shape(
    5,
    /duplicat|dedup|distinct|equal|posting|\bties?\b/i,
    { sql: 'g % :n', size: ['groups', 2, 10, 100] },
    { sql: 'g / :n', size: ['run', 10, 300] },
    { sql: '1' },
  ),
  order: shape(
    3,
    /sorted|ascend|descend|rightmost|correlat|sequential|consecutive/i,
    { sql: 'g' },
    { sql: '1000000 - g' },
    { sql: 'abs(hashint4(g)) % 1000000' },
    { sql: 'CASE WHEN g % :n = 0 THEN 0 ELSE g END', size: ['every', 100, 1000] },
  ),
  skew: shape(
    2,
    /skew|mcv|common|frequen|histogram/i,
    { sql: 'CASE WHEN g % :n = 0 THEN g ELSE 1 END', size: ['one_in', 2, 20] },
    { sql: ':n / g', size: ['top', 10_000] },
    { sql: 'g * :n', size: ['stride', 1024, 65_536] },
  ),
  nulls: around(4, /is_?null|nulls\b|null(frac|able|key)|strict/i, [
    { sql: 'CASE WHEN g % :n = 0 THEN $ END', size: ['one_in', 3, 100] },
    { sql: 'CASE WHEN g % :n > 0 THEN $ END', size: ['one_in', 10] },
    { sql: 'CASE WHEN g / :n % 2 = 1 THEN $ END', size: ['run', 20, 300, 50_000] },
    { sql: 'CASE WHEN false THEN $ END' },
  ]),
  width: around(
    3,
    /toast|compress|prefix|abbrev|width|length|varlena|slice|truncat/i,
    [
      { sql: 'repeat($::text, :n)', size: ['repeats', 30, 1000] },
      { sql: "repeat('x', :n) || $", size: ['prefix', 30, 1000] },
      { sql: "$ || repeat('x', :n)", size: ['suffix', 300, 10_000] },
      { sql: TOASTED, size: ['blocks', 10, 150] },
    ],
    (each) => setsItsType(each) || each.column?.category === 'S',
  ),
  'odd values': {
    weight: 3,
    suggestedBy: /\/adt\/|overflow|empty|infinit|\bnan\b|negative|ndim|bitmap/i,
    make(context) {
      const { pick, chance } = context;
      const all = someGenerated(context, ({ column }) => oddValuesOf(column?.type ?? 'integer').length > 0);
      const chosen = all.filter(({ column }) => column?.type === all[0]?.column?.type);
      const odd = pick(oddValuesOf(chosen[0]?.column?.type ?? 'integer'));
      const form: Form = chance(0.3)
        ? { sql: odd }
        : { sql: `CASE WHEN g % :n = 0 THEN ${odd} ELSE $ END`, size: ['one_in', 2, 11] };
      return enclosing(context, chosen, form);
    },
  },
  letters: around(
    0.7,
    /multibyte|mblen|utf|encoding|collat|locale/i,
    [{ sql: "'é' || $" }, { sql: "translate($::text, '1ax', 'éèü')" }, { sql: '$::text COLLATE pg_c_utf8' }],
    ({ column }) => !column || column.category === 'S',
  ),
  type: {
    weight: 4,
    suggestedBy: /byval|palloc|context|leak|typlen|datumcopy/i,
    make(context) {
      const [type, sql] = context.pick(
        TYPES,
        (each) => (TYPES.indexOf(each) < 2 ? 4 : 1) * context.priors.favour(each[2]),
      );
      const [free, declared] = partition(someGenerated(context, mayBeInteger), setsItsType);
      const alters = declared.map(
        ({ table, name }) =>
          `ALTER TABLE ${table} ALTER ${required(name)} TYPE ${type} USING ${sql.replaceAll('$', () => name ?? '')}`,
      );
      const script = editing(context.script, free, (place) =>
        wrap(place, (text) => sql.replaceAll('$', () => text)),
      );
      return loading(script, ...steps(...alters));
    },
  },
  column: {
    weight: 1.5,
    suggestedBy: /toast|attr|column|width|deform/i,
    make(context) {
      const { script, pick, chance } = context;
      const forms: Form[] = [
        { sql: "repeat('x', :n)", size: ['filler', 200, 1500] },
        { sql: TOASTED.replace('$', 'g'), size: ['blocks', 100] },
        { sql: 'g % :n', size: ['groups', 10] },
        { sql: 'NULL::int' },
        { sql: valueOfType(pick(['numeric', 'text', 'jsonb', 'integer[]'])) ?? '' },
      ];
      const [grown, sql] = sized({ ...context, script: withUsualSizes(script) }, pick(forms));
      return withColumn(grown, pick(generatorsOf(script)), sql, chance(0.2))[0];
    },
  },
  'more rows like its own': {
    weight: 6,
    make(context) {
      const made = generatorsOf(context.script).map(({ table }) => table);
      const isLoaded = (name: string): boolean =>
        context.script.setup.some((step) => !step.ending && mentions(step, name));
      const tables = context.tables.filter(({ name }) => !made.includes(name) && isLoaded(name));
      required(tables.length > 0);
      const chosen = context.chance(0.5) ? tables : [someTable({ ...context, tables })];
      return regenerated(context.script, chosen, rowsLike(context.chance(0.5)));
    },
  },
};
