/**
 * The words for a side's amount over another's. No factor is below 1, so that a word gives the direction, and
 * only a time with a verdict is called faster or slower.
 */
import { isChange } from '../analysis/leading';
import { formatBounds, formatChange, formatRise, formatTimes, isTwofold } from '../model/format';
import type { JudgedName } from '../model/metrics';
import type { Ratio, Verdict } from '../model/result';

export interface Move {
  metric: JudgedName;
  ratio: Ratio;
  verdict: Verdict | 'invalid';
}

const UTMOST = 1e4;

/** Of elapsed time, people say faster and slower. */
export function inWords(metric: JudgedName, verdict: Verdict | 'invalid'): string {
  if (metric !== 'elapsed' || !isChange(verdict)) return verdict;
  return verdict === 'better' ? 'faster' : 'slower';
}

function isSpeed({ metric, verdict }: Move): boolean {
  return metric === 'elapsed' && isChange(verdict);
}

/** "+11%" or "2.42x more". */
export function changeIn({ estimate }: Ratio): string {
  return estimate === null ? 'up from nothing' : formatChange(estimate);
}

/** For the verdict to follow: "1.57x", "2.42x" or "+11%". */
export function sizeOf(move: Move): string {
  const { estimate } = move.ratio;
  const isFactor = estimate && isChange(move.verdict) && (isSpeed(move) || isTwofold(estimate));
  return isFactor ? formatTimes(estimate) : changeIn(move.ratio);
}

/** `sizeOf`, with the metric's name unless the verdict will tell it. */
export function namedSizeOf(move: Move): string {
  return isSpeed(move) ? sizeOf(move) : `${move.metric === 'elapsed' ? 'time' : move.metric} ${sizeOf(move)}`;
}

/** Whole: "1.57x slower", "wal +11% worse" or "time +0.30%, no-change". */
export function moveText(move: Move): string {
  return `${namedSizeOf(move)}${isChange(move.verdict) ? '' : ','} ${inWords(move.metric, move.verdict)}`;
}

/** Two or three pairs can give bounds like 1e-17, which say only that nothing is known. */
export function isUseless({ low, high }: Record<'low' | 'high', number>): boolean {
  return high / low > UTMOST && low < 1 && high > 1;
}

/** Both in one unit: as factors if the figure is one and they lie on its side of 1, else in percent. */
export function boundsOf(move: Move): [string, string?] | undefined {
  const { estimate, low, high } = move.ratio;
  if (low === null || (move.metric === 'elapsed' && high !== null && isUseless({ low, high }))) {
    return undefined;
  }
  const isFactor = estimate === null || isSpeed(move) || isTwofold(estimate);
  const isOpen = high === null || (high > UTMOST && high > 10 * low);
  if (isFactor && low > 1) return isOpen ? [formatTimes(low)] : formatBounds(low, high);
  if (isOpen) return [formatRise(low)];
  if (isFactor && high < 1 && low > 0) {
    return low * UTMOST < 1 && high > 10 * low ? [formatTimes(high)] : formatBounds(1 / high, 1 / low);
  }
  return [formatRise(low < 1 / UTMOST ? 0 : low), formatRise(high)];
}

export function rangeText(move: Move): string | undefined {
  const [from, to] = boundsOf(move) ?? [];
  return from && (to ? `${from} to ${to}` : `${from} or more`);
}

/** For a table: "1.50..1.63x". */
export function shortRangeText(move: Move): string {
  const [from, to] = boundsOf(move) ?? [];
  return !from ? 'none' : to ? `${from.slice(0, -1)}..${to}` : `${from}..`;
}
