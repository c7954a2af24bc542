/**
 * The search for crashes and wrong rows. A loss grows as a candidate nears it, but a fault gives no such sign. So
 * these candidates have many hardships at once, and shrinking later tells which of them matter.
 */
import { roundsOf } from './rounds';
import type { Stressing } from './stressing';
import { walksOf } from './walks';

/** Of the time. Most losses give a lead early, so the largest share comes after that, until it has had its fill. */
const SHARES = { usual: 0.3, withLead: 0.1, largest: 0.65 };
const [EARLY_MS, FILL_MS] = [40_000, 120_000];
/** A round that does not come near the patch puts off the next by so many times its own cost. */
const BARREN_FINE = 3;
/** So many go unfined, since one round tries only a part of what there is. */
const GRACE = 4;
/** For a turn that has found nothing to try, in milliseconds. */
const LEAST_COST = 50;

/** Its function takes a turn, if one is due. */
export function stressFor(stressing: Stressing): (hasLead: boolean) => Promise<void> {
  const { tryout } = stressing;
  const [round, walk] = [roundsOf(stressing), walksOf(stressing)];
  let [credit, creditedAt, spent, roundsAhead, barren] = [0, tryout.cost, 0, 0, 0];
  return async (hasLead) => {
    const began = tryout.cost;
    const isItsTime = began > EARLY_MS && spent < FILL_MS;
    credit += SHARES[hasLead ? 'withLead' : isItsTime ? 'largest' : 'usual'] * (began - creditedAt);
    creditedAt = began;
    if (credit < 0) return;
    const isRound = roundsAhead <= 0;
    const nearness = isRound ? await round() : await walk();
    const cost = Math.max(LEAST_COST, tryout.cost - began);
    credit -= cost;
    spent += cost;
    roundsAhead += isRound ? cost * (nearness || ++barren <= GRACE ? 1 : 1 + BARREN_FINE) : -cost;
  };
}
