/** A column's values for each number `g`: in runs or out of order, with NULLs and odd ones among them. */
import type { Draw } from '../draw';
import { oddValuesOf } from '../odd-values';

/** In place of the number that a value is made from. */
const SHAPES = [
  'g',
  'g / 3',
  'g / 40',
  'g % 50',
  'abs(hashint4(g)) % 1000',
  'abs(1000 - g)',
  'least(g, 2000 / g)',
];
/** The rows that are NULL. */
const HOLES = ['g % 10 = 9', 'g / 40 % 7 = 6', 'g % 101 = 100', 'g / 700 % 2 = 1', 'g > 3'];

export function numbered(value: string, number: string): string {
  return value.replace(/\bg\b/g, /^\w+$/.test(number) ? number : `(${number})`);
}

/** `usual` is an expression in `g`. Without a `type`, there are no odd ones. */
export function awkwardValue({ pick, chance }: Draw, usual: string, type?: string): string {
  const shape = pick(SHAPES);
  const odd = type ? oddValuesOf(type) : [];
  const arms = [
    ...(chance(0.85) ? [`WHEN ${pick(HOLES)} THEN NULL`] : []),
    ...[13, 17, 23].flatMap((every) =>
      odd.length > 0 && chance(0.7) ? `WHEN g % ${every} = 0 THEN ${pick(odd)}` : [],
    ),
  ];
  const others = numbered(odd.length > 0 && chance(0.12) ? pick(odd) : usual, shape);
  return arms.length > 0 ? `CASE ${arms.join(' ')} ELSE ${others} END` : others;
}
