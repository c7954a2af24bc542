/** A comparison by the metric that leads it. */
import type { Comparison, MetricComparison, Ratio, Verdict } from '../model/result';

type Led = Pick<Comparison, 'metric' | 'metrics' | 'isInvalid'>;

/** For an amount that comes from nothing or goes to nothing, so that a chart can draw it. */
const UTMOST = 1e4;

export function leadingVerdict({ metric, metrics, isInvalid }: Led): Verdict | 'invalid' {
  return isInvalid ? 'invalid' : (metrics[metric]?.verdict ?? 'inconclusive');
}

export function isLoss(comparison: Led): boolean {
  return leadingVerdict(comparison) === 'worse';
}

export function isChange(verdict?: Verdict | 'invalid'): boolean {
  return verdict === 'better' || verdict === 'worse';
}

/** Above 1 where the side did better. For elapsed time it is the speedup. */
export function gainOf({ metric, metrics }: Led): Ratio {
  return gainIn(metrics[metric]);
}

export function gainIn(compared?: MetricComparison): Ratio {
  if (!compared) return { estimate: null, low: null, high: null };
  const { ratio, isMoreBetter, verdict } = compared;
  if (isMoreBetter) return ratio;
  const inverse = (value: number | null): number => 1 / ((value ?? UTMOST) || 1 / UTMOST);
  const hasInterval = ratio.low !== null || verdict === 'worse';
  return {
    estimate: inverse(ratio.estimate),
    low: hasInterval ? inverse(ratio.high) : null,
    high: hasInterval ? inverse(ratio.low) : null,
  };
}
