/** Finds the workloads that run one side's changes. */
import { sortBy } from 'es-toolkit';
import { countableChanges, filesToCount } from '../measure/changed-lines';
import { ensureCoverageBuild } from '../meson/coverage';
import { unique } from '../model/collections';
import type { Change } from '../model/plan';
import type { Search, Suggestion } from '../model/suggestion';
import { isAboutIo } from '../plan/patch-kind';
import type { BuiltSide } from '../prepare/builds';
import { isFromTest, type Workload } from '../workload/parse';
import { refersTo } from '../workload/statements';
import { withMarker } from '../workload/variants';
import { tryTests } from './from-tests';
import { SUSPICIONS } from './judge-trial';
import { bestRates, cover, rank } from './ranking';
import { byCalls, byInput, functionsBeside, functionsOfHunks } from './shortlist';
import type { Means, Survey } from './survey';
import { openTrials, TRIAL_SIZE } from './trials';
import { tryAtFullSize, tryWorkload, type Candidate, type Trial } from './try-workload';

export interface SearchSpec extends Means {
  base: BuiltSide;
  survey: Survey;
  /** To choose among. */
  workloads: Workload[];
  usesTests: boolean;
  /** Whether the run's options apply to one that is made from a test. */
  isUsable: (workload: Workload) => boolean;
  /** The one changed function that matters. */
  focus?: string;
  timeoutSeconds?: number;
}

/** Every workload that calls a changed function may be the one that shows a crash or a wrong result. These bound that. */
const [CATALOGUE_SECONDS, ALL_SECONDS, LEAST_TEST_SECONDS] = [20, 35, 10];
/** So many are tried even on a slow machine, and by how often they call any changed function. */
const ALWAYS_TRIED = 6;
/** And so many by the size of what they give it. */
const LARGEST_TRIED = 2;
/** A trial takes the base a second or so. */
const TRIAL_SECONDS = 60;
const MOST_SUSPECTS = 2;
/** Of the workloads that run the patch and will not be measured, so many have their rows compared at full size. */
const GROWN = 3;

export async function searchSide(
  spec: SearchSpec,
  side: BuiltSide,
): Promise<Search & { hasFailures?: boolean }> {
  const { repo, builder, base, survey, signal, emit } = spec;
  const changes = focusOn(countableChanges(side), spec.focus);
  if (changes.length === 0) return { suggestions: [], faults: [], notes: [] };
  const say = (message: string): void => emit({ type: 'progress', activity: 'search', message });
  const build = await ensureCoverageBuild(builder, side.tree, side.spec, filesToCount(changes));
  const began = Date.now();
  const spentSeconds = (): number => (Date.now() - began) / 1000;

  await using trials = await openTrials(builder, signal, spec.timeoutSeconds ?? TRIAL_SECONDS);
  const [tried, notes, failures] = [[] as Candidate[], [] as string[], [] as string[]];
  let fatal: Extract<Trial, { fault: unknown }> | undefined;
  function take(trial: Trial): void {
    if ('candidate' in trial) tried.push(trial.candidate);
    else if ('note' in trial) failures.push(trial.note);
    else fatal = trial;
  }
  async function tryOne(workload: Workload): Promise<void> {
    say(`Trying ${workload.name} on ${side.name}`);
    const expected = workload.path ? undefined : survey.workloads.find(({ name }) => name === workload.name);
    const trial = await tryWorkload({ trials, builder, base, side, changes }, workload, expected);
    // A test's statement may need more than it was given.
    if (!('note' in trial && workload.origin)) take(trial);
  }
  // With a side that is far slower, further trials would only make the user wait for what is known.
  const isOver = (): boolean => !!fatal || tried.some(({ suspicion }) => suspicion === 'slow');

  const workloads = spec.workloads.map((each) => asMeasured(each, side));
  for (const workload of workloads) if (workload.path && !isOver()) await tryOne(workload);
  const functions = functionsOfHunks(changes);
  const left = new Map(workloads.filter(({ path }) => !path).map((each) => [each.name, each]));
  const nextFor = (groups: string[][]): Workload | undefined =>
    left.get(byCalls(survey.workloads, groups).find((name) => left.has(name)) ?? '');
  for (let count = 0; !isOver() && (count < ALWAYS_TRIED || spentSeconds() < CATALOGUE_SECONDS); count++) {
    const unrun = functions.filter(
      (_, hunk) => count >= ALWAYS_TRIED && !bestRates(tried)[hunk]?.some(Boolean),
    );
    const next = nextFor(unrun) ?? nextFor(functions);
    if (!next) break;
    left.delete(next.name);
    await tryOne(next);
  }
  const usable = survey.workloads.filter(({ name }) => workloads.some((each) => each.name === name));
  const beside = await functionsBeside(repo, side.tree, changes);
  for (const name of byInput(usable, functions, beside).slice(0, LARGEST_TRIED)) {
    const large = left.get(name);
    if (large && !isOver()) await tryOne(large);
  }
  if (spec.usesTests && !isOver()) {
    await tryTests({
      ...{ repo, trials, base, side, survey, build, changes, tried, say, notes, failures, isOver, take },
      toolchain: builder.toolchain,
      tryWorkload: tryOne,
      isCondemned: () => !!fatal || tried.some(({ suspicion }) => suspicion === 'wrong'),
      isUsable: spec.isUsable,
      seconds: Math.max(LEAST_TEST_SECONDS, ALL_SECONDS - spentSeconds()),
    });
  }
  const growable = workloads
    .filter(({ path, size, text }) => !path && !size && refersTo(text, 'rows'))
    .map(({ name }) => name);
  const taken = cover(rank(tried));
  const untaken = rank(tried).filter(
    (each) => !taken.includes(each) && growable.includes(each.workload.name),
  );
  for (const each of untaken.slice(0, GROWN)) {
    // A side that is suspect has been given enough to answer for.
    if (fatal || tried.some(({ suspicion }) => suspicion && suspicion !== 'costly')) break;
    say(`Comparing the rows of ${each.workload.name} at full size`);
    const trial = await tryAtFullSize({ trials, builder, base, side, changes }, each);
    if (!trial) continue;
    tried.splice(tried.indexOf(each), 1);
    take(trial);
  }
  return {
    suggestions: fatal
      ? [suggestionOf({ workload: fatal.workload, rates: [], runsPerMs: 0, callRate: 0 }, true)]
      : suggestionsOf(tried),
    faults: fatal ? [fatal.fault] : [],
    notes: [...failures, ...notes],
    hasFailures: failures.length > 0 || !!fatal,
  };
}

/** An I/O workload is measured warm, unless the patch has to do with I/O. */
function asMeasured(workload: Workload, side: BuiltSide): Workload {
  return workload.kind === 'cpu' || workload.path || isAboutIo(side)
    ? workload
    : withMarker(withMarker(workload, 'kind cpu'), `size ${TRIAL_SIZE}`);
}

function focusOn(changes: Change[], focus?: string): Change[] {
  return changes
    .map((change) => ({
      ...change,
      hunks: change.hunks.filter(({ functions }) => !focus || functions.includes(focus)),
    }))
    .filter(({ hunks }) => hunks.length > 0);
}

function suggestionsOf(tried: Candidate[]): Suggestion[] {
  const reaching = rank(tried);
  // New lines that never run may be there to skip old ones, which only a run's own check of the reach can tell.
  const calling = tried.filter(({ callRate }) => callRate > 0).sort((a, b) => b.callRate - a.callRate);
  const [listed, chosen] = reaching.length > 0 ? [reaching, cover(reaching)] : [calling, calling.slice(0, 1)];
  const suspects = sortBy(
    tried.filter(({ suspicion }) => suspicion),
    [({ suspicion }) => SUSPICIONS.findIndex((each) => each === suspicion), ({ lag = 0 }) => -lag],
  ).slice(0, MOST_SUSPECTS);
  const [first] = suspects;
  // The others would take as long as this one did before it was shrunk.
  const taken = first?.suspicion === 'slow' ? [first] : [...suspects, ...chosen];
  const lineCount = bestRates(tried).flat().length;
  return unique([...suspects, ...listed]).map((each) => suggestionOf(each, taken.includes(each), lineCount));
}

function suggestionOf(
  { workload, rates, runsPerMs }: Candidate,
  isChosen: boolean,
  linesChanged = 0,
): Suggestion {
  return {
    workload: workload.name,
    title: workload.title,
    source: isFromTest(workload) ? 'regress' : workload.path ? 'checkout' : 'catalogue',
    linesReached: rates.flat().filter(Boolean).length,
    linesChanged,
    runsPerMs: Number(runsPerMs.toPrecision(2)),
    isChosen,
    path: workload.path,
    text: workload.text,
  };
}
