/** A server in use recycles its WAL segments. One on freshly loaded data would fill and flush each new one while timed. */
import { stat } from 'node:fs/promises';
import path from 'node:path';
import { segmentsIn } from '../postgres/load';
import type { PreparedCase, PreparedSide } from '../prepare/cases';

export interface SpareWal {
  /** The files that a copy of the side's data is to have besides, with their sizes. */
  filesFor(on: PreparedSide): Promise<Map<string, number>>;
  /** Notes how many segments a server has needed. */
  note(on: PreparedSide, dataFolder: string): Promise<void>;
  /** From now on there are as many as any server has needed. Called between rounds, so that a pair is alike. */
  catchUp(): boolean;
}

const known = new WeakMap<PreparedCase, SpareWal>();

export function spareWalOf(prepared: PreparedCase): SpareWal {
  let [count, needed] = [0, 0];
  const spareWal: SpareWal = known.get(prepared) ?? {
    async filesFor({ dataset, settings }) {
      const isWanted = count > 0 && !/^(of|f|n|0)/i.test(settings.wal_recycle ?? 'on');
      const last = isWanted ? (await segmentsIn(dataset.folder)).at(-1) : undefined;
      if (!last) return new Map<string, number>();
      const { size } = await stat(path.join(dataset.folder, 'pg_wal', last));
      return new Map(segmentsAfter(last, size, count).map((name) => [path.join('pg_wal', name), size]));
    },
    async note({ dataset }, dataFolder) {
      const added = (await segmentsIn(dataFolder)).length - (await segmentsIn(dataset.folder)).length;
      needed = Math.max(needed, added);
    },
    catchUp() {
      const wasShort = count < needed;
      count = needed;
      return wasShort;
    },
  };
  known.set(prepared, spareWal);
  return spareWal;
}

/** A name is the timeline, the upper half of the position, and the segment's number within those 4 GB. */
export function segmentsAfter(name: string, segmentBytes: number, count: number): string[] {
  const perHalf = 2 ** 32 / segmentBytes;
  const number = parseInt(name.slice(8, 16), 16) * perHalf + parseInt(name.slice(16), 16);
  const hex = (value: number): string => value.toString(16).toUpperCase().padStart(8, '0');
  return Array.from({ length: count }, (_, index) => number + index + 1).map(
    (next) => name.slice(0, 8) + hex(Math.floor(next / perHalf)) + hex(next % perHalf),
  );
}
