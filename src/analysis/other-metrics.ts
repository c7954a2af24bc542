/** A sustained run is about bloat, WAL and memory as much as about time, so they too say when it has seen enough. */
import { JUDGED_NAMES, judgedMetric, passesFloor, type OwnMetrics } from '../model/metrics';
import type { Comparison } from '../model/result';
import { gainIn } from './leading';
import { amountsOf, compareMetric } from './metrics';
import type { Pairs } from './pairs';
import { followsFromSpeed, openMoves } from './qualify';
import type { Design } from './statistics';
import { OTHER_METRICS_ALPHA } from './stops';

export function otherMetricsSoFar(
  pairs: Pairs,
  design: Design,
  own: OwnMetrics = {},
): { isLossDecided: boolean; isLossOpen: boolean } {
  const names = [...JUDGED_NAMES, ...Object.keys(own)];
  // No less strict than the report will be, so that what ends the sampling stays decided.
  const strict = { ...design, runAlpha: OTHER_METRICS_ALPHA / names.length };
  const metrics = Object.fromEntries(
    names.flatMap((name) => {
      const amounts = amountsOf(name, pairs);
      return amounts.base.length > 0 ? [[name, compareMetric(name, amounts, strict, 'planned', own)]] : [];
    }),
  ) as Comparison['metrics'];
  const speed = gainIn(metrics.elapsed).estimate ?? 1;
  const isLossOpen = openMoves({ metrics }).some((name) => (gainIn(metrics[name]).estimate ?? 1) < 1);
  const hasLoss = Object.entries(metrics).some(([name, compared]) => {
    const metric = judgedMetric(name, own);
    return (
      compared?.verdict === 'worse' &&
      !metric.isTime &&
      !followsFromSpeed(compared, speed) &&
      passesFloor(metric, compared.base, compared.patch, 0)
    );
  });
  return { isLossDecided: hasLoss && !isLossOpen, isLossOpen };
}
