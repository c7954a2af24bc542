/** Statements of the tree's own tests: for what no workload runs, or runs only thinly, and for rare values. */
import { difference } from 'es-toolkit';
import type { Repository } from '../git/repository';
import { attempt } from '../measure/attempt';
import { SideFailure } from '../measure/sampler';
import { sum } from '../model/collections';
import type { BuiltSide } from '../prepare/builds';
import type { Workload } from '../workload/parse';
import { standsAlone, type TriedStatement } from '../workload/test-history';
import type { TestStatement } from '../workload/test-script';
import { bestRates, isThin, isWanted, rank, worthOf, type HunkCounts, type Tried } from './ranking';
import { byCalls, byTopic, functionsBeside, functionsOfHunks } from './shortlist';
import type { Survey } from './survey';
import { tryDifferences } from './test-differences';
import { runScript, type CoveredSide } from './test-statements';
import { listSuites, withNeeded, type Suite } from './test-suites';
import { catching, inNewSessions, workloadOf } from './test-workload';
import { NO_DATA, type Trials } from './trials';
import type { Trial } from './try-workload';

export interface SideSearch extends CoveredSide {
  repo: Repository;
  trials: Trials;
  base: BuiltSide;
  side: BuiltSide;
  survey: Survey;
  /** All that has been tried. */
  tried: Tried[];
  /** Adds to `tried`, unless it fails. */
  tryWorkload(workload: Workload): Promise<void>;
  isUsable(workload: Workload): boolean;
  /** No further script or statement is begun after this many seconds. */
  seconds: number;
  say(message: string): void;
  notes: string[];
  /** Of what did not run, for a reason that is not the side's. */
  failures: string[];
  take(trial: Trial): void;
  /** Whether enough is known. */
  isOver(): boolean;
  isCondemned(): boolean;
}

const STATEMENTS_OF_A_SCRIPT = 3;
const MOST_SCRIPTS = 8;
/** So many are held against the base, however well the workloads run the patch. */
const ALWAYS_COMPARED = 2;

export async function tryTests(search: SideSearch): Promise<void> {
  const { repo, side, survey, changes, tried, notes } = search;
  const deadline = Date.now() + search.seconds * 1000;
  const suites = await listSuites(repo, side.tree);
  const suiteOf = (file: string): Suite | undefined =>
    suites.find(({ scripts }) => scripts.some((script) => script.file === file));
  const functions = functionsOfHunks(changes);
  const own = side.changes.map(({ path }) => path).filter(suiteOf);
  const done = new Set<string>();
  const histories = new Map<string, TriedStatement[]>();
  async function orNote(file: string, work: () => Promise<unknown>): Promise<void> {
    const failure = await attempt(search.trials.rig, work);
    if (failure instanceof SideFailure) {
      search.failures.push(`${file} could not be searched: ${failure.message}`);
    }
  }

  const about = byTopic(survey.scripts, functions, await functionsBeside(repo, side.tree, changes));
  const compared = about.filter((file) => suiteOf(file) && !own.includes(file)).slice(0, ALWAYS_COMPARED);

  let isCutShort = false;
  while (!search.isOver()) {
    const wanted = functions.filter((_, hunk) => isWanted(tried, hunk));
    const others = byCalls(survey.scripts, wanted).filter((file) => suiteOf(file) && !own.includes(file));
    const file = [...own, ...others].find((each) => !done.has(each));
    const suite = file && suiteOf(file);
    if (!suite) break;
    if ((isCutShort = done.size >= MOST_SCRIPTS + own.length || Date.now() > deadline)) break;
    done.add(file);
    search.say(`Looking for statements in ${file}`);
    await orNote(file, async () => histories.set(file, await tryScript(search, suite, file, deadline)));
  }
  for (const file of difference(compared, [...done])) {
    const suite = suiteOf(file);
    if (!suite || search.isOver() || search.isCondemned()) break;
    search.say(`Comparing the rows of ${file}`);
    await orNote(file, async () => {
      await tryStatements(search, await withNeeded(search.repo, search.side.tree, suite, file), {
        ...NONE,
        deadline,
      });
    });
  }
  for (const [file, history] of histories) {
    if (rank(tried).length > 0 || search.isOver()) break;
    search.say(`Looking for statements that fail in ${file}`);
    await orNote(file, () => tryErrors(search, file, history, deadline));
    if (Date.now() > deadline) break;
  }
  const isAllRun =
    tried.length > 0 && bestRates(tried).every((lines) => lines.length === 0 || lines.some(Boolean));
  if (isCutShort && !isAllRun) {
    notes.push(`The search ended after ${done.size} of the test scripts that call the changed functions.`);
  }
}

/** Gives what was run. */
async function tryScript(
  search: SideSearch,
  suite: Suite,
  file: string,
  deadline: number,
): Promise<TriedStatement[]> {
  // In a script that the patch changes, its new statements are what its author cares about.
  const hunks = search.side.changes.find(({ path }) => path === file)?.hunks;
  const isNew = ({ line, sql }: TestStatement): boolean =>
    !hunks ||
    hunks.some(
      ({ newStart, newCount }) => line < newStart + newCount && newStart < line + sql.split('\n').length,
    );
  return tryStatements(search, await withNeeded(search.repo, search.side.tree, suite, file), {
    isEligible: (statement) => statement.file === file && isNew(statement),
    areAuthors: !!hunks,
    deadline,
  });
}

async function tryErrors(
  search: SideSearch,
  file: string,
  history: TriedStatement[],
  deadline: number,
): Promise<void> {
  const statements = history.map(
    (step) => (step.file === file && standsAlone(step) && catching(step)) || step,
  );
  const caught = new Set(difference(statements, history));
  if (caught.size === 0) return;
  await tryStatements(search, statements, {
    isEligible: (each) => caught.has(each),
    areAuthors: false,
    deadline,
  });
}

interface Choice {
  isEligible: (statement: TestStatement) => boolean;
  /** Then the best is tried even if other workloads run its lines. */
  areAuthors: boolean;
  deadline: number;
}

const NONE = { isEligible: () => false, areAuthors: false };

async function tryStatements(
  search: SideSearch,
  statements: TestStatement[],
  { isEligible, areAuthors, deadline }: Choice,
): Promise<TriedStatement[]> {
  const { trials, base, side, tried } = search;
  const history: TriedStatement[] = [];
  const run = await attempt(trials.rig, async () => {
    const spec = await trials.specFor(NO_DATA, side, { build: search.build.folder });
    return runScript(trials.rig, spec, search, { statements, history }, isEligible);
  });
  await tryDifferences(search, statements, history, run instanceof SideFailure ? run : undefined);
  if (run instanceof SideFailure) return history;
  for (let count = 0; count < STATEMENTS_OF_A_SCRIPT && (count === 0 || Date.now() < deadline); count++) {
    if (search.isOver()) break;
    const best = bestRates(tried);
    const counts = (hunk: number, line: number): boolean =>
      isThin(tried, hunk) || best[hunk]?.[line] === 0 || (areAuthors && count === 0);
    const worth = (rates: HunkCounts): number =>
      sum(rates.flatMap((lines, hunk) => lines.filter((_, line) => counts(hunk, line)).map(worthOf)));
    const index = await run.nextBest(worth);
    if (index === undefined) break;
    const workload = await attempt(trials.rig, async () =>
      workloadOf(trials.rig, await trials.specFor(NO_DATA, base), history, index),
    );
    if (!workload || workload instanceof SideFailure) continue;
    await search.tryWorkload(workload);
    const first = rank(tried).length === 0 && inNewSessions(workload);
    if (first && search.isUsable(first)) await search.tryWorkload(first);
  }
  return history;
}
