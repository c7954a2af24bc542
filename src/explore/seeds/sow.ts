/** Tries every statement that we have for a patch: those that call its functions first. */
import { range, sortBy } from 'es-toolkit';
import { unique } from '../../model/collections';
import type { Repository } from '../../git/repository';
import type { BuiltSide } from '../../prepare/builds';
import { byCalls, byInput, byTopic, functionsBeside, functionsOfHunks } from '../../search/shortlist';
import type { Survey } from '../../search/survey';
import { listSuites, withNeeded } from '../../search/test-suites';
import type { Workload } from '../../workload/parse';
import type { Variables } from '../../workload/statements';
import type { ChangedCode } from '../changed-code';
import type { Comparer } from '../compare';
import type { Draw } from '../draw';
import type { Lab } from '../lab';
import type { Priors } from '../priors';
import { LARGE } from '../refine';
import { dataKeyOf, meaningOfStep, tidied, type Script } from '../script';
import type { Tryout } from '../tryout';
import type { Context } from '../vary/variation';
import { seedsIn } from './from-tests';
import { seedsOf } from './from-workloads';
import { callsOf, PLAIN_TABLES, statementsOn } from './generated';
import { linesIn, MOST_LINES } from '../pool';
import { regenerated, withSizedSeries } from '../vary/generators';
import { READS, WRITES } from '../vary/written-queries';

export interface Sources {
  repo: Repository;
  side: BuiltSide;
  survey: Survey;
  /** The run's own. */
  chosen: Workload[];
  catalogue: Workload[];
  /** Those that the run gives. */
  variables: Variables;
}

export interface Sower extends Sources {
  lab: Lab;
  comparer: Comparer;
  tryout: Tryout;
  code: ChangedCode;
  priors: Priors;
  draw: Draw;
  /** To be awaited now and then. False once the exploration is to end. */
  goesOn(): Promise<boolean>;
}

/** In milliseconds by the counts. Tests get twice as long while a part of the patch has not run. */
const [WORKLOADS_MS, TESTS_MS] = [5000, 5000];
const MOST_SCRIPTS = 10;
const DRAWN = 15;
/** To read what one statement has counted. */
const TAKING_MS = 1;

/** Gives a function that draws further statements on the plain tables. */
export async function sow(sower: Sower): Promise<() => Script[]> {
  const { repo, side, survey, comparer, tryout, code, priors } = sower;
  async function tryAll(scripts: Script[], isLarge = false): Promise<void> {
    for (const script of scripts.map(withSizedSeries)) {
      if (!(await sower.goesOn())) return;
      // A test's tables are tiny or long, and neither kind can grow.
      const isOfTest =
        script.origin.endsWith('.sql') &&
        script.setup.some((step) => ['insert', 'copy'].includes(meaningOfStep(step).verb));
      if (isOfTest) {
        tryout.cost += (await comparer.compare(script, LARGE)).cost;
        const tables = await comparer.tables(script);
        if (linesIn(script) <= MOST_LINES) await tryout.try(script);
        await tryout.try(tidied(regenerated(script, tables, true)));
      }
      await tryout.try(script, undefined, isLarge ? LARGE : undefined);
    }
  }
  const groups = functionsOfHunks(code.changes);
  const files = await functionsBeside(repo, side.tree, code.changes);

  for (const workload of sower.chosen) {
    await tryAll(seedsOf(workload, priors.settings, sower.variables), !!workload.path);
  }
  const names = unique([
    ...byInput(survey.workloads, groups, files).slice(0, 3),
    ...byCalls(survey.workloads, groups),
    ...byCalls(survey.workloads, files).slice(0, 8),
  ]);
  const until = tryout.cost + WORKLOADS_MS;
  for (const name of names) {
    const workload = sower.catalogue.find((each) => each.name === name);
    if (workload && tryout.cost < until) await tryAll(seedsOf(workload, priors.settings));
  }

  const plain: Context[] = [];
  for (const script of PLAIN_TABLES) {
    await comparer.compare(script, LARGE);
    const context = { ...sower.draw, script, tables: await comparer.tables(script), priors };
    plain.push(context);
    // Those that only read come first, so that they share one load.
    await tryAll(statementsOn(context, [...READS, ...READS, ...WRITES]));
  }
  await tryAll(sortBy(callsOf(priors.functions), [dataKeyOf]));
  await sowTests(
    sower,
    unique([...byTopic(survey.scripts, groups, files).slice(0, 2), ...byCalls(survey.scripts, groups)]),
    tryAll,
  );
  const { pick } = sower.draw;
  return () =>
    statementsOn(
      pick(plain),
      range(DRAWN).map(() => pick(READS)),
    );
}

async function sowTests(
  sower: Sower,
  calling: string[],
  tryAll: (scripts: Script[]) => Promise<void>,
): Promise<void> {
  const { repo, side, lab, comparer, tryout, code } = sower;
  const suites = await listSuites(repo, side.tree);
  const began = tryout.cost;
  const hasTime = (share = 1): boolean =>
    tryout.cost - began < share * TESTS_MS * (tryout.taken.size < code.blockCount ? 2 : 1);
  const files = unique([...side.changes.map(({ path }) => path), ...calling]).flatMap((file) => {
    const suite = suites.find(({ scripts }) => scripts.some((script) => script.file === file));
    return suite ? { file, suite } : [];
  });
  for (const { file, suite } of files.slice(0, MOST_SCRIPTS)) {
    if (!hasTime() || !(await sower.goesOn())) return;
    comparer.forget();
    const seeding = {
      lab,
      newsOf: (...trial: Parameters<Tryout['note']>) =>
        tryout.pool.newsIn(tryout.note(...trial), trial[0], Infinity),
      goesOn(cost: number): Promise<boolean> | false {
        tryout.candidates++;
        tryout.cost += cost + TAKING_MS;
        return hasTime(1.5) && sower.goesOn();
      },
    };
    await tryAll(await seedsIn(seeding, await withNeeded(repo, side.tree, suite, file), file));
  }
}
