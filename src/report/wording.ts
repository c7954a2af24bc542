/** The phrases that every report and the result page share. */
import { unique } from '../model/collections';
import { DEFAULT_BAND_PERCENT } from '../model/constants';
import { factsOf, comparisonCount } from '../model/facts';
import { formatBytes, formatMs, formatPercent, formatRatio, formatSettings, plural } from '../model/format';
import type { Case, Plan } from '../model/plan';
import type { Comparison, Result } from '../model/result';

type Conditions = Omit<Case, 'id'>;

export function verdictLabel({ verdict, findings }: Comparison): string {
  const isNotReached = verdict === 'inconclusive' && findings.some(({ code }) => code === 'not-reached');
  return isNotReached ? 'not-reached' : verdict;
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
    `${cache} cache`,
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

export function sideLines(plan: Plan): [string, string][] {
  return plan.sides.map(({ name, commit, tree, subject, settings }) => [
    name,
    [
      `${commit ? `commit ${commit.slice(0, 10)}` : `tree ${tree.slice(0, 10)}`} ${subject}`,
      ...formatSettings(settings),
    ].join('; '),
  ]);
}

/** What a reader needs in order to judge or repeat the run. */
export function setupLines(result: Result): [string, string][] {
  const { plan } = result;
  const distinct = (label: string, texts: string[]): [string, string][] =>
    unique(texts).map((text) => [label, text]);
  const servers = factsOf(result, 'server');
  const machines = factsOf(result, 'machine').map(({ machine }) => machine);
  const own = plan.sides.filter(({ ownData }) => ownData);
  const settings = unique(servers.flatMap((server) => Object.keys(server.settings))).sort();
  const valuesOf = (name: string): string =>
    unique(servers.map((server) => server.settings[name] ?? 'default')).join('|');
  const count = comparisonCount(plan);
  return [
    ...distinct(
      'Machine',
      machines.map(
        ({ host, cpu, cores, memoryBytes, kernel, governor }) =>
          `${host}: ${cpu}, ${plural(cores, 'core')}, ${formatBytes(memoryBytes)}, ${kernel}${governor ? `, governor ${governor}` : ''}`,
      ),
    ),
    ...distinct(
      'Build',
      factsOf(result, 'build').map(({ build }) => `${build.compiler}, ${build.mesonOptions.join(' ')}`),
    ),
    ...distinct(
      'Server',
      servers.length > 0
        ? [
            `PostgreSQL ${unique(servers.map(({ version }) => version)).join('|')}, ${settings.map((name) => `${name}=${valuesOf(name)}`).join(', ')}`,
          ]
        : [],
    ),
    [
      'Data',
      own.length === 0
        ? 'every side starts from the same data, loaded by the base'
        : `loaded apart with the same seed for ${own.map(({ name, ownData }) => `"${name}" (${ownData})`).join(', ')}`,
    ],
    [
      'Method',
      `pairs in alternating order, each sample on a fresh server with its catalogs cached; no-change means within ${plan.conditions.bandPercent ?? DEFAULT_BAND_PERCENT}%${count > 1 ? `; the ${count} intervals hold together` : ''}`,
    ],
  ];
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
