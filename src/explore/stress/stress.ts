/**
 * The search for crashes and wrong rows. A loss grows as a candidate nears it, but a fault gives no such sign. So
 * these candidates have many hardships at once, and shrinking later tells which of them matter.
 */
import type { Comparer } from '../compare';
import type { Draw } from '../draw';
import type { Priors } from '../priors';
import type { Tryout } from '../tryout';
import type { Varier } from '../vary/vary';
import { roundsOf } from './rounds';
import { walksOf } from './walks';

export interface Stressing {
  comparer: Comparer;
  tryout: Tryout;
  varier: Varier;
  priors: Priors;
  draw: Draw;
  goesOn(): Promise<boolean>;
}

/** Of the time from now on. The second holds while there is a loss to follow. */
const [SHARE, SHARE_WITH_LEAD] = [0.35, 0.1];
/** A round that does not come near the patch puts off the next by so many times its own cost. */
const BARREN_FINE = 3;
/** For a turn that has found nothing to try, in milliseconds. */
const LEAST_COST = 50;

/** Its function takes a turn, if one is due. */
export function stressFor(stressing: Stressing): (hasLead: boolean) => Promise<void> {
  const { tryout } = stressing;
  const [round, walk, since] = [roundsOf(stressing), walksOf(stressing), tryout.cost];
  let [spent, roundsAhead] = [0, 0];
  return async (hasLead) => {
    const began = tryout.cost;
    if (spent > (hasLead ? SHARE_WITH_LEAD : SHARE) * (began - since)) return;
    const isRound = roundsAhead <= 0;
    const nearness = isRound ? await round() : await walk();
    const cost = Math.max(LEAST_COST, tryout.cost - began);
    spent += cost;
    roundsAhead += isRound ? cost * (nearness ? 1 : 1 + BARREN_FINE) : -cost;
  };
}
