/** What the ways of searching for faults borrow from the exploration, and have in common. */
import type { Budget, Comparer } from '../compare';
import type { Draw } from '../draw';
import type { Lab } from '../lab';
import type { Priors } from '../priors';
import { meaningOfStep, onlyReads, withoutSteps, type Script } from '../script';
import type { Tryout } from '../tryout';
import { OF_WORKERS, PARALLEL, setting } from '../vary/settings';
import type { Varier } from '../vary/vary';
import type { Specimens } from './specimens';

export interface Stressing {
  lab: Lab;
  comparer: Comparer;
  tryout: Tryout;
  varier: Varier;
  specimens: Specimens;
  priors: Priors;
  draw: Draw;
  goesOn(): Promise<boolean>;
}

const MOST_REFUSALS = 3;

/** There is a suspect to look into first, or the time is up. */
export async function mustPause(stressing: Stressing): Promise<boolean> {
  return stressing.tryout.suspects.length > 0 || !(await stressing.goesOn());
}

/** Gives the script without the steps of its setup that both sides refuse, and how near it came to the patch. */
export async function loaded(
  stressing: Stressing,
  script: Script,
  budget: Budget,
  refusals = 0,
): Promise<{ script: Script; nearness: number } | undefined> {
  const { tryout } = stressing;
  const tried = await tryout.try(script, undefined, budget);
  const { refused = [], loadNearness = 0, nearness = 0 } = tried ?? {};
  if (tried?.isLoaded) return { script, nearness: Math.max(loadNearness, nearness) };
  if (refused.length === 0 || refusals === MOST_REFUSALS || (await mustPause(stressing))) return undefined;
  return loaded(stressing, withoutSteps(script, refused), budget, refusals + 1);
}

/** Runs a query once more with real workers, if it asks for them or the diff speaks of them. */
export async function withWorkers(
  { tryout, priors, draw }: Stressing,
  script: Script,
  budget: Budget,
): Promise<void> {
  const asks = script.before.some((step) => Object.hasOwn(PARALLEL, meaningOfStep(step).setting?.name ?? ''));
  const isWanted = priors.favour(OF_WORKERS) > 1 ? asks || draw.chance(0.5) : asks && draw.chance(0.3);
  if (!isWanted || !onlyReads(script)) return;
  const leader = draw.chance(0.3) && { parallel_leader_participation: 'off' };
  await tryout.check(setting(script, { ...PARALLEL, max_parallel_workers: '2', ...leader }), budget);
}
