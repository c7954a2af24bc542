/** What a sample measures. The stored form, means, CSV and tables all read this table. */
import { formatBytes, formatMs, formatNumber } from './format';

interface Metric {
  /** Absent for one that only findings and the breakdown use. */
  label?: string;
  unit: 'ms' | 'bytes' | 'count';
  /** By default, less is. */
  isMoreBetter?: boolean;
  /** The instrument that reads it, or the driver. */
  readBy: 'driver' | 'server counters' | 'kernel counters' | 'peak memory';
  /** So that the ratio of two sides' means is the mean of their ratios. */
  hasGeometricMean?: boolean;
}

/** Amounts for one execution of the measured step. Their order is that of CSV's columns, so new ones go last. */
const METRICS = {
  elapsedMs: { label: 'Elapsed', unit: 'ms', readBy: 'driver', hasGeometricMean: true },
  reads: { label: 'Reads', unit: 'count', readBy: 'server counters' },
  readBytes: { label: 'Read', unit: 'bytes', readBy: 'server counters' },
  ioTimeMs: { label: 'Read time', unit: 'ms', readBy: 'server counters' },
  writes: { label: 'Writes', unit: 'count', readBy: 'server counters' },
  writeBytes: { label: 'Written', unit: 'bytes', readBy: 'server counters' },
  hits: { label: 'Buffer hits', unit: 'count', readBy: 'server counters' },
  userCpuMs: { label: 'User CPU', unit: 'ms', readBy: 'kernel counters' },
  systemCpuMs: { label: 'System CPU', unit: 'ms', readBy: 'kernel counters' },
  // The next three are for the client's own backend: what its elapsed time is made of.
  backendCpuMs: { unit: 'ms', readBy: 'kernel counters' },
  backendReadMs: { unit: 'ms', readBy: 'server counters' },
  backendWriteMs: { unit: 'ms', readBy: 'server counters' },
  peakMemoryBytes: { label: 'Peak memory', unit: 'bytes', readBy: 'peak memory' },
  walBytes: { label: 'WAL', unit: 'bytes', readBy: 'server counters' },
  walRecords: { label: 'WAL records', unit: 'count', readBy: 'server counters' },
  deviceReads: { label: 'Device reads', unit: 'count', readBy: 'kernel counters' },
  deviceReadBytes: { label: 'Device read', unit: 'bytes', readBy: 'kernel counters' },
  deviceWrites: { label: 'Device writes', unit: 'count', readBy: 'kernel counters' },
  deviceWriteBytes: { label: 'Device written', unit: 'bytes', readBy: 'kernel counters' },
  // CPU that other programs and the hypervisor took meanwhile.
  foreignCpuMs: { unit: 'ms', readBy: 'kernel counters' },
  tps: {
    label: 'Transactions a second',
    unit: 'count',
    readBy: 'driver',
    isMoreBetter: true,
    hasGeometricMean: true,
  },
  latencyP50Ms: { label: 'Latency, median', unit: 'ms', readBy: 'driver' },
  latencyP95Ms: { label: 'Latency, 95th percentile', unit: 'ms', readBy: 'driver' },
  latencyP99Ms: { label: 'Latency, 99th percentile', unit: 'ms', readBy: 'driver' },
} as const satisfies Record<string, Metric>;

export type MetricName = keyof typeof METRICS;
/** One that was not measured is absent, never zero. */
export type Metrics = Partial<Record<MetricName, number>>;
export type MetricsReadBy<Reader extends Metric['readBy']> = {
  [K in MetricName as (typeof METRICS)[K]['readBy'] extends Reader ? K : never]?: number;
};

export const METRIC_LIST = Object.entries<Metric>(METRICS).map(([name, metric]) => ({
  ...metric,
  name: name as MetricName,
}));

export function formatMetric(name: MetricName, value: number | undefined): string {
  return value === undefined
    ? '-'
    : { ms: formatMs, bytes: formatBytes, count: formatNumber }[METRICS[name].unit](value);
}
