/** Looks for the inputs on which one side loses, fails or gains most. */
import { maxBy } from 'es-toolkit';
import { RunError } from '../model/errors';
import type { Progress } from '../model/exploration';
import { climb, leadsIn } from './climb';
import { comparerOn } from './compare';
import { withCounting, type Counting, type Pair } from './counting';
import { drawFrom } from './draw';
import { findOfReach, type Found, type Handler } from './hand-over';
import { runInPsql } from './in-psql';
import { onlyAddsTestsThatBasePasses } from './intent';
import { Lost } from './lab';
import { readPriors } from './priors';
import { sow, type Sources } from './seeds/sow';
import { specimensFor } from './stress/specimens';
import { stressFor } from './stress/stress';
import { tryoutOn } from './tryout';
import { varierFor } from './vary/vary';

export interface Exploration extends Pair, Sources {
  seed: number;
  /** Beyond the builds. */
  seconds: number;
  isHunt: boolean;
  /** The ratio of the largest loss that the job has found already. */
  largestFound: number;
  /** Then a script that merely runs the patch is handed over too. */
  needsWorkload: boolean;
  /** Whether the user has asked for what there is to be confirmed. */
  isCalledOff(): Promise<boolean>;
  report(progress: Omit<Progress, 'side'>): Promise<void>;
  keep(found: Found): Promise<void>;
}

const [REPORT_MS, LISTEN_MS] = [5000, 250];
/** Of the time, or `LAST_SECONDS` if that is less, is kept for the leads that are left. */
const [LAST_SHARE, LAST_SECONDS] = [0.15, 40];

export function exploreSide(exploration: Exploration): Promise<void> {
  return withCounting(exploration, (counting) => exploreOn(counting, exploration));
}

async function exploreOn(counting: Counting, exploration: Exploration): Promise<void> {
  const { repo, side, changes, seconds, isHunt, largestFound } = exploration;
  const { code } = counting.judging;
  const began = Date.now();
  const specs = await counting.specsFor();
  await using lab = counting.labOn(specs);

  const [, priors] = await lab.onBoth(({ ready }) => readPriors(repo, changes, ready.session));
  if (priors instanceof Lost) throw new RunError(`The server of "${side.name}" does not list its settings.`);
  const changesResults =
    counting.judging.changesResults && !(await onlyAddsTestsThatBasePasses(lab, repo, side));
  const [comparer, draw] = [comparerOn(lab), drawFrom(exploration.seed)];
  const tryout = tryoutOn(comparer, { code, changesResults }, priors, {
    settings: { ...exploration.settings, ...side.settings },
    variables: exploration.variables,
  });

  const elapsed = (): number => (Date.now() - began) / 1000;
  const reserve = Math.min(LAST_SECONDS, seconds * LAST_SHARE);
  let [end, reportedAt, listenedAt] = [seconds, 0, 0];
  let seeding: Progress['seeding'] | undefined = undefined;
  function report(isDone?: boolean): Promise<void> {
    reportedAt = Date.now();
    const [leads, soFar] = [leadsIn(tryout.pool), { seconds: elapsed(), candidates: tryout.candidates }];
    const branches = { branchesChanged: code.blockCount, branchesTaken: tryout.taken.size };
    return exploration.report({
      ...soFar,
      ...branches,
      seeding: { ...(seeding ?? soFar) },
      crashes: tryout.crashes,
      leads: leads.length,
      best: leads.slice(0, 3),
      isDone,
    });
  }
  async function goesOn(): Promise<boolean> {
    if (Date.now() - reportedAt > REPORT_MS) await report();
    if (Date.now() - listenedAt > LISTEN_MS) {
      listenedAt = Date.now();
      if (await exploration.isCalledOff()) end = Math.min(end, elapsed() + reserve);
    }
    return elapsed() < end - reserve;
  }
  const handler: Handler = {
    code,
    changesResults,
    isHurried: () => elapsed() > end,
    async compare(...what) {
      await goesOn();
      return comparer.compare(...what);
    },
    tables: (script) => comparer.tables(script),
    inPsql: (index, script) => runInPsql(counting.rig, specs[index], script),
  };

  const specimens = specimensFor(draw);
  const seeds = await sow({
    ...exploration,
    lab,
    comparer,
    tryout,
    code,
    specimens,
    priors,
    draw,
    goesOn: async () => (await goesOn()) && (!!seeding || elapsed() < seconds / 2),
  });
  const sown = (seeding = { seconds: elapsed(), candidates: tryout.candidates });
  /** A test that comes later is seeding too. */
  async function tryTest(): Promise<void> {
    const [since, earlier] = [elapsed(), tryout.candidates];
    await seeds.tryTest();
    sown.seconds += elapsed() - since;
    sown.candidates += tryout.candidates - earlier;
  }
  let hasFound = false;
  const keep = (found: Found): Promise<void> => ((hasFound = true), exploration.keep(found));
  const varier = varierFor(priors, draw);
  await climb({
    tryout,
    seeds: { ...seeds, tryTest },
    stress: stressFor({ lab, comparer, tryout, varier, specimens, priors, draw, goesOn }, isHunt),
    varier,
    draw,
    handler,
    isHunt,
    largestFound,
    goesOn,
    keep,
  });
  const hottest = maxBy(
    [...tryout.pool.held.values()].filter(({ kind }) => kind === 'changed'),
    ({ value }) => value,
  );
  const reaching =
    exploration.needsWorkload && !hasFound && hottest && (await findOfReach(handler, hottest.entry.script));
  if (reaching) await keep(reaching);
  await report(true);
}
