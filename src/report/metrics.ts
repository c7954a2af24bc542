import { groupBy, unique } from '../model/collections';
import { formatBytes, formatNumber } from '../model/format';
import { formatMetric, METRIC_LIST } from '../model/metrics';
import type { Breakdown, Comparison } from '../model/result';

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
