/** Compares queries one after another, and keeps count. */
import {
  differIn,
  errorRatioOf,
  excerpts,
  isSamePlan,
  kindOfChange,
  type Plans,
} from '../analysis/plan-lines';
import { MATTERS, workRatioOf } from '../analysis/query-plans';
import type { ChangedCode } from '../explore/changed-code';
import { costOf, type Trial } from '../explore/compare';
import { differInRows } from '../explore/differences';
import { looksWrong } from '../explore/hand-over';
import { both, type Both } from '../explore/lab';
import { InputError } from '../model/errors';
import type { PlanChange, PlanCounts } from '../model/query-plans';
import { trialOf, type Asker, type Explained, type Query } from './query';

/** What EXPLAIN has shown of a query. */
export interface Seen {
  query: Query;
  plans: Plans;
  difference?: 'plan' | 'estimate' | 'cost';
  /** The blocks of the changed functions that it ran. */
  blocks: string[];
  /** Some of them are the patch's own. */
  isReaching: boolean;
  /** The side's work to plan it, over the base's. */
  planning: number;
  edge?: PlanChange['edge'];
}

export interface Changed extends PlanChange {
  query: Query;
}

export interface Totals {
  counts: PlanCounts;
  /** Those that have been executed. */
  changes: Changed[];
  /** The side alone failed on these, or gave other rows. */
  suspects: { query: Query; trial: Trial }[];
}

export interface Tally extends Totals {
  /** The milliseconds so far, by the counts. */
  cost: number;
  /** Nothing if a side cannot plan it. With `isGiven`, it is an error if the base cannot. */
  explain(query: Query, isGiven?: boolean): Promise<Seen | undefined>;
  count(seen: Seen): void;
  /** For one whose plan or estimates differ. */
  execute(seen: Seen): Promise<Changed | undefined>;
}

export interface Terms {
  code: ChangedCode;
  changesResults: boolean;
  /** The passes after which an execution is stopped. */
  budget: number;
}

/** From this factor on, estimates are called better or worse. */
const ESTIMATES_MATTER = 1.1;
const MOST_PLAN_LINES = 60;

export function noTotals(): Totals {
  const counts = { queries: 0, changed: 0, better: 0, worse: 0, reaching: 0, suspects: 0 };
  return { counts: { ...counts, estimates: { better: 0, worse: 0 } }, changes: [], suspects: [] };
}

/** It adds to `totals`. */
export function tallyOn(asker: Asker, { code, changesResults, budget }: Terms, totals: Totals): Tally {
  function noteIfSuspect(query: Query, trial: Trial): boolean {
    if (!looksWrong(trial, changesResults)) return false;
    tally.suspects.push({ query, trial });
    tally.counts.suspects++;
    return true;
  }

  function blocksIn(explained: Both<Explained>, isOwn: boolean): string[] {
    return explained.flatMap(({ blocks }, side) =>
      [...blocks.keys()].flatMap((site) => {
        const watched = code.watched[side]?.get(site);
        return watched && (!isOwn || (watched.place ?? watched.isAtEdge)) ? watched.id : [];
      }),
    );
  }

  const tally: Tally = {
    ...totals,
    cost: 0,

    async explain(query, isGiven) {
      const explained = await asker.explain(query);
      tally.cost += 2 + costOf(explained.slice(1));
      const { ending } = explained[0];
      if (isGiven && ending) {
        throw new InputError(
          `The base cannot plan ${query.name}: ${ending.message ?? 'it takes too long'}. Mend it, or leave it out.`,
        );
      }
      if (explained.some((each) => each.ending)) {
        noteIfSuspect(query, trialOf(query, explained));
        return undefined;
      }
      const plans = both(explained, ({ plan }) => plan);
      const difference = !isSamePlan(plans)
        ? 'plan'
        : differIn('rows', plans)
          ? 'estimate'
          : differIn('cost', plans)
            ? 'cost'
            : undefined;
      const [blocks, isReaching] = [blocksIn(explained, false), blocksIn(explained, true).length > 0];
      return {
        query,
        plans,
        difference,
        blocks,
        isReaching,
        planning: explained[1].passes / explained[0].passes,
      };
    },

    count(seen) {
      tally.counts.queries++;
      tally.counts.changed += Number(seen.difference === 'plan');
      tally.counts.reaching += Number(seen.isReaching);
    },

    async execute({ query, plans, difference, edge }) {
      const trial = await asker.execute(query, budget);
      tally.cost += 2 * trial.cost;
      const { timed, script } = trial;
      const endings = both(timed, ({ ending }) => ending?.kind);
      const isUnfair =
        endings.some((kind) => kind && kind !== 'over') ||
        (!endings[0] && !endings[1] && differInRows(script, timed) && !!query.isDefined);
      if (noteIfSuspect(query, trial) || isUnfair || endings.every(Boolean)) return undefined;

      const executed = await asker.addActualRows(
        query,
        both(plans, (plan, side) => (endings[side] ? undefined : plan)),
        budget,
      );
      const whole = both(plans, (plan, side) => executed[side] ?? plan);
      const missed = errorRatioOf(whole);
      if (Math.max(missed, 1 / missed) >= ESTIMATES_MATTER) {
        tally.counts.estimates[missed > 1 ? 'worse' : 'better']++;
      }
      if (difference !== 'plan') return undefined;

      const [base, patch] = both(excerpts(whole, MOST_PLAN_LINES), (plan, side) => ({
        plan,
        work: timed[side].passes,
        isStopped: !!endings[side] || undefined,
      }));
      const sql = [...query.before.map((step) => step.sql), query.sql].map((each) => `${each};`).join('\n');
      const change = { query, name: query.name, sql, kind: kindOfChange(plans), base, patch, edge };
      tally.counts.worse += Number(workRatioOf(change) >= MATTERS);
      tally.counts.better += Number(workRatioOf(change) <= 1 / MATTERS);
      tally.changes.push(change);
      return change;
    },
  };
  return tally;
}
