/** Looks for the inputs on which one side loses, fails or gains most. */
import { maxBy } from 'es-toolkit';
import { filesToCount } from '../measure/changed-lines';
import type { ServerSpec } from '../measure/server-spec';
import type { Builder } from '../meson/build-folder';
import { ensureWorkCountingBuild, type WorkCountingBuild } from '../meson/work-counting';
import { RunError } from '../model/errors';
import type { Progress } from '../model/exploration';
import type { Change } from '../model/plan';
import type { Settings } from '../model/settings';
import type { BuiltSide } from '../prepare/builds';
import type { Means } from '../search/survey';
import { NO_DATA, openTrials, type Trials } from '../search/trials';
import { changedCodeOf } from './changed-code';
import { climb, leadsIn } from './climb';
import { comparerOn } from './compare';
import { drawFrom } from './draw';
import { findOfReach, type Found, type Handler } from './hand-over';
import { runInPsql } from './in-psql';
import { Lost, openLab, type Both } from './lab';
import { readPriors } from './priors';
import { sow, type Sources } from './seeds/sow';
import { tryoutOn } from './tryout';
import { varierFor } from './vary/vary';
import { openWorkCounter } from './work-counter';

export interface Exploration extends Means, Sources {
  base: BuiltSide;
  changes: Change[];
  /** For both sides' servers. */
  settings: Settings;
  seed: number;
  /** Beyond the builds. */
  seconds: number;
  isHunt: boolean;
  /** Then a script that merely runs the patch is handed over too. */
  needsWorkload: boolean;
  /** Whether the user has asked for what there is to be confirmed. */
  isCalledOff(): Promise<boolean>;
  report(progress: Omit<Progress, 'side'>): Promise<void>;
  keep(found: Found): Promise<void>;
}

const REPORT_MS = 5000;
/** Of the time, or `LAST_SECONDS` if that is less, is kept for the leads that are left. */
const [LAST_SHARE, LAST_SECONDS] = [0.15, 40];

export async function exploreSide(exploration: Exploration): Promise<void> {
  const { repo, builder, signal, base, side, changes, seconds, isHunt } = exploration;
  const builds = await countingBuildsOf(builder, [base, side], changes);
  const began = Date.now();
  const code = changedCodeOf(changes, builds);
  await using trials = await openTrials(builder, signal);
  const specs = await specsOf(trials, [base, side], builds, exploration.settings);
  const { workArea } = trials.rig;
  using baseCounter = await openWorkCounter(workArea, builds[0].value, 'work-of-base', code.functions);
  using counter = await openWorkCounter(workArea, builds[1].value, 'work-of-side', code.functions);
  await using lab = openLab(trials.rig, specs, [baseCounter, counter]);

  const [, priors] = await lab.onBoth(({ ready }) => readPriors(repo, changes, ready.session));
  if (priors instanceof Lost) throw new RunError(`The server of "${side.name}" does not list its settings.`);
  const changesResults = side.changes.some(({ path }) => path.includes('/expected/'));
  const [comparer, draw] = [comparerOn(lab), drawFrom(exploration.seed)];
  const tryout = tryoutOn(comparer, { code, changesResults }, priors, {
    settings: { ...exploration.settings, ...side.settings },
    variables: exploration.variables,
  });

  const elapsed = (): number => (Date.now() - began) / 1000;
  const reserve = Math.min(LAST_SECONDS, seconds * LAST_SHARE);
  let [end, reportedAt] = [seconds, 0];
  let seeding: Progress['seeding'] | undefined = undefined;
  function report(isDone?: boolean): Promise<void> {
    reportedAt = Date.now();
    const [leads, soFar] = [leadsIn(tryout.pool), { seconds: elapsed(), candidates: tryout.candidates }];
    const branches = { branchesChanged: code.blockCount, branchesTaken: tryout.taken.size };
    return exploration.report({
      ...soFar,
      ...branches,
      seeding: seeding ?? soFar,
      crashes: tryout.crashes,
      leads: leads.length,
      best: leads.slice(0, 3),
      isDone,
    });
  }
  async function goesOn(): Promise<boolean> {
    if (Date.now() - reportedAt > REPORT_MS) await report();
    if (await exploration.isCalledOff()) end = Math.min(end, elapsed() + reserve);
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
    inPsql: (index, script) => runInPsql(trials.rig, specs[index], script),
  };

  const seeds = await sow({
    ...exploration,
    lab,
    comparer,
    tryout,
    code,
    priors,
    draw,
    goesOn: async () => (await goesOn()) && (!!seeding || elapsed() < seconds / 2),
  });
  seeding = { seconds: elapsed(), candidates: tryout.candidates };
  let hasFound = false;
  const keep = (found: Found): Promise<void> => ((hasFound = true), exploration.keep(found));
  await climb({ tryout, seeds, varier: varierFor(priors, draw), draw, handler, isHunt, goesOn, keep });
  const hottest = maxBy(
    [...tryout.pool.held.values()].filter(({ kind }) => kind === 'changed'),
    ({ value }) => value,
  );
  const reaching =
    exploration.needsWorkload && !hasFound && hottest && (await findOfReach(handler, hottest.entry.script));
  if (reaching) await keep(reaching);
  await report(true);
}

async function countingBuildsOf(
  builder: Builder,
  [base, side]: Both<BuiltSide>,
  changes: Change[],
): Promise<Both<WorkCountingBuild>> {
  const files = filesToCount(changes);
  const oldFiles = files.map((file) => changes.find(({ path }) => path === file)?.oldPath ?? file);
  return [
    await ensureWorkCountingBuild(builder, base.tree, base.spec, oldFiles),
    await ensureWorkCountingBuild(builder, side.tree, side.spec, files),
  ];
}

async function specsOf(
  trials: Trials,
  sides: Both<BuiltSide>,
  builds: Both<WorkCountingBuild>,
  given: Settings,
): Promise<Both<ServerSpec>> {
  async function specOf(side: 0 | 1): Promise<ServerSpec> {
    const spec = await trials.specFor(NO_DATA, sides[side], { build: builds[side].folder });
    return {
      ...spec,
      on: { ...spec.on, settings: { ...spec.on.settings, ...given, ...sides[side].settings } },
    };
  }
  return [await specOf(0), await specOf(1)];
}
