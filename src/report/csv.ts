import { stringify } from 'csv-stringify/sync';
import { AXIS_LIST } from '../model/axes';
import { unique } from '../model/collections';
import { formatSettings } from '../model/format';
import type { Selection } from '../model/messages';
import { isReservedMetric, JUDGED_NAMES, METRIC_LIST } from '../model/metrics';
import type { Result } from '../model/result';
import { failedCases } from './failed-cases';
import { published } from './published';

// A script may count the columns, so these stay where they are, and what the tables gain comes after them.
const RELEASED = `workload size rows ioMethod directIo cache checksums clients readDelayMs writeDelayMs disk
  measuredReadLatencyMs measuredWriteLatencyMs host side pairs repeats verdict speedup speedupLow speedupHigh
  settings findings`.split(/\s+/);
const RELEASED_METRICS = 24;
const [LATER_METRICS, LATER_JUDGED] = [30, 11];

/** A row for each comparison, and for each case at which a side failed before it had one. Text that a spreadsheet would take for a formula is escaped. */
export function csvReport(result: Result): string {
  const { id, status, outcome, comparisons } = published(result);
  const failures = failedCases(result);
  const isOf = (a: Selection) => (b: Selection) => a.caseId === b.caseId && a.side === b.side;
  const failed = failures
    .filter((each) => !comparisons.some(isOf(each)))
    .map(({ benchCase, ...each }) => ({ ...benchCase, ...each, verdict: 'failed' }));
  const metrics = METRIC_LIST.flatMap(({ name }) => [`base.${name}`, `patch.${name}`]);
  const judgedColumns = (name: string): string[] =>
    ['verdict', 'ratio.estimate', 'ratio.low', 'ratio.high'].map((field) => `metrics.${name}.${field}`);
  const columns = unique([
    ...RELEASED,
    ...metrics.slice(0, 2 * LATER_METRICS).toSpliced(2 * RELEASED_METRICS, 0, 'reach'),
    ...AXIS_LIST.map(({ name }) => name).filter(
      (name) => !['variables', 'query', 'diskProfile', 'durationSeconds', 'age'].includes(name),
    ),
    'sampling.method',
    ...JUDGED_NAMES.slice(0, LATER_JUDGED).flatMap(judgedColumns),
    'query',
    ...['diskProfile', 'delivered.flushMs', 'delivered.iops', 'delivered.mibPerSecond'],
    ...['runId', 'status'],
    ...[...comparisons, ...failed].flatMap(({ variables = {} }) =>
      Object.keys(variables).map((name) => `variables.${name}`),
    ),
    ...comparisons.flatMap(({ metrics }) =>
      Object.keys(metrics)
        .filter((name) => !isReservedMetric(name))
        .flatMap((name) => [`metrics.${name}.base`, `metrics.${name}.patch`, ...judgedColumns(name)]),
    ),
    ...['outcome', 'share', 'loadedRows', ...metrics, ...JUDGED_NAMES.flatMap(judgedColumns)],
    ...['durationSeconds', 'age', 'failure'],
  ]);
  const measured = comparisons.map(({ speedup, findings, ...rest }) => ({
    ...rest,
    speedup: speedup.estimate,
    speedupLow: speedup.low,
    speedupHigh: speedup.high,
    findings: findings.map(({ code }) => code).join(' '),
  }));
  const rows = [...measured, ...failed].map((row) => ({
    ...row,
    runId: id,
    status,
    outcome,
    diskProfile: row.diskProfile?.name,
    settings: formatSettings(row.settings).join(' '),
    failure: failures.find(isOf(row))?.cause,
  }));
  return stringify(rows, { columns, header: true, escape_formulas: true, cast: { boolean: String } });
}
