/** What a chart draws of a comparison: a speedup, or another leading metric over the base's, as its label has it. */
import { gainOf } from '../src/analysis/leading';
import { judgedMetric } from '../src/model/metrics';
import type { Comparison, Ratio } from '../src/model/result';

export function drawnRatio(comparison: Comparison, gain = gainOf(comparison)): Ratio {
  const { metric, metrics } = comparison;
  if (metric === 'elapsed' || metrics[metric]?.isMoreBetter) return gain;
  const inverse = (value: number | null): number | null => (value ? 1 / value : null);
  return { estimate: inverse(gain.estimate), low: inverse(gain.high), high: inverse(gain.low) };
}

export function ratioTitle({ metric }: Comparison): string {
  return metric === 'elapsed' ? 'Speedup' : `${judgedMetric(metric).label} over the base`;
}
