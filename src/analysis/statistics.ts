import tQuantile from '@stdlib/stats-base-dists-t-quantile';
import { mean, sum } from '../model/collections';
import type { Speedup, Verdict } from '../model/result';
import { isStop, LAST_STOP, shareAt, unplannedShareAt } from './stops';

/** The chance of any wrong interval in a whole run. */
const RUN_ALPHA = 0.05;

export interface Design {
  comparisons: number;
  /** The number of pairs, if it was fixed before any were seen. */
  fixedPairs?: number;
  bandPercent: number;
}

export interface Judgement {
  speedup: Speedup;
  confidence: number;
  verdict: Exclude<Verdict, 'invalid'>;
}

/** `ratios` are base time over the side's time, one for each pair. */
export function judge(ratios: readonly number[], design: Design, isPlannedEnd = true): Judgement {
  const pairs = ratios.length;
  const { fixedPairs = 0 } = design;
  const share =
    pairs === fixedPairs ? 1 : isPlannedEnd && pairs > fixedPairs ? shareAt(pairs) : unplannedShareAt(pairs);
  const alpha = (RUN_ALPHA * share) / design.comparisons;
  const speedup = ratioInterval(ratios, alpha);
  return { speedup, confidence: 1 - alpha, verdict: verdictOf(speedup, design.bandPercent) };
}

/** Whether sampling until decided ends here. */
export function isDecided(ratios: readonly number[], design: Design): boolean {
  if (ratios.length >= LAST_STOP) return true;
  return isStop(ratios.length) && judge(ratios, design).verdict !== 'inconclusive';
}

/** Student's paired interval on logarithms, exp(mean ± t(1 - alpha/2, n - 1) · s/√n), as R's t.test gives it. */
export function ratioInterval(ratios: readonly number[], alpha: number): Speedup {
  if (ratios.length < 2) return { estimate: ratios[0] ?? null, low: null, high: null };
  const centre = mean(ratios.map(Math.log));
  const margin = (criticalValue(alpha, ratios.length - 1) * logDeviation(ratios)) / Math.sqrt(ratios.length);
  // JSON has no infinity, which two very different pairs can give.
  const bound = (logarithm: number): number => Math.exp(Math.max(-700, Math.min(700, logarithm)));
  return { estimate: Math.exp(centre), low: bound(centre - margin), high: bound(centre + margin) };
}

/** The sample standard deviation of the logarithms: for small values, the relative scatter. */
export function logDeviation(values: readonly number[]): number {
  const logs = values.map(Math.log);
  const centre = mean(logs);
  return Math.sqrt(sum(logs.map((value) => (value - centre) ** 2)) / (logs.length - 1));
}

// The quantile is found by iteration, and a run asks for the same few again and again.
const criticalValues = new Map<string, number>();

function criticalValue(alpha: number, freedom: number): number {
  const key = `${alpha} ${freedom}`;
  const value = criticalValues.get(key) ?? tQuantile(1 - alpha / 2, freedom);
  criticalValues.set(key, value);
  return value;
}

function verdictOf({ low, high }: Speedup, bandPercent: number): Judgement['verdict'] {
  if (low === null || high === null) return 'inconclusive';
  const band = 1 + bandPercent / 100;
  if (low >= 1 / band && high <= band) return 'no-change';
  if (low > 1) return 'faster';
  return high < 1 ? 'slower' : 'inconclusive';
}
