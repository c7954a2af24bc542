/** The phrases that every report and the result page share. */
import { groupBy, unique } from '../model/collections';
import { formatMs, formatPercent, formatRatio, formatSettings, plural } from '../model/format';
import type { Case, Plan } from '../model/plan';
import type { Comparison, Result } from '../model/result';

type Conditions = Omit<Case, 'id'>;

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

export function conditionsText(comparison: Comparison): string {
  const { size, rows, ioMethod, directIo, cache, checksums, clients, settings, repeats } = comparison;
  return [
    /^\d/.test(size) ? `${rows} rows` : `${size} (${rows} rows)`,
    ioMethod,
    directIo ? 'direct I/O' : 'buffered I/O',
    `${cache} cache${comparison.warmUp === 'planned' ? ' (planned once before, not executed)' : ''}`,
    `checksums ${checksums ? 'on' : 'off'}`,
    ...(clients ? [plural(clients, 'client')] : []),
    ...formatSettings(settings),
    ...(repeats > 1 ? [`the mean of ${repeats} executions a sample`] : []),
  ].join(', ');
}

export function isSimulated({ disk }: Comparison): boolean {
  return disk === 'fuse' || disk === 'dm-delay';
}

export function diskText(comparison: Comparison): string {
  const { disk, readDelayMs, writeDelayMs, measuredReadLatencyMs, measuredWriteLatencyMs } = comparison;
  const latency = (measuredMs: number | null, askedMs: number): string =>
    (measuredMs === null ? 'not measurable' : formatMs(Number(measuredMs.toFixed(2)))) +
    (askedMs > 0 || isSimulated(comparison) ? ` (${askedMs} asked)` : '');
  const kind = isSimulated(comparison)
    ? `simulated latency (${disk})`
    : disk === 'workroot'
      ? `the WORKROOT disk${readDelayMs + writeDelayMs > 0 ? ', simulated latency' : ''}`
      : 'local disk';
  const readahead =
    comparison.directIo || comparison.readaheadKb === undefined
      ? ''
      : `, readahead ${comparison.readaheadKb} kB`;
  return `${kind}: reads ${latency(measuredReadLatencyMs, readDelayMs)}, writes ${latency(measuredWriteLatencyMs, writeDelayMs)}${readahead}`;
}

const AXES: ((conditions: Conditions) => string)[] = [
  ({ size }) => size,
  ({ ioMethod }) => ioMethod,
  ({ directIo }) => (directIo ? 'direct' : 'buffered'),
  ({ cache }) => cache,
  ({ readDelayMs }) => `read ${readDelayMs} ms`,
  ({ writeDelayMs }) => `write ${writeDelayMs} ms`,
  ({ checksums }) => `checksums ${checksums ? 'on' : 'off'}`,
  ({ clients }) => (clients ? plural(clients, 'client') : ''),
];

/** The workload, and whatever tells this case from the workload's others. */
export function caseLabel(plan: Plan, conditions: Conditions): string {
  const siblings = plan.cases.filter(({ workload }) => workload === conditions.workload);
  const settingAxes = Object.keys(conditions.settings).map(
    (name) =>
      ({ settings }: Conditions) =>
        `${name}=${settings[name]}`,
  );
  const varying = [...AXES, ...settingAxes].filter((axis) =>
    siblings.some((sibling) => axis(sibling) !== axis(conditions)),
  );
  return [conditions.workload, ...varying.map((axis) => axis(conditions))].join(', ');
}

export function fullCaseLabel(conditions: Conditions): string {
  return [
    conditions.workload,
    ...AXES.map((axis) => axis(conditions)),
    ...formatSettings(conditions.settings),
  ]
    .filter(Boolean)
    .join(', ');
}

export function comparisonLabel(plan: Plan, comparison: Comparison): string {
  return caseLabel(plan, comparison) + (plan.sides.length > 2 ? ` [${comparison.side}]` : '');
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

export const SIMULATION_CAVEAT =
  'The latency is simulated, on a disk with no limit on requests in flight, which flatters prefetching. For other disks, run with --read-delay 0,0.1,0.5,2.';

/** Whether a large gain stands alone, with no other latency beside it. */
export function needsLatencyCurve({ comparisons, plan }: Result): boolean {
  const delays = unique(plan.cases.map(({ readDelayMs }) => readDelayMs));
  return (
    delays.length === 1 &&
    comparisons.some(
      (each) => isSimulated(each) && each.readDelayMs > 0 && (each.speedup.estimate ?? 1) > 1.2,
    )
  );
}
