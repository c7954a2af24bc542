/** What a sample measures. The stored form, means, CSV and tables all read this table. */
import { sum } from './collections';
import { formatBytes, formatMs, formatNumber } from './format';

export type Unit = 'ms' | 'ns' | 'bytes' | 'count' | 'per second' | 'number';

interface Metric {
  /** Absent for one that only findings and the breakdown use. */
  label?: string;
  unit: Unit;
  /** The instrument that reads it, or the driver. */
  readBy:
    | 'driver'
    | 'server counters'
    | 'kernel counters'
    | 'peak memory'
    | 'probe'
    | 'instruction counter'
    | 'load counter'
    | 'lock counter'
    | 'files';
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
  peakMemoryBytes: { label: "The server's peak resident size", unit: 'bytes', readBy: 'peak memory' },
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
    unit: 'per second',
    readBy: 'driver',
    hasGeometricMean: true,
  },
  latencyP50Ms: { label: 'Latency, median', unit: 'ms', readBy: 'driver' },
  latencyP95Ms: { label: 'Latency, 95th percentile', unit: 'ms', readBy: 'driver' },
  latencyP99Ms: { label: 'Latency, 99th percentile', unit: 'ms', readBy: 'driver' },
  walImages: { label: 'WAL full-page images', unit: 'count', readBy: 'server counters' },
  tempBytes: { label: 'Temporary files', unit: 'bytes', readBy: 'server counters' },
  planningMs: { label: 'Planning', unit: 'ms', readBy: 'probe', hasGeometricMean: true },
  executionMs: { label: 'Execution', unit: 'ms', readBy: 'probe', hasGeometricMean: true },
  allocatedBytes: { label: "The server's peak allocated memory", unit: 'bytes', readBy: 'probe' },
  instructions: { label: 'Instructions', unit: 'count', readBy: 'instruction counter' },
  programPeakBytes: { label: "The program's peak size", unit: 'bytes', readBy: 'driver' },
  loadTps: { label: "The load's transactions a second", unit: 'per second', readBy: 'load counter' },
  sizeBytes: { label: 'Tables and indexes', unit: 'bytes', readBy: 'files' },
  // These two are for one transaction.
  exclusiveLocks: { label: 'Exclusive locks a transaction', unit: 'count', readBy: 'lock counter' },
  lockHeldNs: { label: 'Time under them', unit: 'ns', readBy: 'lock counter' },
  // It is a part of the user and system CPU too.
  programCpuMs: { label: "The program's CPU", unit: 'ms', readBy: 'driver' },
} as const satisfies Record<string, Metric>;

export type MetricName = keyof typeof METRICS;
/** One that was not measured is absent, never zero. */
export type Metrics = Partial<Record<MetricName, number>> & {
  /** What the workload's @metric queries returned. */
  own?: Record<string, number>;
};
export type MetricsReadBy<Reader extends Metric['readBy']> = {
  [K in MetricName as (typeof METRICS)[K]['readBy'] extends Reader ? K : never]?: number;
};

export const METRIC_LIST = Object.entries<Metric>(METRICS).map(([name, metric]) => ({
  ...metric,
  name: name as MetricName,
}));

export interface JudgedMetric {
  label: string;
  /** For the reference. */
  about?: string;
  /** It is their sum. A workload's own has none. */
  parts?: [MetricName, ...MetricName[]];
  /** By default, less is. */
  isMoreBetter?: boolean;
  /** What counts as no change, if not the case's band. */
  bandPercent?: number;
  isPgbenchOnly?: boolean;
  /** A change must pass all of it to decide a run that another metric leads. Without one, it never does. */
  floor?: Floor;
  /** It is a time, and so can move with where the linker put the code. */
  isTime?: boolean;
  /** It is counted in passes of its own, after the samples. */
  isApart?: boolean;
  /** A workload may have one of its own by this name. */
  yields?: boolean;
}

interface Floor {
  percent?: number;
  /** In the metric's own unit. */
  amount?: number;
  /** For a time, so that a part counts only if the whole would feel it. */
  percentOfElapsed?: number;
}

const MB = 2 ** 20;
const PART_OF_THE_TIME = { isTime: true, floor: { percent: 5, percentOfElapsed: 5 } };
const OF_LOCKS = { isPgbenchOnly: true, isApart: true, yields: true };

/** The metrics that get an interval and a verdict, by the names that --metric takes. */
const JUDGED = {
  elapsed: {
    label: 'Elapsed',
    about: "The time at the client. For a statement of 0.1 ms, about a third of it is the client's own.",
    parts: ['elapsedMs'],
    isTime: true,
    floor: {},
  },
  cpu: {
    label: 'CPU',
    about: "User and system time of all server processes, and of a @shell's programs.",
    parts: ['userCpuMs', 'systemCpuMs'],
    ...PART_OF_THE_TIME,
  },
  instructions: {
    label: 'Instructions',
    about:
      'User-space instructions of the server, but for its processes that timers wake. It needs --instructions, and its band is 0.2%.',
    parts: ['instructions'],
    bandPercent: 0.2,
    isApart: true,
  },
  planning: {
    label: 'Planning',
    about: "The backend's time in the planner, with that for statements inside functions.",
    parts: ['planningMs'],
    isTime: true,
    floor: { percent: 10, amount: 0.05 },
  },
  execution: {
    label: 'Execution',
    about:
      "Its time in the executor and in utility commands, less any planning. With several pgbench clients, it and planning are one client's share.",
    parts: ['executionMs'],
    ...PART_OF_THE_TIME,
  },
  wal: {
    label: 'WAL',
    about: 'Bytes of WAL.',
    parts: ['walBytes'],
    floor: { percent: 3, amount: 8 },
  },
  memory: {
    label: 'Server memory',
    about:
      "The peak of what the backend has allocated, plus that of each parallel worker. With several clients it is the largest backend's. Shared memory is not in it.",
    parts: ['allocatedBytes'],
    floor: { percent: 5, amount: MB },
  },
  temp: {
    label: 'Temporary files',
    about: 'Bytes of temporary files.',
    parts: ['tempBytes'],
    floor: { percent: 5, amount: MB },
  },
  reads: {
    label: 'Reads',
    about: 'Read operations in pg_stat_io, without WAL. Before version 18 the server counts blocks.',
    parts: ['reads'],
    floor: { percent: 10, amount: 100 },
  },
  tps: {
    label: 'Transactions a second',
    about: "pgbench's rate.",
    parts: ['tps'],
    isMoreBetter: true,
    isPgbenchOnly: true,
    isTime: true,
  },
  p99: {
    label: 'Latency, 99th percentile',
    about: "The 99th percentile of pgbench's latencies.",
    parts: ['latencyP99Ms'],
    isPgbenchOnly: true,
    isTime: true,
    floor: { percent: 20 },
  },
  size: {
    label: 'Tables and indexes',
    about:
      "Bytes of the workload's tables and indexes after the step, or in a sustained run at their largest.",
    parts: ['sizeBytes'],
    yields: true,
    floor: { percent: 3, amount: MB / 16 },
  },
  writes: {
    label: 'Writes',
    about: 'Write operations in pg_stat_io, without WAL.',
    parts: ['writes'],
    yields: true,
    floor: { percent: 10, amount: 100 },
  },
  program_memory: {
    label: "The program's memory",
    about: 'The peak resident size of the largest process of a @shell.',
    parts: ['programPeakBytes'],
    yields: true,
    floor: { percent: 5, amount: MB },
  },
  locks: {
    label: 'Exclusive locks a transaction',
    about: 'Exclusive acquisitions of lightweight locks, for one transaction.',
    parts: ['exclusiveLocks'],
    ...OF_LOCKS,
    floor: { percent: 5, amount: 0.1 },
  },
  lock_time: {
    label: 'Time under exclusive locks',
    about: 'How long those are held.',
    parts: ['lockHeldNs'],
    ...OF_LOCKS,
    floor: { percent: 50, amount: 200 },
  },
  program_cpu: {
    label: "The program's CPU",
    about: "User and system time of a @shell's programs alone.",
    parts: ['programCpuMs'],
    yields: true,
    ...PART_OF_THE_TIME,
  },
} satisfies Record<string, JudgedMetric>;

/** One of the above, or a workload's own. */
export type JudgedName = string;
export const JUDGED_NAMES: JudgedName[] = Object.keys(JUDGED);
export const METRIC_NAME = /^(?!constructor$)[a-z][a-z0-9_]{0,39}$/;

/** Which way each of a workload's own metrics is better. */
export type OwnMetrics = Record<string, 'lower' | 'higher'>;

function isJudged(name: JudgedName): name is keyof typeof JUDGED {
  return Object.hasOwn(JUDGED, name);
}

/** Whether a workload cannot have a metric of this name. */
export function isReservedMetric(name: JudgedName): boolean {
  return isJudged(name) && !judgedMetric(name).yields;
}

/** A workload's own takes the place of a built-in one of its name. */
export function judgedMetric(name: JudgedName, own: OwnMetrics = {}): JudgedMetric & { unit: Unit } {
  if (!isJudged(name) || own[name]) {
    return { label: name, unit: 'number', isMoreBetter: own[name] === 'higher', floor: {} };
  }
  return { ...JUDGED[name], unit: METRICS[JUDGED[name].parts[0]].unit };
}

export function amountOf(name: JudgedName, measured: Metrics): number | undefined {
  const { parts } = judgedMetric(name);
  if (!parts || measured.own?.[name] !== undefined) return measured.own?.[name];
  return measured[parts[0]] === undefined ? undefined : sum(parts.map((part) => measured[part] ?? 0));
}

/** Whether a user would mind the difference between these two amounts, in a step that takes this long. */
export function passesFloor(
  { floor }: JudgedMetric,
  base: number,
  patch: number,
  elapsedMs: number,
): boolean {
  if (!floor) return false;
  const { percent = 0, amount = 0, percentOfElapsed = 0 } = floor;
  const least = Math.max(
    amount,
    (Math.min(base, patch) * percent) / 100,
    (elapsedMs * percentOfElapsed) / 100,
  );
  return Math.abs(patch - base) >= least;
}

/** Those that add up over a sample, for `factor` times the work. */
export function scaleAmounts(measured: Metrics, factor: number): Metrics {
  const totals = METRIC_LIST.filter(
    ({ name, readBy }) => readBy.endsWith(' counters') || name === 'planningMs' || name === 'executionMs',
  );
  return Object.fromEntries(
    totals.flatMap(({ name }) => (measured[name] === undefined ? [] : [[name, measured[name] * factor]])),
  );
}

export function formatAmount(unit: Unit, value: number): string {
  if (unit === 'ns') return `${formatNumber(value)} ns`;
  return (unit === 'ms' ? formatMs : unit === 'bytes' ? formatBytes : formatNumber)(value);
}

export function formatMetric(name: MetricName, value: number | undefined): string {
  return value === undefined ? '-' : formatAmount(METRICS[name].unit, value);
}
