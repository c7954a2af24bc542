/** The phrases that every report and the result page share. */
import { groupBy } from '../model/collections';
import { formatCommand, formatPercent, formatRatio, plural } from '../model/format';
import { flagsOf } from '../model/options';
import type { Comparison, NextRun, Result } from '../model/result';

export function verdictLabel({ verdict, reach }: Comparison): string {
  return verdict === 'inconclusive' && reach === 'not-reached' ? reach : verdict;
}

/** The interval, and for an undecided comparison the loss that it leaves open. */
export function intervalText({ speedup: { low, high }, pairs, verdict, final }: Comparison): string {
  const count = `${plural(pairs, 'pair')}${final ? '' : ' so far'}`;
  if (low === null || high === null) return `no interval from ${count}`;
  // Close to 1, two decimals could show a bound on the wrong side of it.
  const bound = (ratio: number): string =>
    Math.abs(ratio - 1) < 0.03 ? `${ratio.toFixed(3)}x` : formatRatio(ratio);
  const loss =
    verdict === 'inconclusive' && low < 1
      ? `; ${low < 0.1 ? 'a tenfold slowdown' : `a slowdown of ${formatPercent(1 / low - 1)}`} is not ruled out`
      : '';
  return `95% interval ${bound(low)} to ${bound(high)}, ${count}${loss}`;
}

/** What to type for the run that a finding suggests. */
export function describeNext(
  { conditions = {}, workloads, noise, addPairs }: NextRun,
  runId: string,
): string {
  if (addPairs) return `patchbench resume ${runId} --add-pairs ${addPairs}`;
  return formatCommand([
    ...(workloads ? ['--workload', workloads.join(',')] : []),
    ...(noise ? ['--noise'] : []),
    ...flagsOf(conditions),
  ]);
}

export function reachText({ reach, reachDoubt, hunks }: Comparison): string {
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
  ].join('; ');
}

export function meanLines({ geometricMeans, plan }: Result): string[] {
  return geometricMeans
    .filter(({ comparisons }) => comparisons > 1)
    .map(
      ({ side, speedup, comparisons }) =>
        `Geometric mean${plan.sides.length > 2 ? ` of ${side}` : ''}: ${formatRatio(speedup)} over ${comparisons} cases`,
    );
}

export function failureMessages({ error, failures }: Result): string[] {
  return [...(error ? [error] : []), ...failures.map(({ message }) => message)];
}
