/** Tries every statement that we have for a patch: those that call its functions first. */
import { range, sortBy, zip } from 'es-toolkit';
import { unique } from '../../model/collections';
import { readObjects, type Repository } from '../../git/repository';
import type { BuiltSide } from '../../prepare/builds';
import { byCalls, byInput, byTopic, functionsBeside, functionsOfHunks } from '../../search/shortlist';
import type { Survey } from '../../search/survey';
import { listSuites, withNeeded, type Suite } from '../../search/test-suites';
import type { Workload } from '../../workload/parse';
import type { Variables } from '../../workload/statements';
import type { ChangedCode } from '../changed-code';
import type { Comparer } from '../compare';
import type { Draw } from '../draw';
import type { Lab } from '../lab';
import type { Priors } from '../priors';
import { dataKeyOf, meaningOfStep, tidied, type Script } from '../script';
import { LARGE } from '../shrink';
import type { Specimens } from '../stress/specimens';
import type { Tryout } from '../tryout';
import type { Context } from '../vary/variation';
import { inOneSession, seedsIn, type TestSeed, type TestSeeding } from './from-tests';
import { seedsOf } from './from-workloads';
import {
  callsOf,
  indexedOn,
  nearAmong,
  oddCallsOf,
  PARTITIONED,
  PLAIN_TABLES,
  specimenOfCall,
  statementsOn,
} from './generated';
import { linesIn, MOST_LINES, type Pool } from '../pool';
import { regenerated, rowsLike, withSizedSeries } from '../vary/generators';
import { underSuggested } from '../vary/settings';
import { OF_INDEX_PATHS, withTailoredIndexes } from '../vary/tailored';
import { READS, WRITES } from '../vary/written-queries';
import { byWords } from './by-words';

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
  specimens: Specimens;
  priors: Priors;
  draw: Draw;
  /** To be awaited now and then. False once the exploration is to end. */
  goesOn(): Promise<boolean>;
}

/** Where further seeds come from, once the first have been varied for a while. */
export interface MoreSeeds {
  /** Other statements on the plain tables. */
  draw(): Script[];
  /** Tries the next of the tree's tests, if its turn has come. */
  tryTest(): Promise<void>;
}

/** In milliseconds by the counts. */
const [WORKLOADS_MS, FIRST_TESTS_MS, SCRIPT_MS] = [5000, 4000, 6000];
/** Of all the time, once the first have been tried. */
const TESTS_SHARE = 0.3;
/** A test that shows no new way into the patch puts off the next by so many times its own cost. */
const BARREN_FINE = 3;
const DRAWN = 15;
const MOST_ODD_CALLS = 25;
/** To read what one statement has counted. */
const TAKING_MS = 1;

export async function sow(sower: Sower): Promise<MoreSeeds> {
  const { repo, side, survey, comparer, tryout, code, priors } = sower;
  /** The origins of the seeds that have run the patch. */
  const reaching = new Set<string>();
  async function tryAll(scripts: Script[], isLarge = false): Promise<void> {
    for (const script of scripts.map(withSizedSeries)) {
      if (!(await sower.goesOn())) return;
      // A test's tables are tiny or long, and neither kind can grow.
      const isOfTest =
        script.origin.endsWith('.sql') &&
        script.setup.some((step) => meaningOfStep(step).type === 'CreateStmt');
      if (isOfTest) {
        tryout.cost += (await comparer.compare(script, LARGE)).spent;
        const tables = await comparer.tables(script);
        if (linesIn(script) <= MOST_LINES) await tryout.try(script);
        await tryout.try(tidied(regenerated(script, tables, rowsLike(true))));
      }
      const tried = await tryout.try(script, undefined, isLarge ? LARGE : undefined);
      if (tried?.runsPatch) reaching.add(script.origin);
      if (tried && script.origin.endsWith('()')) sower.specimens.add(specimenOfCall(script), tried.signals);
    }
  }
  const groups = functionsOfHunks(code.changes);
  const files = await functionsBeside(repo, side.tree, code.changes);

  for (const workload of sower.chosen) {
    await tryAll(seedsOf(workload, priors.settings, sower.variables), !!workload.path);
  }
  const calling = byCalls(survey.workloads, groups);
  const callers = new Map(
    sower.catalogue.filter(({ name }) => calling.includes(name)).map(({ name, text }) => [name, text]),
  );
  const names = unique([
    ...byInput(survey.workloads, groups, files).slice(0, 3),
    ...inTurns(calling, byWords(priors.text, callers)),
    ...byCalls(survey.workloads, files).slice(0, 8),
  ]);
  const until = tryout.cost + WORKLOADS_MS;
  for (const name of names) {
    const workload = sower.catalogue.find((each) => each.name === name);
    if (workload && tryout.cost < until) await tryAll(seedsOf(workload, priors.settings));
  }

  const plain = await tryCommonStatements(sower, tryAll);
  const near = nearAmong(priors.functions);
  await tryAll(sortBy(near.flatMap(callsOf), [dataKeyOf]));
  const likeliest = sortBy(near, [({ name }) => Number(!reaching.has(`${name}()`))]).slice(0, MOST_ODD_CALLS);
  tryout.waiting.push(
    ...likeliest
      .flatMap(oddCallsOf)
      .reverse()
      .map((script) => ({ script })),
  );

  const called = [...groups, [...code.functions]];
  const tests = await testsFor(
    sower,
    byCalls(survey.scripts, called),
    byTopic(survey.scripts, called, [code.neighbours, ...files]),
  );
  let [testsCost, barrenCost] = [0, 0];
  async function tryTest(): Promise<void> {
    const [test, began, known] = [tests.shift(), tryout.cost, waysIn(tryout.pool)];
    for (const { script, blocks } of test ? await runTest(sower, test) : []) {
      await tryAll([script]);
      if (!blocks.every((key) => tryout.pool.held.has(key))) await tryAll([inOneSession(script)]);
    }
    const isBarren = reaching.size > 0 && waysIn(tryout.pool) === known;
    testsCost += tryout.cost - began;
    if (isBarren) barrenCost += tryout.cost - began;
  }
  while (tests.length > 0 && testsCost < FIRST_TESTS_MS && (await sower.goesOn())) await tryTest();
  const { pick } = sower.draw;
  return {
    draw: () =>
      statementsOn(
        pick(plain),
        range(DRAWN).map(() => pick(READS)),
      ),
    tryTest: () =>
      testsCost + BARREN_FINE * barrenCost < TESTS_SHARE * tryout.cost ? tryTest() : Promise.resolve(),
  };
}

/** Gives the tables on which others may be drawn. */
async function tryCommonStatements(
  { comparer, draw, priors }: Sower,
  tryAll: (scripts: Script[]) => Promise<void>,
): Promise<Context[]> {
  const isSuggested = (words: RegExp): boolean => priors.favour(words) > 1;
  const contexts: Context[] = [];
  async function load(script: Script): Promise<Context> {
    await comparer.compare(script, LARGE);
    return { ...draw, script, tables: await comparer.tables(script), priors };
  }
  for (const script of [...PLAIN_TABLES, ...(isSuggested(/partition|append/i) ? [PARTITIONED] : [])]) {
    const context = await load(script);
    contexts.push(context);
    // Those that only read come first, so that they share one load.
    await tryAll(statementsOn(context, [...READS, ...READS]));
    for (const other of underSuggested(script, priors)) {
      await tryAll(statementsOn({ ...context, script: other }, READS));
    }
    await tryAll(statementsOn(context, WRITES));
    if (script === PLAIN_TABLES[0] && isSuggested(OF_INDEX_PATHS)) {
      await tryAll(
        statementsOn(context, READS).flatMap((each) => withTailoredIndexes({ ...context, script: each })),
      );
    }
  }
  const [plain] = contexts;
  for (const column of isSuggested(/btree|_bt_|index|indx/i) ? (plain?.tables[0]?.columns ?? []) : []) {
    await tryAll(statementsOn(await load(indexedOn(column)), READS, column));
  }
  return contexts;
}

function waysIn({ held }: Pool): number {
  return [...held.values()].filter(({ kind }) => ['changed', 'beside', 'loss'].includes(kind)).length;
}

function inTurns(...rankings: string[][]): string[] {
  return unique(zip(...rankings).flat()).filter(Boolean);
}

interface Test {
  file: string;
  suite: Suite;
}

/** The patch's own, then those that call the changed functions. */
async function testsFor(
  { repo, side, priors }: Sower,
  calling: string[],
  byItsTopic: string[],
): Promise<Test[]> {
  const suites = await listSuites(repo, side.tree);
  const texts = await readObjects(
    repo,
    calling.map((file) => `${side.tree}:${file}`),
  );
  const worded = byWords(
    priors.text,
    new Map(calling.map((file, index) => [file, texts[index]?.toString() ?? ''])),
  );
  const files = unique([
    ...side.changes.map(({ path }) => path),
    ...inTurns(worded.slice(0, 2), byItsTopic.slice(0, 2)),
    ...inTurns(byItsTopic, worded, calling),
  ]);
  return files.flatMap((file) => {
    const suite = suites.find(({ scripts }) => scripts.some((script) => script.file === file));
    return suite ? { file, suite } : [];
  });
}

async function runTest(sower: Sower, { file, suite }: Test): Promise<TestSeed[]> {
  const { repo, side, lab, comparer, tryout } = sower;
  const until = tryout.cost + SCRIPT_MS;
  const seeding: TestSeeding = {
    lab,
    fragments: sower.priors.fragments,
    specimens: sower.specimens,
    signalsOf: (script, executions) => tryout.note(script, executions),
    pool: tryout.pool,
    goesOn(cost) {
      tryout.candidates++;
      tryout.cost += cost + TAKING_MS;
      return tryout.cost < until && sower.goesOn();
    },
  };
  comparer.forget();
  return seedsIn(seeding, await withNeeded(repo, side.tree, suite, file), file);
}
