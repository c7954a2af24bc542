/** Expressions that give a value of a type for each number `g`. Long ones are as long as `:width` says. */
import type { Column } from './tables';

const SERIES = 'FROM generate_series(g, g + :width - 1) i';
export const USUAL_WIDTH = '8';

const VALUES: Record<string, string> = {
  smallint: '(g % 30000)::smallint',
  integer: 'g',
  bigint: 'g::bigint',
  oid: 'g::oid',
  numeric: "(g || repeat('7', :width))::numeric / 1000",
  real: '(g / 8.0)::real',
  'double precision': '(g / 8.0)::float8',
  money: 'g::money',
  boolean: 'g % 2 = 0',
  text: "rpad(g::text, :width, ' word')",
  bytea: "rpad(g::text, :width, 'x')::bytea",
  'bit varying': 'repeat(g::bit(16)::text, :width)::varbit',
  date: "date '2000-01-01' + g % 36500",
  'time without time zone': "time '00:00' + g * interval '1 s'",
  'timestamp without time zone': "timestamp '2000-01-01' + g * interval '1 h'",
  'timestamp with time zone': "timestamptz '2000-01-01' + g * interval '1 h'",
  interval: "g * interval '1 min'",
  uuid: 'md5(g::text)::uuid',
  inet: "inet '10.0.0.0' + g",
  point: 'point(g % 1000, g / 1000)',
  box: 'box(point(g % 1000, g / 1000), point(g % 1000 + 3, g / 1000 + 3))',
  circle: 'circle(point(g % 1000, g / 1000), 3)',
  polygon: 'polygon(:width + 2, circle(point(g % 1000, g / 1000), 3))',
  path: 'path(polygon(:width + 2, circle(point(g % 1000, g / 1000), 3)))',
  json: `(SELECT json_object_agg('k' || i - g, i) ${SERIES})`,
  jsonb: `(SELECT jsonb_object_agg('k' || i - g, i) ${SERIES})`,
  'integer[]': `ARRAY(SELECT i ${SERIES})`,
  'text[]': `ARRAY(SELECT 'k' || i ${SERIES})`,
  tsvector: `(SELECT string_agg('w' || i, ' ')::tsvector ${SERIES})`,
  tsquery: `(SELECT string_agg('w' || i, ' | ')::tsquery ${SERIES})`,
  int4range: 'int4range(g, g + 10)',
  int4multirange: `(SELECT range_agg(int4range(i * 3, i * 3 + 2)) ${SERIES})`,
  record: 'ROW(g, g::text)',
};

/** The types that stand for the polymorphic ones. */
const STANDING: [RegExp, string][] = [
  [/^any.*nonarray$|^any(element|compatible)$|^"any"$/, 'integer'],
  [/^any.*array$/, 'integer[]'],
  [/^any.*multirange$/, 'int4multirange'],
  [/^any.*range$/, 'int4range'],
];

/** For the types whose values come in more than one form. */
const OTHER_VALUES: Record<string, string> = {
  json: `(SELECT json_agg('item ' || i) ${SERIES})`,
  jsonb: `(SELECT jsonb_agg('item ' || i) ${SERIES})`,
  text: "rpad(g::text, :width + g % 7, 'é')",
};

/** Without its length, and with a real one for a polymorphic one. */
export function bareType(type: string): string {
  return STANDING.find(([pattern]) => pattern.test(type))?.[1] ?? type.replace(/\(.*\)/, '');
}

export function valueOfType(type: string, isOther = false): string | undefined {
  if (isOther && Object.hasOwn(OTHER_VALUES, type)) return OTHER_VALUES[type];
  const bare = bareType(type);
  if (Object.hasOwn(VALUES, bare)) return VALUES[bare];
  const like = /^(character|name)/.test(bare)
    ? VALUES.text
    : bare.endsWith('[]') && `ARRAY(SELECT i::text ${SERIES})`;
  return like ? `(${like})::${type}` : undefined;
}

/** More values like those that a column has. */
export function valueLike({ type, values, isDistinct, isKey, category }: Column, isOwn: boolean): string {
  const made = valueOfType(type);
  if (made && !isKey && (!isOwn || values.length === 0 || (isDistinct && 'NSD'.includes(category)))) {
    return made;
  }
  const largest = Math.max(...values.map(Number));
  if (!isKey && category === 'N' && Number.isInteger(largest) && largest > 4 && largest < 1e4) {
    return `g % ${largest + 1}`;
  }
  if (values.length < 2) return `${values[0] ?? 'NULL'}::${type}`;
  return `(ARRAY[${values.map((value) => `${value}::text`).join(', ')}])[1 + g % ${values.length}]::${type}`;
}
