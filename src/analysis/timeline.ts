/** What a sustained run recorded, side by side. */
import { chunk, range, sortBy } from 'es-toolkit';
import { mapValues, mean, sum, unique } from '../model/collections';
import { lastFact } from '../model/facts';
import type { Run } from '../model/run';
import { WAL_COLUMN, type Columns, type Timeline } from '../model/sustained';
import type { Pairs } from './pairs';

/** The mean of several repetitions would blur their vacuums, so it is the pair with the middle ratio. */
export function timelineOf(run: Run, pairs: Pairs): Timeline | undefined {
  const order = sortBy(
    pairs.ratios.map((ratio, index) => ({ ratio, index })),
    ['ratio'],
  );
  const { index = 0 } = order[(order.length - 1) >> 1] ?? {};
  const [base, patch] = [pairs.base[index], pairs.patch[index]].map(
    (sample) => sample?.seriesId && lastFact(run, 'series', { seriesId: sample.seriesId, side: sample.side }),
  );
  return base && patch ? sideBySide(base.columns, patch.columns) : undefined;
}

/** For a case that has no whole pair: the last that each side recorded. */
export function timelineSoFar(run: Run, caseId: string, sides: [string, string]): Timeline | undefined {
  const [base, patch] = sides.map((side) => lastFact(run, 'series', { caseId, side })?.columns);
  return (base ?? patch) && sideBySide(base ?? {}, patch ?? {});
}

function sideBySide(base: Columns, patch: Columns): Timeline {
  const names = unique([...Object.keys(base), ...Object.keys(patch)]);
  const seconds = range(1, Math.max(lengthOf(base), lengthOf(patch)) + 1);
  const padded = (columns: Columns): Columns => {
    const length = lengthOf(columns);
    // A type of record that is not there was not written.
    const valueOf = (name: string, at: number): number | null =>
      at >= length ? null : (columns[name]?.[at] ?? (name.startsWith(WAL_COLUMN) ? 0 : null));
    return Object.fromEntries(names.map((name) => [name, seconds.map((_, at) => valueOf(name, at))]));
  };
  return { seconds, base: padded(base), patch: padded(patch) };
}

/** In whole seconds. */
export function lengthOf({ tableBytes = [] }: Columns): number {
  return tableBytes.length;
}

export function known(column: Columns[string] = []): number[] {
  return column.filter((value) => value !== null);
}

/** With at most so many points. Events are added up, the worst latency is kept, and all else is a mean. */
export function thinned(timeline: Timeline, most: number): Timeline {
  const step = Math.ceil(timeline.seconds.length / most);
  if (step <= 1) return timeline;
  const thin = (columns: Columns): Columns =>
    mapValues(columns, (column, name) => {
      const join = ['vacuums', 'checkpoints'].includes(name)
        ? sum
        : name === 'latencyP99Ms'
          ? (values: number[]) => Math.max(...values)
          : mean;
      return chunk(column, step).map((part) => (known(part).length > 0 ? join(known(part)) : null));
    });
  return {
    seconds: chunk(timeline.seconds, step).map((part) => part.at(-1) ?? 0),
    base: thin(timeline.base),
    patch: thin(timeline.patch),
  };
}
