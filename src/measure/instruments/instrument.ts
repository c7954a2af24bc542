import { mapValues } from '../../model/collections';
import type { Measurement } from '../../model/sample';
import type { ReadyServer } from '../server-spec';

/** Reads something around the driver's `work`, which it calls once. */
export type Instrument<Reading = Partial<Measurement>> = (
  ready: ReadyServer,
  work: () => Promise<unknown>,
) => Promise<Reading>;

type Totals = Record<string, number | undefined>;

/** From running totals, the amounts for one execution. */
export function usedBetween<T extends Totals>(before: T, after: T, repeats: number): T {
  const used = (total = 0, name: string): number => Math.max(0, total - (before[name] ?? 0)) / repeats;
  return mapValues(after as Totals, (total, name) => Number(used(total, name).toPrecision(12))) as T;
}
