/** What the search for faults borrows from the exploration. */
import type { Comparer } from '../compare';
import type { Draw } from '../draw';
import type { Priors } from '../priors';
import type { Tryout } from '../tryout';
import type { Varier } from '../vary/vary';

export interface Stressing {
  comparer: Comparer;
  tryout: Tryout;
  varier: Varier;
  priors: Priors;
  draw: Draw;
  goesOn(): Promise<boolean>;
}
