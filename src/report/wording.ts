/** The phrases that every report and the result page share. */
import { gainOf, leadingVerdict } from '../analysis/leading';
import { groupBy } from '../model/collections';
import { formatPercent, formatTimes, formatTypedCommand, plural } from '../model/format';
import { judgedMetric } from '../model/metrics';
import { flagsOf } from '../model/options';
import type { Comparison, MetricComparison, NextRun, Result } from '../model/result';
import { changeIn, inWords, moveText, namedSizeOf, rangeText, type Move } from './ratios';

export { inWords, isUseless } from './ratios';

export function moveOf(comparison: Comparison): Move {
  const { metric, metrics } = comparison;
  const ratio = metrics[metric]?.ratio ?? { estimate: 1, low: null, high: null };
  return { metric, ratio, verdict: leadingVerdict(comparison) };
}

export function stepMoveOf({ metric, step }: Comparison): Move | undefined {
  return step && { metric, ratio: step.ratio, verdict: step.verdict };
}

/** These three are of the metric that leads. */
export function verdictLabel(comparison: Comparison): string {
  const verdict = leadingVerdict(comparison);
  if (comparison.isSmallLoss) return 'small-loss';
  return verdict === 'inconclusive' && comparison.reach === 'not-reached'
    ? comparison.reach
    : inWords(comparison.metric, verdict);
}

/** It is to stand before or beside `verdictLabel`, which gives a factor its direction. */
export function figureText(comparison: Comparison): string {
  const { metric, metrics } = comparison;
  return metrics[metric] ? namedSizeOf(moveOf(comparison)) : `${metric} not measured`;
}

export function smallLossText({ metric, bandPercent }: Comparison): string {
  return `${inWords(metric, 'worse')}, by under ${judgedMetric(metric).bandPercent ?? bandPercent}%`;
}

/** The interval, and for an undecided comparison the loss that it leaves open. */
export function intervalText(comparison: Comparison): string {
  const { metric, pairs, final } = comparison;
  const count = `${plural(pairs, 'pair')}${final ? '' : ' so far'}`;
  const range = rangeText(moveOf(comparison));
  if (metric !== 'elapsed') {
    return [
      range ? `95% interval ${range}` : 'no interval',
      ...(metric === 'instructions' ? [] : [count]),
    ].join(', ');
  }
  const { low } = gainOf(comparison);
  if (low === null) return `no interval from ${count}`;
  if (!range) return `no useful interval from ${count}`;
  const loss =
    leadingVerdict(comparison) === 'inconclusive' && low < 1
      ? `; ${low < 0.1 ? 'a tenfold slowdown' : `a slowdown of ${formatPercent(1 / low - 1)}`} is not ruled out`
      : '';
  return `95% interval ${range}, ${count}${loss}`;
}

/** These two are of any metric as an amount, elapsed time too. */
export function changeText({ ratio }: MetricComparison): string {
  return changeIn(ratio);
}

export function boundsText({ ratio, verdict }: MetricComparison): string | undefined {
  return rangeText({ metric: '', ratio, verdict });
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

/** Against the side before. */
export function stepText(comparison: Comparison): string {
  const move = stepMoveOf(comparison);
  if (!move) return '';
  const range = rangeText(move);
  return `${moveText(move)} (${range ? `95% interval ${range}` : 'no interval'})`;
}

export function meanLines({ geometricMeans, plan }: Result): string[] {
  return geometricMeans
    .filter(({ comparisons }) => comparisons > 1)
    .map(({ side, metric, gain, comparisons }) => {
      const figure = formatTimes(gain, inWords(metric, 'better'), inWords(metric, 'worse'));
      return `Geometric mean${metric === 'elapsed' ? '' : ` in ${metric}`}${plan.sides.length > 2 ? ` of ${side}` : ''}: ${figure} over ${comparisons} cases`;
    });
}

export function failureMessages({ error, failures }: Pick<Result, 'error' | 'failures'>): string[] {
  return [...(error ? [error] : []), ...failures.map(({ message }) => message)];
}
