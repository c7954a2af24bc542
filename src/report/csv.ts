import { stringify } from 'csv-stringify/sync';
import { formatSettings } from '../model/format';
import type { Comparison, Result } from '../model/result';
import { METRIC_NAMES } from '../model/sample';

const FIELDS = [
  'workload',
  'size',
  'rows',
  'ioMethod',
  'directIo',
  'cache',
  'checksums',
  'clients',
  'readDelayMs',
  'writeDelayMs',
  'disk',
  'measuredReadLatencyMs',
  'measuredWriteLatencyMs',
  'host',
  'side',
  'pairs',
  'repeats',
  'verdict',
] as const;

type Column = [string, (comparison: Comparison) => unknown];

const COLUMNS: Column[] = [
  ...FIELDS.map((field): Column => [field, (comparison) => comparison[field]]),
  ['speedup', ({ speedup }) => speedup.estimate],
  ['speedupLow', ({ speedup }) => speedup.low],
  ['speedupHigh', ({ speedup }) => speedup.high],
  ['settings', ({ settings }) => formatSettings(settings).join(' ')],
  ['findings', ({ findings }) => findings.map(({ code }) => code).join(' ')],
  ...METRIC_NAMES.flatMap((name) =>
    (['base', 'patch'] as const).map((side): Column => [
      `${side}.${name}`,
      (comparison) => comparison[side][name],
    ]),
  ),
  // Last, because a script may count the columns.
  ['reach', ({ reach }) => reach],
];

/** A row for each comparison. Text that a spreadsheet would take for a formula is escaped. */
export function csvReport({ comparisons }: Result): string {
  const rows = comparisons.map((comparison) => COLUMNS.map(([, valueOf]) => valueOf(comparison)));
  return stringify([COLUMNS.map(([name]) => name), ...rows], {
    escape_formulas: true,
    cast: { boolean: String },
  });
}
