/** The best candidate for each signal, and which of them is varied next. */
import type { Draw } from './draw';
import { stepsOf, type Script } from './script';
import { KINDS, type Kind, type Signal } from './signals';
import type { Table } from './tables';

export interface Entry {
  script: Script;
  tables: Table[];
  /** These three are in milliseconds, by the counts. */
  cost: number;
  /** On its variations. */
  spent: number;
}

export interface Held extends Signal {
  entry: Entry;
  /** The number of candidates that had been tried when it last rose. */
  since: number;
  /** Its value when it was last made into a script. */
  refinedAt?: number;
}

export interface Pool {
  held: ReadonlyMap<string, Held>;
  /** Those that are better than what is held, or as good and much cheaper. */
  newsIn(signals: Signal[], script: Script, cost: number): Signal[];
  add(entry: Entry, news: Signal[], now: number): void;
  /** Nothing if it is empty. */
  next(draw: Draw): Entry | undefined;
}

/** After this long on its variations, an entry is drawn a third as often. */
const PATIENCE_MS = 1500;
const EASY_LINES = 14;

export function linesIn(script: Script): number {
  return stepsOf(script).reduce((lines, { copyData = '' }) => lines + copyData.split('\n').length, 0);
}

/** A long script is as unwelcome as a slow one. */
function burdenOf(script: Script, cost: number): number {
  return cost * Math.min(8, Math.max(1, linesIn(script) / EASY_LINES));
}

export function emptyPool(): Pool {
  const held = new Map<string, Held>();
  const rises = ({ key, kind, value }: Signal): boolean =>
    !held.has(key) || value >= (held.get(key)?.value ?? 0) + KINDS[kind].step;
  return {
    held,
    newsIn(signals, script, cost) {
      const burden = burdenOf(script, cost);
      const isCheaper = ({ key, value }: Signal): boolean => {
        const { entry, value: best } = held.get(key) as Held;
        return value > best - 0.05 && burden < 0.6 * burdenOf(entry.script, entry.cost);
      };
      return signals.filter((signal) => rises(signal) || (signal.kind !== 'near' && isCheaper(signal)));
    },
    add(entry, news, now) {
      for (const signal of news.toSorted((a, b) => a.value - b.value)) {
        const earlier = held.get(signal.key);
        const since = earlier && !rises(signal) ? earlier.since : now;
        held.set(signal.key, { ...signal, entry, since, refinedAt: earlier?.refinedAt });
      }
    },
    next({ pick }) {
      const totals = new Map<Kind, number>();
      for (const each of held.values()) totals.set(each.kind, (totals.get(each.kind) ?? 0) + qualityOf(each));
      const efforts = new Map<Entry, number>();
      for (const each of held.values()) {
        const effort =
          ((each.refinedAt === undefined ? 1 : 0.2) * KINDS[each.kind].effort * qualityOf(each)) /
          (totals.get(each.kind) ?? 1);
        efforts.set(each.entry, (efforts.get(each.entry) ?? 0) + effort);
      }
      if (efforts.size === 0) return undefined;
      return pick(
        [...efforts],
        ([{ script, cost, spent }, effort]) =>
          effort / (1 + spent / PATIENCE_MS) ** 1.5 / Math.sqrt(burdenOf(script, cost)),
      )[0];
    },
  };
}

/** Among those of its kind. Each block counts the same, since one that is seldom run may be the one that matters. */
function qualityOf({ kind, value }: Signal): number {
  return ['loss', 'apart', 'estimate', 'gain'].includes(kind) ? 2 ** (Math.min(value, 3) * 0.7) : 1;
}
