import { stringify } from 'csv-stringify/sync';
import { range } from 'es-toolkit';
import { lengthOf } from '../analysis/timeline';
import { unique } from '../model/collections';
import { control } from '../model/controls';
import { InputError } from '../model/errors';
import { factsOf } from '../model/facts';
import type { Result } from '../model/result';
import { WAL_COLUMN } from '../model/sustained';

/** A row for each second of each repetition. One that was cut short has no pair. */
export function seriesCsv(result: Result): string {
  const recordings = factsOf(result, 'series');
  if (recordings.length === 0) {
    throw new InputError(
      `Run ${result.id} recorded no series. Only a run with ${control('--duration')} does.`,
    );
  }
  const names = unique(recordings.flatMap(({ columns }) => Object.keys(columns))).sort(
    (a, b) => Number(a.startsWith(WAL_COLUMN)) - Number(b.startsWith(WAL_COLUMN)) || a.localeCompare(b, 'en'),
  );
  const rows = recordings.flatMap(({ caseId, side, seriesId, columns }) => {
    const { workload, clients } = result.plan.cases.find(({ id }) => id === caseId) ?? {};
    const { pair } = result.samples.find((each) => each.seriesId === seriesId && each.side === side) ?? {};
    return range(lengthOf(columns)).map((second) => [
      ...[caseId, workload, clients, side, pair, second + 1],
      ...names.map((name) => columns[name]?.[second] ?? (name.startsWith(WAL_COLUMN) ? 0 : null)),
    ]);
  });
  const head = ['caseId', 'workload', 'clients', 'side', 'pair', 'second', ...names];
  return stringify([head, ...rows], { escape_formulas: true });
}
