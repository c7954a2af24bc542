/**
 * A small change of cost leaves most plans alone, and moves the point at which a plan flips. Between the base's
 * point and the side's, the two have different plans.
 */
import { range, uniq } from 'es-toolkit';
import { integerIn, nameIn } from '../explore/edits';
import { both, type Both } from '../explore/lab';
import { parse } from '../sql/grammar';
import { placesIn } from '../sql/rewrite';
import type { Query } from './query';
import type { Seen } from './tally';

type Explain = (query: Query) => Promise<Seen | undefined>;

/** In doublings, either way. */
const SPAN = 12;
const LARGEST = 2 ** 30;
/** A flip is followed until it is known to this share. */
const PRECISION = 0.01;

interface Constant {
  value: number;
  /** For the end of a range, its start. */
  least: number;
  with(other: number): string;
}

/** The bounds and limits that are whole numbers. */
export function constantsIn(sql: string): Constant[] {
  const [tree, bytes] = [parse(sql), Buffer.from(sql)];
  const places = tree ? placesIn(tree) : [];
  return places.flatMap((place) => {
    const { field, parent, fields, index } = place;
    const isBound = parent?.type === 'A_Expr' && /^[<>]=?$/.test(nameIn(parent) ?? '');
    const first =
      parent?.parent?.fields.kind === 'AEXPR_BETWEEN' && parent.type === 'List' && places[parent.index + 1];
    const least =
      isBound || field === 'limitCount' ? 0 : first && first.index < index ? integerIn(first) : undefined;
    const [value = 0, start] = [integerIn(place), Number(fields.location)];
    if (least === undefined || value <= least) return [];
    const [head, rest] = [bytes.subarray(0, start).toString(), bytes.subarray(start).toString()];
    const tail = rest.slice(`${value}`.length);
    return rest.startsWith(`${value}`) ? { value, least, with: (other: number) => head + other + tail } : [];
  });
}

/** The query with a constant at which the sides' plans differ, if one of its constants has such a value. */
export async function sweep(query: Query, explain: Explain): Promise<Seen | undefined> {
  for (const constant of constantsIn(query.sql).slice(0, 2)) {
    const { least } = constant;
    const known = new Map<number, Seen | undefined>();
    async function seenAt(value: number): Promise<Seen | undefined> {
      if (!known.has(value)) known.set(value, await explain({ ...query, sql: constant.with(value) }));
      return known.get(value);
    }
    /** Its nodes alone, since its conditions have the constant in them. */
    async function shapeAt(value: number, side: 0 | 1): Promise<string | undefined> {
      return (await seenAt(value))?.plans[side]
        .flatMap(({ text, cost }) => (cost === undefined ? [] : text))
        .join();
    }
    /** The first value at which a side has left the plan that the base has at `low`. */
    async function flipOf(side: 0 | 1, [low, high]: Both<number>, shape?: string): Promise<number> {
      while (high - low > Math.max(1, (low - least) * PRECISION)) {
        const middle = Math.round((low + high) / 2);
        if ((await shapeAt(middle, side)) === shape) low = middle;
        else high = middle;
      }
      return high;
    }

    const grid = uniq(
      range(-SPAN, SPAN + 1, 2).map((power) =>
        Math.min(LARGEST, least + Math.ceil((constant.value - least) * 2 ** power)),
      ),
    );
    for (const [index, low] of grid.slice(0, -1).entries()) {
      const shape = await shapeAt(low, 0);
      if (!shape || shape !== (await shapeAt(low, 1))) continue;
      // One side may keep the plan for several more steps.
      const ends: (number | undefined)[] = [];
      for (const side of [0, 1] as const) {
        for (const value of grid.slice(index + 1)) {
          if ((await shapeAt(value, side)) !== shape) ends[side] ??= value;
          if (ends[side]) break;
        }
      }
      if (!ends.includes(grid[index + 1])) continue;
      const flips: number[] = [];
      for (const side of [0, 1] as const) {
        const end = ends[side];
        flips.push(end ? await flipOf(side, [grid[grid.indexOf(end) - 1] ?? low, end], shape) : Infinity);
      }
      const [first, last] = [Math.min(...flips), Math.min(Math.max(...flips), 4 * Math.min(...flips))];
      const between = first < last && (await seenAt(Math.floor((first + last) / 2)));
      if (!between || between.difference !== 'plan') continue;
      const [base, patch] = both(flips as Both<number>, (flip) => (flip < Infinity ? flip : undefined));
      return {
        ...between,
        query: { ...between.query, name: `${query.name} at its edge` },
        edge: { base, patch },
      };
    }
  }
  return undefined;
}
