/** Tries candidates, keeps those that bring news, and notes what should be tried on the strength of them. */
import { hash } from 'node:crypto';
import { clamp, once, range } from 'es-toolkit';
import { auditorOn, type Ledger } from './audit/auditor';
import { doubterOn } from './audit/doubts';
import { isWhole, refusedIn, type Budget, type Comparer, type Trial } from './compare';
import type { Execution } from './execute';
import { looksWrong, type Handler } from './hand-over';
import type { Both } from './lab';
import { emptyPool, type Entry, type Pool } from './pool';
import type { Priors } from './priors';
import {
  endingAt,
  keyOf,
  meaningOfStep,
  sizesOf,
  under,
  withSize,
  type Given,
  type Script,
  type Step,
} from './script';
import { nearnessOf, signalsOf, type Signal } from './signals';
import type { Table } from './tables';
import { itemsOf } from './vary/select-list';

/** As it is, or after one `variation`. */
export interface Waiting {
  script: Script;
  parent?: Entry;
  variation?: string;
}

export interface Tried {
  signals: Signal[];
  news: Signal[];
  cost: number;
  runsPatch: boolean;
  /** To the patch, from 0 to 1: of its timed steps, and of its setup if that was run. */
  nearness: number;
  loadNearness: number;
  /** Both sides got to the end of its setup, and of all its steps. */
  isLoaded: boolean;
  isWhole: boolean;
  tables(): Promise<Table[]>;
  /** The steps of its setup on which both sides raised an error. */
  refused: Step[];
}

export interface Tryout extends Ledger {
  pool: Pool;
  /** The blocks of the patch that have run. */
  taken: Set<string>;
  /** To be tried before anything is drawn, the last first. */
  waiting: Waiting[];
  /** Those on which the side may be at fault. */
  suspects: Trial[];
  /** How many of them it crashed on. */
  crashes: number;
  /** Nothing for one that has been tried. A hardship is always audited. */
  try(script: Script, parent?: Entry, budget?: Budget, isHardship?: boolean): Promise<Tried | undefined>;
  /** Only for a fault. Its counts are not used, so they may be a matter of chance. */
  check(script: Script, budget: Budget): Promise<void>;
  audit(entry: Entry): Promise<void>;
  /** Counts a candidate that was run elsewhere, and gives its signals. */
  note(script: Script, executions: Both<Execution>): Signal[];
}

/** A fraction of a second each. One that is climbing gets several times what its parent took. */
const USUAL: Budget = { load: 7e7, timed: 3e7 };
const CLIMBING: Budget = { load: 6e8, timed: 2.5e8 };
const [CHEAP_MS, CHECK_MS] = [100, 60];
/** The usual ways to break new code. Each is tried on the first candidate to take a branch of it. */
const HARDSHIPS = ['nulls', 'odd values', 'odd values', 'width', 'more than fits in memory'];
/** From here on, the sides work so differently that more of the same may show a loss. */
const WELL_APART = Math.log2(0.01);

export function tryoutOn(
  comparer: Comparer,
  { code, changesResults }: Pick<Handler, 'code' | 'changesResults'>,
  priors: Priors,
  given: Given,
): Tryout {
  const tried = new Set<string>();
  const pool = emptyPool();
  /** The best that a step of a setup has shown, for each signal. */
  const promoted = new Map<string, number>();

  function note(script: Script, executions: Both<Execution>): Signal[] {
    for (const [side, { blocks, comparisons }] of executions.entries()) {
      for (const [site, watched] of code.watched[side] ?? []) {
        if (watched.place && blocks.has(site)) tryout.taken.add(watched.id);
        const { constant = 0 } = comparisons.get(site) ?? {};
        if (constant >= 16 && constant <= 1e6 && (watched.place ?? watched.isAtEdge)) {
          priors.numbers.add(constant);
        }
      }
    }
    return signalsOf(script, executions, code);
  }

  /** What a statement on the catalogs costs depends on all that they have been through. */
  function mayBeOfCatalogs({ script, timed }: Trial): boolean {
    const isOnThem = script.timed.some((step) =>
      ['create', 'alter', 'drop', 'grant', 'comment'].includes(meaningOfStep(step).verb),
    );
    const losses =
      timed && isOnThem ? signalsOf(script, timed, code).filter(({ kind }) => kind === 'loss') : [];
    return pool.newsIn(losses, script, Infinity).length > 0;
  }

  /** A step of the setup may be the one that loses, or fails. Gives the signals of all. */
  function followLoads({ script, loads }: Trial): Signal[] {
    return loads.flatMap(({ unit, executions }) => {
      const own = endingAt(script, unit);
      const isOdd = !executions[0].ending && !!executions[1].ending;
      const signals = note(own, executions);
      const news = pool
        .newsIn(signals, own, Infinity)
        .filter(({ kind }) => kind === 'loss' || kind === 'changed');
      const isNew = news.some(({ key, value }) => value > (promoted.get(key) ?? -Infinity) + 1);
      for (const { key, value } of isNew ? news : []) promoted.set(key, value);
      if ((isOdd || isNew) && unit.every(({ ending }) => ending !== 'gset')) {
        tryout.waiting.push({ script: own });
      }
      return signals;
    });
  }

  function follow(entry: Entry, news: Signal[], wasKnown: (key: string) => boolean, parent?: Entry): void {
    const { script } = entry;
    const isLoss = news.some(({ kind }) => kind === 'loss');
    const next: Omit<Waiting, 'parent'>[] = [];
    // The other items of a select list dilute the one that runs the patch.
    if (!parent && news.some(({ kind }) => !['near', 'along', 'beside'].includes(kind))) {
      next.push(...itemsOf(script).map((each) => ({ script: each })));
    }
    if (news.some(({ kind, key }) => kind === 'changed' && !wasKnown(key))) {
      next.push(...HARDSHIPS.map((variation) => ({ script, variation })));
    }
    if (news.some(({ kind, value }) => kind === 'estimate' && value > 0)) {
      next.push(...range(2).map(() => ({ script, variation: 'where its estimate decides a join' })));
    }
    // More of what has just helped or, if that was no size, more of anything.
    const grown = sizesOf(script).filter(
      ([name, value]) => parent && value > Number(parent.script.variables[name] ?? 0),
    );
    const others = sizesOf(script).filter(([name]) => isLoss || name === 'rows');
    const mayGrow = grown.length > 0 ? isClimbing(news) : news.some(isWellApart) && entry.cost < CHEAP_MS;
    for (const [name, value] of mayGrow ? (grown.length > 0 ? grown : others.slice(0, 3)) : []) {
      next.push({ script: withSize(script, name, value * (grown.length > 0 ? 4 : 8)) });
    }
    // Planning dilutes what a short query loses. It is tried first, while its data is there.
    if (isLoss) next.push({ script, variation: 'run often, and planned once' });
    tryout.waiting[isLoss ? 'push' : 'unshift'](...next.map((each) => ({ ...each, parent: entry })));
  }

  function suspect(trial: Trial): void {
    const isCrash = trial.timed?.[1].ending?.kind === 'crash';
    tryout.suspects[isCrash ? 'unshift' : 'push'](trial);
    tryout.crashes += Number(isCrash);
  }

  const tryout: Tryout = {
    pool,
    candidates: 0,
    cost: 0,
    taken: new Set(),
    waiting: [],
    suspects: [],
    crashes: 0,
    note,
    async check(script, budget) {
      const trial = await comparer.compare(under(given, script), budget);
      tryout.candidates++;
      tryout.cost += CHECK_MS;
      if (looksWrong(trial, changesResults)) suspect(trial);
    },
    async audit({ script, tables, budget }) {
      const audited =
        !changesResults && (await audit(script, () => Promise.resolve(tables), budget, 'is a must'));
      if (audited) suspect(audited);
    },
    async try(drawn, parent, budget = parent?.budget ?? USUAL, isHardship = false) {
      const script = under(given, drawn);
      const key = hash('sha1', keyOf(script), 'base64');
      if (tried.has(key)) return undefined;
      tried.add(key);
      const compare = (): Promise<Trial> => comparer.compare(script, budget, priors.isAboutPlans);
      const first = await compare();
      const trial = mayBeOfCatalogs(first) && (await comparer.realign()) ? await compare() : first;
      tryout.candidates++;
      tryout.cost += trial.spent;
      const loadNearness = nearnessOf(followLoads(trial));
      const signals = trial.timed ? note(script, trial.timed) : [];
      const news = pool.newsIn(signals, script, trial.cost);
      pool.count(signals);
      const tables = once(() => comparer.tables(script));
      if (news.length > 0) {
        const known = new Set(news.map((each) => each.key).filter((each) => pool.held.has(each)));
        const entry = {
          script,
          tables: isWhole(trial) || !parent ? await tables() : parent.tables,
          budget: budgetAfter(trial, isClimbing(news)),
          cost: trial.cost,
          spent: 0,
        };
        pool.add(entry, news, tryout.cost);
        follow(entry, news, (each) => known.has(each), parent);
      }
      const runsPatch = signals.some(({ kind }) => kind === 'changed');
      const reason = isHardship ? 'is a must' : news.length > 0 ? 'brings news' : 'runs the patch';
      const isAudited = runsPatch && isWhole(trial) && !changesResults;
      const wrong = looksWrong(trial, changesResults)
        ? trial
        : ((isAudited ? await audit(script, tables, budget, reason) : undefined) ??
          (await doubt(trial, budget)));
      if (wrong) suspect(wrong);
      return {
        signals,
        news,
        cost: trial.cost,
        runsPatch,
        nearness: nearnessOf(signals),
        loadNearness,
        isLoaded: !!trial.timed,
        isWhole: isWhole(trial),
        tables,
        refused: refusedIn(trial),
      };
    },
  };
  const [audit, doubt] = [auditorOn(comparer, tryout), doubterOn(comparer, tryout, changesResults)];
  return tryout;
}

function isWellApart({ kind, value }: Signal): boolean {
  return kind === 'loss' || kind === 'swollen' || (kind === 'apart' && value > WELL_APART);
}

function isClimbing(news: Signal[]): boolean {
  return news.some((signal) => isWellApart(signal) || signal.kind === 'heat' || signal.kind === 'threshold');
}

function budgetAfter(
  { loadPasses, timed = [] }: Pick<Trial, 'loadPasses'> & { timed?: Execution[] },
  isRising: boolean,
): Budget {
  const factor = isRising ? 8 : 1.5;
  return {
    load: clamp(loadPasses * factor, USUAL.load, CLIMBING.load),
    timed: clamp(
      Math.max(0, ...timed.map(({ passes }) => passes)) * factor * (isRising ? 2 : 1),
      USUAL.timed,
      CLIMBING.timed,
    ),
  };
}
