import tQuantile from '@stdlib/stats-base-dists-t-quantile';
import { mean, sum } from '../model/collections';
import type { Ratio, Verdict } from '../model/result';
import {
  isStop,
  LAST_STOP,
  RUN_ALPHA,
  shareAt,
  TIME_LIMIT_SHARE,
  unplannedShareAt,
  type Ending,
} from './stops';

export interface Design {
  comparisons: number;
  /** The number of pairs, if it was fixed before any were seen. */
  fixedPairs?: number;
  bandPercent: number;
  /** Whether a verdict is not enough to stop on, until the size of the change is known too. */
  seeksPrecision?: boolean;
  /** Spent on this metric in the whole run, if it does not lead. */
  runAlpha?: number;
}

export interface Judgement {
  gain: Ratio;
  confidence: number;
  verdict: Verdict;
}

/** `ratios` are one for each pair, and above 1 where the side did better. */
export function judge(ratios: readonly number[], design: Design, ending: Ending = 'planned'): Judgement {
  const alpha =
    ((design.runAlpha ?? RUN_ALPHA) * shareOf(ratios.length, design, ending)) / design.comparisons;
  const gain = ratioInterval(ratios, alpha);
  return { gain, confidence: 1 - alpha, verdict: verdictOf(gain, design.bandPercent) };
}

function shareOf(pairs: number, { fixedPairs = 0, seeksPrecision }: Design, ending: Ending): number {
  if (pairs === fixedPairs) return 1;
  if (ending === 'unplanned' || pairs < fixedPairs) return unplannedShareAt(pairs);
  if (!seeksPrecision) return shareAt(pairs);
  return ending === 'out-of-time' ? TIME_LIMIT_SHARE : (1 - TIME_LIMIT_SHARE) * shareAt(pairs);
}

/** Whether sampling until decided ends here. */
export function isDecided(ratios: readonly number[], design: Design): boolean {
  if (ratios.length >= LAST_STOP) return true;
  if (!isStop(ratios.length)) return false;
  const { verdict, gain } = judge(ratios, design);
  const [low, high] = [Math.log(gain.low ?? 1), Math.log(gain.high ?? 1)];
  // To within the band, or for a large change to within a fifth of it.
  const isPrecise = high - low <= Math.max(design.bandPercent / 50, Math.abs(high + low) / 5);
  return verdict !== 'inconclusive' && (isPrecise || !design.seeksPrecision);
}

/** Student's paired interval on logarithms, exp(mean ± t(1 - alpha/2, n - 1) · s/√n), as R's t.test gives it. */
export function ratioInterval(ratios: readonly number[], alpha: number): Ratio {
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

function verdictOf({ low, high }: Ratio, bandPercent: number): Verdict {
  if (low === null || high === null) return 'inconclusive';
  const band = 1 + bandPercent / 100;
  if (low >= 1 / band && high <= band) return 'no-change';
  // Where code and data lie moves a time by about the band. So a change of under twice that must be shown to lie beyond it.
  const least = Math.abs(Math.log(low * high)) / 2 < 2 * Math.log(band) ? band : 1;
  if (low > least) return 'better';
  return high < 1 / least ? 'worse' : 'inconclusive';
}
