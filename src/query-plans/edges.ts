/**
 * A small change of cost leaves most plans alone, and moves the point at which a plan flips. Between the base's
 * point and the side's, the two have different plans.
 */
import { range, uniq } from 'es-toolkit';
import { integerIn, nameIn } from '../explore/edits';
import { both, type Both } from '../explore/lab';
import { parse } from '../sql/grammar';
import { placesIn, type Place } from '../sql/rewrite';
import type { Query } from './query';
import type { Seen } from './tally';

type Explain = (query: Query) => Promise<Seen | undefined>;

/** In doublings, either way. */
const SPAN = 12;
const LARGEST = 2 ** 30;
/** A flip is followed until it is known to this share. */
const PRECISION = 0.01;

function isSweepable(place: Place): boolean {
  const { field, parent } = place;
  const isBound = parent?.type === 'A_Expr' && /^[<>]=?$/.test(nameIn(parent) ?? '');
  const isEnd = parent?.type === 'List' && parent.parent?.fields.kind === 'AEXPR_BETWEEN';
  return (integerIn(place) ?? 0) > 0 && (isBound || isEnd || field === 'limitCount');
}

/** For each bound or limit that is a whole number: its value, and the text with another in its place. */
export function constantsIn(sql: string): { value: number; with(other: number): string }[] {
  const [tree, bytes] = [parse(sql), Buffer.from(sql)];
  return (tree ? placesIn(tree) : []).filter(isSweepable).flatMap((place) => {
    const [value, start] = [integerIn(place) ?? 0, Number(place.fields.location)];
    const [head, rest] = [bytes.subarray(0, start).toString(), bytes.subarray(start).toString()];
    const tail = rest.slice(`${value}`.length);
    return rest.startsWith(`${value}`) ? { value, with: (other: number) => head + other + tail } : [];
  });
}

/** The query with a constant at which the sides' plans differ, if one of its constants has such a value. */
export async function sweep(query: Query, explain: Explain): Promise<Seen | undefined> {
  for (const constant of constantsIn(query.sql).slice(0, 2)) {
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
      while (high - low > Math.max(1, low * PRECISION)) {
        const middle = Math.round((low + high) / 2);
        if ((await shapeAt(middle, side)) === shape) low = middle;
        else high = middle;
      }
      return high;
    }

    const grid = uniq(
      range(-SPAN, SPAN + 1, 2).map((power) => Math.min(LARGEST, Math.ceil(constant.value * 2 ** power))),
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
