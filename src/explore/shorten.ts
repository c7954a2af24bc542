/** Makes a short script of a workload that a side is known to fail on. */
import type { Case } from '../model/plan';
import { madePermanent } from '../sql/edit';
import type { Workload } from '../workload/parse';
import { comparerOn, refusedIn, type Trial } from './compare';
import { withCounting, type Pair } from './counting';
import { findOfWrong, looksWrong, type Found, type Handler } from './hand-over';
import { runInPsql } from './in-psql';
import { Lost } from './lab';
import { readPriors } from './priors';
import { endingAt, under, withoutSteps, type Script } from './script';
import { seedsOf } from './seeds/from-workloads';
import { LARGE } from './shrink';

const MOST_MS = 90_000;
const MOST_REFUSALS = 20;

/** Nothing if the fault does not show on the counting builds, or in psql. */
export function shortenFault(pair: Pair, workload: Workload, benchCase: Case): Promise<Found | undefined> {
  return withCounting(pair, async (counting) => {
    const deadline = Date.now() + MOST_MS;
    const specs = await counting.specsFor();
    await using lab = counting.labOn(specs);
    const [, priors] = await lab.onBoth(({ ready }) => readPriors(pair.repo, pair.changes, ready.session));
    if (priors instanceof Lost) return undefined;
    const handler: Handler = {
      ...counting.judging,
      ...comparerOn(lab),
      isHurried: () => Date.now() > deadline,
      inPsql: (index, script) => runInPsql(counting.rig, specs[index], script),
    };
    const seeds = seedsOf(workload, priors.settings, {
      rows: String(benchCase.rows),
      ...benchCase.variables,
    });
    const given = { settings: { ...pair.settings, ...pair.side.settings }, variables: {} };
    return await firstFaultAmong(
      handler,
      seeds.map((seed) => under(given, seed)),
    );
  });
}

export async function firstFaultAmong(handler: Handler, seeds: Script[]): Promise<Found | undefined> {
  for (const script of seeds.flatMap((seed) => [loadedApart(seed), seed])) {
    if (handler.isHurried()) break;
    const trial = await withoutRefused(handler, script);
    const found =
      looksWrong(trial, handler.changesResults) === 'fault' && (await findOfWrong(handler, trial));
    if (found) return found;
  }
  return undefined;
}

/** Only a setup's rows can be replaced by generated ones. But the fault may need what its own session has done. */
function loadedApart(script: Script): Script {
  const earlier = script.before.map((step) => ({ ...step, sql: madePermanent(step.sql) ?? step.sql }));
  return endingAt({ ...script, setup: [...script.setup, ...earlier, ...script.timed] }, script.timed);
}

/** What a test's statement needs is a guess, so some of it may fail on both sides. */
async function withoutRefused(handler: Handler, script: Script, refusals = 0): Promise<Trial> {
  const trial = await handler.compare(script, LARGE);
  const refused = refusedIn(trial);
  if (refused.length === 0 || refusals === MOST_REFUSALS) return trial;
  return withoutRefused(handler, withoutSteps(script, refused), refusals + 1);
}
