import { groupBy, unique } from '../model/collections';
import { formatBytes, formatMs, formatNumber } from '../model/format';
import { formatAmount, formatMetric, METRIC_LIST, type JudgedName } from '../model/metrics';
import type { Breakdown, Comparison, MetricComparison } from '../model/result';
import { boundsText, changeText } from './wording';

/** Each with its label, and its name within a sentence. */
export const BREAKDOWN_PARTS: [keyof Breakdown, string, string][] = [
  ['cpuMs', 'CPU', 'CPU'],
  ['readWaitMs', 'Read wait', 'read wait'],
  ['writeWaitMs', 'Write wait', 'write wait'],
  ['otherMs', 'Other', 'other'],
];

/** A label, the base's figure and the side's, for everything that was measured. */
export function metricRows({ base, patch }: Comparison): string[][] {
  const sides = [base, patch];
  const keyed = (field: 'readsBy' | 'vacuum', label: (key: string) => string): string[][] =>
    unique(sides.flatMap((side) => Object.keys(side[field] ?? {}))).map((key) => [
      label(key),
      ...sides.map((side) => (key.endsWith('Bytes') ? formatBytes : formatNumber)(side[field]?.[key] ?? 0)),
    ]);
  return [
    ...[...groupBy(METRIC_LIST, ({ readBy }) => readBy).values()]
      .flat()
      .flatMap(({ name, label }) =>
        label && sides.some((side) => side[name] !== undefined)
          ? [[label, ...sides.map((side) => formatMetric(name, side[name]))]]
          : [],
      ),
    ...keyed('readsBy', (key) => `Reads by ${key}`),
    ...keyed(
      'vacuum',
      (key) =>
        `VACUUM ${key.replace(/[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`).replace('wal', 'WAL')}`,
    ),
  ];
}

/** The metrics with a verdict, but for those that are zero on both sides. The leading one is first. */
export function judgedMetrics({ metric, metrics }: Comparison): [JudgedName, MetricComparison][] {
  return unique([metric, ...Object.keys(metrics)]).flatMap((name): [JudgedName, MetricComparison][] => {
    const compared = metrics[name];
    return compared && (name === metric || compared.base > 0 || compared.patch > 0) ? [[name, compared]] : [];
  });
}

export function amountsText(compared?: MetricComparison): string[] {
  return (['base', 'patch'] as const).map((side) =>
    compared ? formatAmount(compared.unit, compared[side]) : '-',
  );
}

export function verdictRows(comparison: Comparison): string[][] {
  return judgedMetrics(comparison).map(([name, compared]) => [
    metricTitle(name, comparison),
    ...amountsText(compared),
    changeText(compared),
    boundsText(compared) ?? '-',
    compared.verdict,
  ]);
}

export function instructionRows({ instructionShifts = [] }: Comparison): string[][] {
  return instructionShifts.map(({ function: name, base, patch }) => [
    name,
    formatNumber(base),
    formatNumber(patch),
  ]);
}

export function profileRows({ profileShifts = [] }: Comparison): string[][] {
  return profileShifts.map((shift) => [shift.function, formatMs(shift.baseMs), formatMs(shift.patchMs)]);
}

/** As the reports name it. That of a backend is easily taken for that of the program that is timed. */
export function metricTitle(name: JudgedName, { metrics }: Comparison): string {
  return name === 'memory' && metrics.program_memory ? 'server memory' : name;
}
