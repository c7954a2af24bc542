/**
 * A small change of cost leaves most plans alone, and moves the point at which a plan flips. Between the base's
 * point and the side's, the two have different plans.
 */
import { memoize, range, uniq } from 'es-toolkit';
import { integerIn, nameIn } from '../explore/edits';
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
    const { least, value } = constant;
    const distance = (other: number): number => Math.abs(other - value);
    const seenAt = memoize((other: number) => explain({ ...query, sql: constant.with(other) }));
    const grid = uniq(
      range(-SPAN, SPAN + 1, 2).map((power) =>
        Math.min(LARGEST, least + Math.ceil((value - least) * 2 ** power)),
      ),
    );
    const shapeAt: ShapeAt = async (other, side) =>
      (await seenAt(other))?.plans[side].flatMap(({ text, cost }) => (cost === undefined ? [] : text)).join();

    for (const way of [
      grid.filter((each) => each >= value),
      grid.filter((each) => each <= value).reverse(),
    ]) {
      const edge = await edgeAlong(way, shapeAt, least);
      if (!edge) continue;
      // A side that never flips is looked at a little past the other's point.
      const flips = [edge.base, edge.patch]
        .filter((flip) => flip !== undefined)
        .sort((a, b) => distance(a) - distance(b));
      const [near = value, far = way.find((each) => distance(each) > distance(near)) ?? near] = flips;
      const between = await seenAt(near + Math.trunc((far - near) / 2));
      if (between?.difference === 'plan') {
        return { ...between, query: { ...between.query, name: `${query.name} at its edge` }, edge };
      }
    }
  }
  return undefined;
}

/** A plan's nodes alone, since its conditions have the constant in them. */
type ShapeAt = (value: number, side: 0 | 1) => Promise<string | undefined>;

/** The first flip along the way that the sides do not make at the same value. */
async function edgeAlong(way: number[], shapeAt: ShapeAt, least: number): Promise<Seen['edge']> {
  /** The first value at which a side has left the plan. */
  async function flipOf(side: 0 | 1, from: number, shape: string): Promise<number | undefined> {
    let kept = way[from] as number;
    for (let left of way.slice(from + 1)) {
      if ((await shapeAt(left, side)) === shape) {
        kept = left;
        continue;
      }
      while (Math.abs(left - kept) > Math.max(1, (Math.min(left, kept) - least) * PRECISION)) {
        const middle = Math.round((kept + left) / 2);
        if ((await shapeAt(middle, side)) === shape) kept = middle;
        else left = middle;
      }
      return left;
    }
    return undefined;
  }
  for (const [from, value] of way.entries()) {
    const shape = await shapeAt(value, 0);
    if (!shape || shape !== (await shapeAt(value, 1))) continue;
    const [base, patch] = [await flipOf(0, from, shape), await flipOf(1, from, shape)];
    if (base !== patch) return { base, patch };
  }
  return undefined;
}
