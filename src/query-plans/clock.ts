/** How long each stage of a comparison may take, and its reports meanwhile. */
import { omit, sortBy } from 'es-toolkit';
import { groupsOf } from '../analysis/query-plans';
import type { PlanComparison } from '../model/query-plans';
import type { Totals } from './tally';

export interface Timed {
  /** Beyond the builds and the load. */
  seconds: number;
  /** Whether the user has asked for what there is to be confirmed. */
  isCalledOff(): Promise<boolean>;
  report(comparison: Omit<PlanComparison, 'side'>): Promise<void>;
}

export interface Clock {
  /** False once that stage is to end. */
  goesOn(stage: keyof typeof ENDS): Promise<boolean>;
  report(more?: Partial<PlanComparison>): Promise<void>;
  isOver(): boolean;
}

export const USUAL_QUERIES = 1000;
/** The share of the time by which each stage ends. The rest is for reproducers. */
const ENDS = { queries: 0.4, reads: 0.47, edges: 0.55, writes: 0.6 };
const [MOST_SUSPECTS, MOST_STORED] = [6, 400];
const REPORT_MS = 5000;

export function clockFor(timed: Timed, { counts, changes, suspects }: Totals): Clock {
  const [began, { seconds }] = [Date.now(), timed];
  let [reportedAt, end] = [began, seconds];
  let thousandSeconds: number | undefined;
  let isCalledOff = false;
  function elapsed(): number {
    const soFar = (Date.now() - began) / 1000;
    if (counts.queries >= USUAL_QUERIES) thousandSeconds ??= soFar;
    return soFar;
  }
  const clock: Clock = {
    isOver: () => elapsed() > end,
    async goesOn(stage) {
      if (Date.now() - reportedAt > REPORT_MS) await clock.report({ changes: [] });
      if (!isCalledOff && (isCalledOff = await timed.isCalledOff())) {
        end = Math.min(end, elapsed() + seconds / 4);
      }
      return !isCalledOff && elapsed() < seconds * ENDS[stage] && suspects.length < MOST_SUSPECTS;
    },
    report(more) {
      reportedAt = Date.now();
      const named = groupsOf(changes).flatMap(({ worst, best }) => [worst, best]);
      const stored = sortBy(changes, [({ name }) => Number(!named.includes(name))]).slice(0, MOST_STORED);
      return timed.report({
        ...structuredClone(counts),
        ...{ leads: [], seconds: elapsed(), thousandSeconds },
        changes: stored.map((change) => omit(change, ['query'])),
        ...more,
      });
    },
  };
  return clock;
}
