/** Comparisons that differ only in one or two variables, the size and the clients counting as such. */
import { gainOf, isLoss, leadingVerdict } from '../analysis/leading';
import { groupBy, unique } from '../model/collections';
import type { Comparison, Result } from '../model/result';
import { fullCaseLabel, inPlannedOrder } from './cases';

export interface Series {
  /** What varies. */
  names: string[];
  points: Comparison[];
}

/** Where a loss ends: between two neighbouring values that have a verdict. */
export interface Crossing {
  loss: Comparison;
  other: Comparison;
  /** Where the line between the estimates passes 1, if the other is a gain. */
  near?: number;
}

export function valuesOf({ variables, rows, clients }: Comparison): Record<string, string> {
  return { ...variables, rows: String(rows), ...(clients && { clients: String(clients) }) };
}

export function seriesOf(result: Result): Series[] {
  const keyOf = (each: Comparison): string =>
    `${each.side} ${fullCaseLabel({ ...each, variables: {}, size: '', clients: undefined })}`;
  return [...groupBy(inPlannedOrder(result), keyOf).values()].map((points) => {
    const all = points.map(valuesOf);
    return {
      points,
      names: Object.keys(all[0] ?? {}).filter((name) => unique(all.map((each) => each[name])).length > 1),
    };
  });
}

/** The points along its one variable, if that is a number. */
export function curveOf({
  names: [name = '', second],
  points,
}: Series): { x: number; point: Comparison }[] | undefined {
  const curve = points.map((point) => ({ x: Number(valuesOf(point)[name] || NaN), point }));
  return second || !curve.every(({ x }) => Number.isFinite(x)) ? undefined : curve.sort((a, b) => a.x - b.x);
}

/** The values of its two variables, and the comparison at each pair of them. */
export function gridOf({
  names,
  points,
}: Series):
  { rows: string[]; columns: string[]; at(row: string, column: string): Comparison | undefined } | undefined {
  const [down = '', across = ''] = names;
  const along = (name: string): string[] => unique(points.map((point) => valuesOf(point)[name] ?? ''));
  const at = (row: string, column: string): Comparison | undefined =>
    points.find((point) => valuesOf(point)[down] === row && valuesOf(point)[across] === column);
  return names.length === 2 ? { rows: along(down), columns: along(across), at } : undefined;
}

export function crossingsOf(series: Series): Crossing[] {
  const curve = (curveOf(series) ?? []).filter(({ point }) => !point.isInvalid);
  const decided = curve.filter(({ point }) => leadingVerdict(point) !== 'inconclusive');
  const heightOf = ({ point }: (typeof curve)[number]): number => Math.log(gainOf(point).estimate ?? 1);
  return decided.flatMap((right, index): Crossing[] => {
    const left = decided[index - 1];
    if (!left || isLoss(left.point) === isLoss(right.point)) return [];
    const [loss, other] = isLoss(left.point) ? [left.point, right.point] : [right.point, left.point];
    const to = curve.find((each) => each.x > left.x && heightOf(each) * heightOf(left) <= 0);
    const from = to && curve[curve.indexOf(to) - 1];
    if (!from || leadingVerdict(other) === 'no-change') return [{ loss, other }];
    const share = heightOf(from) / (heightOf(from) - heightOf(to));
    const near = from.x > 0 ? from.x * (to.x / from.x) ** share : from.x + (to.x - from.x) * share;
    return [{ loss, other, near: Number(near.toPrecision(2)) }];
  });
}

export function crossingText({ names: [name = ''] }: Series, { loss, other, near }: Crossing): string {
  const at = (point: Comparison): string => `${name}=${valuesOf(point)[name]}`;
  return near === undefined
    ? `it loses at ${at(loss)}, and makes no change at ${at(other)}`
    : `it loses at ${at(loss)} and wins at ${at(other)}; by interpolation it crosses near ${name}=${near}`;
}
