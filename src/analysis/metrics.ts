/** An interval and a verdict for each metric. */
import { geometricMean, mean } from '../model/collections';
import { amountOf, judgedMetric, type JudgedName, type Metrics, type OwnMetrics } from '../model/metrics';
import type { MetricComparison, Ratio } from '../model/result';
import { isChange } from './leading';
import { judge, type Design } from './statistics';
import { OTHER_METRICS_ALPHA, type Ending } from './stops';

/** One metric, pair by pair. */
export interface Amounts {
  base: number[];
  patch: number[];
}

/** Of the pairs in which both sides have it. */
export function amountsOf(name: JudgedName, pairs: Record<keyof Amounts, Metrics[]>): Amounts {
  const amounts: Amounts = { base: [], patch: [] };
  pairs.base.forEach((measured, index) => {
    const [base, patch] = [amountOf(name, measured), amountOf(name, pairs.patch[index] ?? {})];
    if (base === undefined || patch === undefined) return;
    amounts.base.push(base);
    amounts.patch.push(patch);
  });
  return amounts;
}

/**
 * For each pair, a ratio that is above 1 where the side has less. A zero has no logarithm, so where there is
 * one, the difference over the mean of both sides stands in for it. For a small change the two are the same.
 */
export function ratiosOf(amounts: Amounts): number[] {
  const { base, patch } = amounts;
  const scale = hasZero(amounts) ? mean([...base, ...patch]) || 1 : undefined;
  return base.map((own, index) => {
    const other = patch[index] ?? own;
    return scale ? Math.exp(Math.max(-700, Math.min(700, (own - other) / scale))) : own / other;
  });
}

/** The design of each metric, if `leading` leads. One that is always zero cannot err, and gets no share. */
export function shareErrorRate(
  design: Design,
  leading: JudgedName,
  names: JudgedName[],
  amounts: (name: JudgedName) => Amounts,
): (name: JudgedName) => Design {
  const others = names.filter((name) => {
    const { base, patch } = amounts(name);
    return name !== leading && (base.some(Boolean) || patch.some(Boolean));
  });
  return (name) => ({
    ...design,
    bandPercent: judgedMetric(name).bandPercent ?? design.bandPercent,
    runAlpha: name === leading ? undefined : OTHER_METRICS_ALPHA / Math.max(1, others.length),
  });
}

export function compareMetric(
  name: JudgedName,
  amounts: Amounts,
  design: Design,
  ending: Ending,
  own?: OwnMetrics,
): MetricComparison {
  const { unit, isMoreBetter } = judgedMetric(name, own);
  const { gain, confidence, verdict } = judge(ratiosOf(amounts), design, ending);
  const [centre, invert] = hasZero(amounts)
    ? [mean, fromDifference]
    : [geometricMean, (of: number): number => 1 / of];
  const turned = (bound: number | null): number | null =>
    bound === null || !Number.isFinite(invert(bound)) ? null : invert(bound);
  const ratio: Ratio = {
    estimate: turned(gain.estimate),
    low: turned(gain.high),
    high: turned(gain.low),
  };
  return {
    unit,
    base: centre(amounts.base),
    patch: centre(amounts.patch),
    ratio,
    confidence,
    isMoreBetter: isMoreBetter || undefined,
    verdict: isMoreBetter && isChange(verdict) ? (verdict === 'better' ? 'worse' : 'better') : verdict,
  };
}

function hasZero({ base, patch }: Amounts): boolean {
  return base.includes(0) || patch.includes(0);
}

/** The side's mean over the base's, from what stood in for a ratio. */
function fromDifference(standIn: number): number {
  const difference = Math.log(standIn);
  return difference < -2 + 1e-9 ? Infinity : Math.max(0, (2 - difference) / (2 + difference));
}
