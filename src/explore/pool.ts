/** The best candidate for each signal, and which of them is varied next. */
import { sum } from '../model/collections';
import { folded } from '../sql/fold';
import type { Budget } from './compare';
import type { Draw } from './draw';
import { remembering } from './remembering';
import { sizesOf, stepsOf, type Script } from './script';
import { KINDS, type Kind, type Signal } from './signals';
import type { Table } from './tables';

export interface Entry {
  script: Script;
  tables: Table[];
  /** For each of its variations. */
  budget: Budget;
  /** These two are in milliseconds, by the counts. */
  cost: number;
  /** On its variations. */
  spent: number;
}

export interface Held extends Signal {
  entry: Entry;
  handicap: number;
  /** The milliseconds that had been spent when it last rose. */
  since: number;
  /** Its value when it was last made into a script. */
  refinedAt?: number;
}

export interface Pool {
  held: ReadonlyMap<string, Held>;
  /** Those that are better than what is held, or as good and much cheaper. */
  newsIn(signals: Signal[], script: Script, cost: number): Signal[];
  add(entry: Entry, news: Signal[], now: number): void;
  /** Of a candidate that was tried. */
  count(signals: Signal[]): void;
  /** Among those of its kind. A block that few candidates run is at the edge of what has been reached. */
  qualityOf: (signal: Signal) => number;
  /** Nothing if it is empty. */
  next(draw: Draw): Entry | undefined;
}

/** After this long on its variations, an entry is drawn a third as often. */
const PATIENCE_MS = 1500;
const EASY_LINES = 12;
/** With its variables, its comment and psql's commands, it then has about 25. */
export const MOST_LINES = 18;

const linesOfSql = remembering((sql) => (sql.includes('\n') ? folded(sql).split('\n').length : 1));

export function linesIn(script: Script): number {
  return sum(
    stepsOf(script).map(({ sql, copyData = '' }) => linesOfSql(sql) + copyData.split('\n').length - 1),
  );
}

/** A long script is as unwelcome as a slow one. */
function burdenOf(script: Script, cost: number): number {
  return cost * Math.min(8, Math.max(1, linesIn(script) / EASY_LINES));
}

/** One that nobody would post must be four times as good, and so must one that has no size to vary. */
function handicapOf(script: Script): number {
  return 2 * Number(linesIn(script) > MOST_LINES) + 2 * Number(sizesOf(script).length === 0);
}

export function emptyPool(): Pool {
  const held = new Map<string, Held>();
  const hits = new Map<string, number>();
  function qualityOf({ kind, key, value }: Signal): number {
    const isOfSize = ['loss', 'apart', 'swollen', 'estimate', 'gain', 'seed'].includes(kind);
    return isOfSize ? 2 ** (Math.min(value, 3) * 0.7) : 1 / (hits.get(key) ?? 1) ** 0.7;
  }
  /** Over what is held, in doublings. */
  function marginOf({ key, value }: Signal, handicap: number): number {
    const best = held.get(key);
    return best ? value - handicap - (best.value - best.handicap) : Infinity;
  }
  return {
    held,
    qualityOf,
    newsIn(signals, script, cost) {
      const [burden, handicap] = [burdenOf(script, cost), handicapOf(script)];
      return signals.filter((signal) => {
        const margin = marginOf(signal, handicap);
        const { entry } = held.get(signal.key) ?? {};
        if (!entry || margin >= KINDS[signal.kind].step) return true;
        return (
          KINDS[signal.kind].step < Infinity &&
          margin > -0.05 &&
          burden < 0.6 * burdenOf(entry.script, entry.cost)
        );
      });
    },
    add(entry, news, now) {
      const handicap = handicapOf(entry.script);
      for (const signal of news.toSorted((a, b) => a.value - b.value)) {
        const earlier = held.get(signal.key);
        const since = earlier && signal.value < earlier.value + KINDS[signal.kind].step ? earlier.since : now;
        held.set(signal.key, { ...signal, entry, handicap, since, refinedAt: earlier?.refinedAt });
      }
    },
    count(signals) {
      for (const { key } of signals) hits.set(key, (hits.get(key) ?? 0) + 1);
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
