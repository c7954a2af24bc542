/** From what the intervals say to what may be claimed. */
import { sortBy } from 'es-toolkit';
import {
  judgedMetric,
  passesFloor,
  type JudgedMetric,
  type JudgedName,
  type OwnMetrics,
} from '../model/metrics';
import type { Comparison, MetricComparison, Reach, Verdict } from '../model/result';
import { gainIn, isChange } from './leading';
import { areWrong, type Results } from './pairs';

/** How far one layout of the code may be from another. */
const LAYOUT_LUCK = 0.05;
const OPEN_MOVE = 1.1;

export interface Circumstances {
  reach: Reach;
  results: Results;
  /** The changed code is too small a part of the work for a slowdown of it to show. */
  isThin: boolean;
  /** Two binaries were each timed in one layout, at work that is mostly CPU. */
  hasOneLayout: boolean;
  /** The side's speedup, in a sustained run. */
  speed?: number | null;
}

/** A patch gets no credit for code that did not run, or for results that are in doubt. A loss needs neither. */
export function qualify(
  compared: MetricComparison,
  { isTime, isApart }: JudgedMetric,
  { reach, results, isThin, hasOneLayout, speed }: Circumstances,
): MetricComparison {
  const { verdict } = compared;
  const isMoot =
    areWrong(results) ||
    (verdict !== 'worse' && (!!results.difference || reach === 'not-reached')) ||
    (isTime && (verdict === 'no-change' ? isThin : hasOneLayout && mayBeLayout(compared))) ||
    (!isTime && !isApart && !!speed && followsFromSpeed(compared, speed));
  return isMoot ? { ...compared, verdict: 'inconclusive' } : compared;
}

/**
 * Autovacuum goes by the clock, so a faster side leaves more behind between two vacuums, and a slower one less.
 * An amount that moves against the speed, and by no more than it, may be only that.
 */
export function followsFromSpeed(compared: MetricComparison, speed: number): boolean {
  const [own, ofSpeed] = [Math.log(gainIn(compared).estimate ?? 1), Math.log(speed)];
  return isChange(compared.verdict) && own * ofSpeed < 0 && Math.abs(own) <= Math.abs(ofSpeed);
}

/** The amounts that are undecided, and seem to have moved by more than chance often gives and a user would mind. */
export function openMoves({ metrics }: Pick<Comparison, 'metrics'>): JudgedName[] {
  const speed = gainIn(metrics.elapsed).estimate ?? 1;
  return Object.entries(metrics).flatMap(([name, compared]) => {
    const metric = judgedMetric(name);
    if (compared?.verdict !== 'inconclusive' || metric.isTime) return [];
    const isLarge =
      Math.abs(Math.log(gainIn(compared).estimate ?? 1)) > Math.log(metric.isApart ? 1 : OPEN_MOVE);
    const isOwn = metric.isApart ?? !followsFromSpeed({ ...compared, verdict: 'worse' }, speed);
    return isLarge && isOwn && passesFloor(metric, compared.base, compared.patch, 0) ? name : [];
  });
}

export function mayBeLayout({ ratio }: MetricComparison): boolean {
  return Math.abs(Math.log(ratio.estimate ?? Infinity)) < LAYOUT_LUCK;
}

/** The metric that leads was asked for, so any change in it counts. */
export function movesOf(
  { metric, metrics }: Pick<Comparison, 'metric' | 'metrics'>,
  own: OwnMetrics | undefined,
): Pick<Comparison, 'losses' | 'gains' | 'isSmallLoss'> {
  const elapsedMs = metrics.elapsed.base;
  const sizeOf = (name: JudgedName): number => Math.abs(Math.log(gainIn(metrics[name]).estimate ?? 1));
  function moved(wanted: Verdict): JudgedName[] {
    const names = Object.keys(metrics).filter((name) => {
      const { verdict, base = 0, patch = 0 } = metrics[name] ?? {};
      return (
        verdict === wanted &&
        (name === metric || passesFloor(judgedMetric(name, own), base, patch, elapsedMs))
      );
    });
    return sortBy(
      names.map((name) => ({ name })),
      [({ name }) => (name === metric ? -Infinity : -sizeOf(name))],
    ).map(({ name }) => name);
  }
  const leading = metrics[metric];
  return {
    losses: moved('worse'),
    gains: moved('better'),
    isSmallLoss: leading?.verdict === 'no-change' && (gainIn(leading).high ?? 1) < 1,
  };
}
