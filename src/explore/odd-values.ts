/** Values at the edges of a type, for each number `g`: empty, negative, huge, infinite, nested, toasted or with holes. */
import { bareType } from './typed-values';

const UP_TO_70 = 'FROM generate_series(1, g % 70) i';
const INFINITE = ["'infinity'", "'-infinity'"];
const TIMES = [...INFINITE, "date '2000-01-01' - g % 900000", "date '2000-01-01' + g % 9000 * 9999"];
const ARRAYS = [
  "'{}'",
  `ARRAY(SELECT nullif(i % 7, 3) ${UP_TO_70})`,
  `ARRAY(SELECT ARRAY[i, nullif(i % 5, 3), -i] ${UP_TO_70})`,
  'array_fill(g, ARRAY[3], ARRAY[g % 5 - 2])',
  'array_fill(NULL::int, ARRAY[g % 300])',
  'ARRAY(SELECT generate_series(g, g + 600))',
];
const JSONS = [
  "'null'",
  "'{}'",
  "'[]'",
  'to_jsonb(-g / 7.0)',
  "jsonb_build_object('k1', repeat('word ', 600), 'k2', g)",
  String.raw`to_jsonb(repeat(E'é"\n', g % 40))`,
  "(repeat('{\"k1\": [null, ', g % 9) || g || repeat(']}', g % 9))::jsonb",
  `(SELECT jsonb_object_agg(repeat('k', i % 5) || i, nullif(i % 3, 0)) ${UP_TO_70})`,
  `(SELECT jsonb_agg(CASE WHEN i % 3 = 0 THEN to_jsonb(i) ELSE to_jsonb('k' || i) END) ${UP_TO_70})`,
];
const floats = (largest: string): string[] => [
  ...INFINITE,
  "'NaN'",
  '-g / 8.0',
  `${largest} / g`,
  `g / ${largest}`,
];

/** No two are equal and yet look different, as 0 and -0 are, for either might then stand for its group. */
const ODD: [type: RegExp, values: string[]][] = [
  [/^smallint$/, ['0', '-g % 30000', '32767 - g % 3', 'g % 3 - 32768']],
  [/^integer$/, ['0', '-g', '2147483647 - g % 3', 'g % 3 - 2147483648', '1 << g % 31']],
  [
    /^bigint$/,
    ['0', '-g', '9223372036854775807 - g % 3', 'g % 3 - 9223372036854775808', '1::bigint << g % 63'],
  ],
  [
    /^numeric$/,
    [
      ...INFINITE,
      "'NaN'",
      '0',
      '-g - 0.5',
      "'3e' || g % 700",
      "'-7e-' || g % 700",
      "repeat('9', 1 + g % 90)",
    ],
  ],
  [/^real$/, floats('1e37')],
  [/^double precision$/, floats('1e300')],
  [/\[\]$/, ARRAYS],
  [
    /^(text|character|name)/,
    [
      "''",
      "repeat('x', g % 300)",
      "repeat('é€', g % 40) || g",
      "' A' || g || '  '",
      String.raw`g || E'\\''"%_,\t\n'`,
      "repeat('word ', 1000) || g",
      "(SELECT string_agg(md5(g::text || i), '') FROM generate_series(1, 80) i)",
    ],
  ],
  [/^bytea$/, ["''", String.raw`repeat('\000\377', g % 150)`, "repeat('ab', 2000) || g"]],
  [/^bit varying$/, ["''", "repeat('1', g % 70)", "repeat('0', g % 70) || 1"]],
  [/^(date|timestamp)/, TIMES],
  [/^interval$/, ["-g * interval '1 day 1 us'", "g * interval '1 mon -1 us'", "'0'"]],
  [/^jsonb?$/, JSONS],
  [/multirange$/, ["'{}'", "'{(,)}'", "format('{(,%s), [%s,)}', -g, g)"]],
  [/range$/, ["'empty'", "'(,)'", "format('(,%s)', g)", "format('[%s,)', -g)"]],
  [/^inet$/, ["inet 'ffff::' + g", "set_masklen(inet '200.0.0.0' + g, g % 33)"]],
  [/^point$/, ['point(-g, g)', 'point(0, 0)', 'point(g * 1e15, 1.0 / g)']],
  [/^tsvector$/, ["''", "setweight(to_tsvector('simple', repeat('w1 w' || g || ' ', g % 300)), 'A')"]],
  [/^tsquery$/, ["'!w' || g", "'w' || g % 10 || ':*'", "'w1 <-> w' || g", "'w1:A & !w' || g"]],
];

export function oddValuesOf(given: string): string[] {
  const type = bareType(given);
  const [, values = []] = ODD.find(([pattern]) => pattern.test(type)) ?? [];
  return values.map((value) => `(${value})::${type}`);
}
