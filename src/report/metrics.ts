import { unique } from '../model/collections';
import { formatBytes, formatMs, formatNumber } from '../model/format';
import type { Breakdown, Comparison, SideSummary } from '../model/result';
import type { Metrics } from '../model/sample';

const METRICS: [keyof Metrics, string][] = [
  ['elapsedMs', 'Elapsed'],
  ['tps', 'Transactions a second'],
  ['latencyP50Ms', 'Latency, median'],
  ['latencyP95Ms', 'Latency, 95th percentile'],
  ['latencyP99Ms', 'Latency, 99th percentile'],
  ['reads', 'Reads'],
  ['readBytes', 'Read'],
  ['ioTimeMs', 'Read time'],
  ['hits', 'Buffer hits'],
  ['writes', 'Writes'],
  ['writeBytes', 'Written'],
  ['userCpuMs', 'User CPU'],
  ['systemCpuMs', 'System CPU'],
  ['peakMemoryBytes', 'Peak memory'],
  ['walRecords', 'WAL records'],
  ['walBytes', 'WAL'],
  ['deviceReads', 'Device reads'],
  ['deviceReadBytes', 'Device read'],
  ['deviceWrites', 'Device writes'],
  ['deviceWriteBytes', 'Device written'],
];

export const BREAKDOWN_PARTS: [keyof Breakdown, string][] = [
  ['cpuMs', 'CPU'],
  ['readWaitMs', 'Read wait'],
  ['writeWaitMs', 'Write wait'],
  ['otherMs', 'Other'],
];

/** The unit follows from the name. */
export function formatMetric(name: string, value: number | undefined): string {
  if (value === undefined) return '-';
  return name.endsWith('Ms')
    ? formatMs(value)
    : name.endsWith('Bytes')
      ? formatBytes(value)
      : formatNumber(value);
}

/** A label, the base's figure and the side's, for everything that was measured. */
export function metricRows({ base, patch }: Comparison): [string, string, string][] {
  const row = (
    label: string,
    name: string,
    valueOf: (side: SideSummary) => number | undefined,
  ): [string, string, string][] =>
    valueOf(base) === undefined && valueOf(patch) === undefined
      ? []
      : [[label, formatMetric(name, valueOf(base)), formatMetric(name, valueOf(patch))]];
  const keyed = (field: 'readsBy' | 'vacuum', label: (key: string) => string): [string, string, string][] =>
    unique([base, patch].flatMap((side) => Object.keys(side[field] ?? {}))).flatMap((key) =>
      row(label(key), key, (side) => side[field]?.[key] ?? 0),
    );
  return [
    ...METRICS.flatMap(([name, label]) => row(label, name, (side) => side[name])),
    ...keyed('readsBy', (key) => `Reads by ${key}`),
    ...keyed(
      'vacuum',
      (key) =>
        `VACUUM ${key.replace(/[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`).replace('wal', 'WAL')}`,
    ),
  ];
}
