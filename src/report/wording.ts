/** The phrases that every report and the result page share. */
import { gainIn, gainOf, isChange, leadingVerdict } from '../analysis/leading';
import { groupBy } from '../model/collections';
import {
  formatBounds,
  formatChange,
  formatPercent,
  formatRatio,
  formatTypedCommand,
  plural,
} from '../model/format';
import { judgedMetric, type JudgedName } from '../model/metrics';
import { flagsOf } from '../model/options';
import type { Comparison, MetricComparison, NextRun, Result, Verdict } from '../model/result';

/** Of elapsed time, people say faster and slower. */
export function inWords(metric: JudgedName, verdict: Verdict | 'invalid'): string {
  if (metric !== 'elapsed' || !isChange(verdict)) return verdict;
  return verdict === 'better' ? 'faster' : 'slower';
}

/** These three are of the metric that leads. */
export function verdictLabel(comparison: Comparison): string {
  const verdict = leadingVerdict(comparison);
  if (comparison.isSmallLoss) return 'small-loss';
  return verdict === 'inconclusive' && comparison.reach === 'not-reached'
    ? comparison.reach
    : inWords(comparison.metric, verdict);
}

export function figureText({ metric, metrics }: Comparison): string {
  if (metric === 'elapsed') return formatRatio(gainIn(metrics.elapsed).estimate ?? 1);
  const compared = metrics[metric];
  return `${metric} ${compared ? changeText(compared) : 'not measured'}`;
}

export function smallLossText({ metric, bandPercent }: Comparison): string {
  return `${inWords(metric, 'worse')}, by under ${judgedMetric(metric).bandPercent ?? bandPercent}%`;
}

/** The interval, and for an undecided comparison the loss that it leaves open. */
export function intervalText(comparison: Comparison): string {
  const { metric, metrics, pairs, final } = comparison;
  const count = `${plural(pairs, 'pair')}${final ? '' : ' so far'}`;
  const { low, high } = gainOf(comparison);
  if (metric !== 'elapsed') {
    const bounds = metrics[metric] && boundsText(metrics[metric]);
    return [
      bounds ? `95% interval ${bounds}` : 'no interval',
      ...(metric === 'instructions' ? [] : [count]),
    ].join(', ');
  }
  if (low === null || high === null) return `no interval from ${count}`;
  if (isUseless({ low, high })) return `no useful interval from ${count}`;
  const loss =
    leadingVerdict(comparison) === 'inconclusive' && low < 1
      ? `; ${low < 0.1 ? 'a tenfold slowdown' : `a slowdown of ${formatPercent(1 / low - 1)}`} is not ruled out`
      : '';
  return `95% interval ${formatBounds(low, high).join(' to ')}, ${count}${loss}`;
}

/** Two or three pairs can give bounds like 1e-17, which say only that nothing is known. */
export function isUseless({ low, high }: Record<'low' | 'high', number>): boolean {
  return high / low > 1e4 && low < 1 && high > 1;
}

export function changeText({ ratio: { estimate } }: MetricComparison): string {
  return estimate === null ? 'up from nothing' : formatChange(estimate);
}

export function boundsText({ ratio: { low, high } }: MetricComparison): string | undefined {
  if (low === null) return undefined;
  return high === null || high > 1e4
    ? `${formatChange(low)} or more`
    : `${formatChange(low < 1e-4 ? 0 : low)} to ${formatChange(high)}`;
}

/** How the samples were taken, and what the interval therefore covers. */
export function samplingText({ sampling, bandPercent }: Comparison): string {
  const {
    method = 'fresh',
    isPinned,
    reason,
    layouts,
    layoutsReason,
    longestRun = 30,
    isRandomised,
  } = sampling ?? {};
  const how = {
    fresh: 'one side at a time, each sample on a fresh server',
    'in-turn': `in turns between running servers, ${isPinned ? 'on one core' : 'unpinned'}`,
    'at-once': 'all sides at once on one core, less their wait for it',
  }[method];
  return [
    `sampled ${how}${reason ? ` (${reason})` : ''}`,
    longestRun < 30 && `blind to a cost that comes less than once in ${plural(longestRun, 'execution')}`,
    isRandomised && 'at random addresses, which this machine does not let us fix',
    layouts === 'varied' && 'another code layout for each pair',
    layouts === 'fixed' &&
      `the interval leaves out code layout, which can be worth a few percent (${layoutsReason})`,
    `no-change means within ${bandPercent}%`,
  ]
    .filter(Boolean)
    .join('; ');
}

/** What to type for the run that a finding suggests. */
export function describeNext(
  { conditions = {}, workloads, noise, addPairs }: NextRun,
  runId: string,
): string {
  if (addPairs) return `patchbench resume ${runId} --add-pairs ${addPairs}`;
  return formatTypedCommand([
    ...(workloads ? ['--workload', workloads.join(',')] : []),
    ...(noise ? ['--noise'] : []),
    ...flagsOf(conditions),
  ]);
}

export function reachText({ reach, reachDoubt, hunks, share }: Comparison): string {
  if (reach === 'unknown') return `reach: unknown (${reachDoubt})`;
  const counted = hunks.filter(({ state }) => state === 'reached' || state === 'not-reached');
  if (counted.length === 0) return 'reach: not-reached (no code of the server is changed)';
  const missed = groupBy(
    counted.filter(({ state }) => state === 'not-reached'),
    ({ path }) => path.slice(path.lastIndexOf('/') + 1),
  );
  const places = [...missed].map(([file, list]) => `${file}:${list.map(({ line }) => line).join(',')}`);
  const unknown = hunks.filter(({ state }) => state === 'unknown').length;
  return [
    `reach: ${reach === 'reached' ? reach : `${reach},`} ${counted.filter(({ state }) => state === 'reached').length} of ${counted.length} hunks with code`,
    ...(places.length > 0
      ? [`not ${places.slice(0, 6).join(' ')}${places.length > 6 ? ' and more' : ''}`]
      : []),
    ...(unknown > 0 ? [`${unknown} more cannot be counted`] : []),
    ...(share === undefined ? [] : [`the changed functions are ${formatPercent(share)} of the base's work`]),
  ].join('; ');
}

/** Its verdict is given only if it is a change. */
export function stepText({ step, metric }: Comparison): string {
  if (!step) return '';
  const figure = formatRatio(step.gain.estimate ?? 1);
  return isChange(step.verdict) ? `${figure} ${inWords(metric, step.verdict)}` : `(${figure})`;
}

export function meanLines({ geometricMeans, plan }: Result): string[] {
  return geometricMeans
    .filter(({ comparisons }) => comparisons > 1)
    .map(
      ({ side, metric, gain, comparisons }) =>
        `Geometric mean ${metric === 'elapsed' ? 'speedup' : `gain in ${metric}`}${plan.sides.length > 2 ? ` of ${side}` : ''}: ${formatRatio(gain)} over ${comparisons} cases`,
    );
}

export function failureMessages({ error, failures }: Pick<Result, 'error' | 'failures'>): string[] {
  return [...(error ? [error] : []), ...failures.map(({ message }) => message)];
}
