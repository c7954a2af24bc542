/**
 * The search for crashes and wrong rows. A loss grows as a candidate nears it, but a fault gives no such sign. So
 * these candidates have many hardships at once, and shrinking later tells which of them matter.
 */
import { sortBy } from 'es-toolkit';
import { retestsOf } from './retests';
import { roundsOf } from './rounds';
import type { Stressing } from './stressing';
import { volleysOf } from './volleys';
import { walksOf } from './walks';

/** Of the time. Most losses give a lead early, so the largest share comes after that, until it has had its fill. */
const SHARES = { usual: 0.3, withLead: 0.1, largest: 0.7 };
const [EARLY_MS, FILL_MS] = [40_000, 160_000];
/** A turn that does not come near the patch puts off the next of its way by so many times its own cost. */
const BARREN_FINE = 3;
/** So many go unfined, since one turn tries only a part of what there is. */
const GRACE = 4;
/** For a turn that has found nothing to try, in milliseconds. */
const LEAST_COST = 50;
/** Code that turns on single values more than on tables and plans. */
const OF_VALUES = /\/(adt|tsearch|regex|mb|common|port|timezone)\/|contrib\/|PG_GETARG/;

export interface Stress {
  /** Takes a turn, if one is due. */
  take(hasLead: boolean): Promise<void>;
  /** Whether it has had the time that it is owed before the exploration gives up. */
  isDone(): boolean;
}

/** A hunt is long enough for the usual share to do. */
export function stressFor(stressing: Stressing, isHunt = false): Stress {
  const { tryout, priors } = stressing;
  const ways = [
    { take: roundsOf(stressing), weight: 1 },
    { take: retestsOf(stressing), weight: 1 },
    { take: volleysOf(stressing), weight: priors.favour(OF_VALUES) > 1 ? 1.5 : 0.25 },
    { take: walksOf(stressing), weight: 0.7 },
  ].map((way) => ({ ...way, dueAt: 0, barren: 0 }));
  let [credit, creditedAt, spent] = [0, tryout.cost, 0];
  async function take(hasLead: boolean): Promise<void> {
    const began = tryout.cost;
    const isItsTime = !isHunt && began > EARLY_MS && spent < FILL_MS;
    credit += SHARES[hasLead ? 'withLead' : isItsTime ? 'largest' : 'usual'] * (began - creditedAt);
    creditedAt = began;
    // One that has nothing to start from yet keeps its place.
    for (const way of credit < 0 ? [] : sortBy(ways, ['dueAt'])) {
      const nearness = await way.take();
      if (nearness === undefined) continue;
      const cost = Math.max(LEAST_COST, tryout.cost - began);
      credit -= cost;
      spent += cost;
      way.dueAt += (cost / way.weight) * (nearness || ++way.barren <= GRACE ? 1 : 1 + BARREN_FINE);
      return;
    }
  }
  // It cannot find a fault in code that nothing runs.
  return { take, isDone: () => spent >= FILL_MS || tryout.taken.size === 0 };
}
