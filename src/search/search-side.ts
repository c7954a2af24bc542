/** Finds the workloads that run one side's changes. */
import type { Repository } from '../git/repository';
import { attempt } from '../measure/attempt';
import { countableChanges, filesToCount, withinHunks } from '../measure/changed-lines';
import { countLines } from '../measure/reach';
import { SideFailure } from '../measure/sampler';
import type { Builder } from '../meson/build-folder';
import { ensureCoverageBuild } from '../meson/coverage';
import { sum } from '../model/collections';
import type { Emit } from '../model/events';
import { adviceOf } from '../model/io';
import type { Change } from '../model/plan';
import type { Search, Suggestion } from '../model/suggestion';
import type { BuiltSide } from '../prepare/builds';
import { isFromTest, type Workload } from '../workload/parse';
import { withMarker } from '../workload/variants';
import { fitted } from './fitting';
import { tryTests } from './from-tests';
import { bestRates, countsByHunk, cover, rank, weighedCounts, type Tried } from './ranking';
import { byCalls, functionsOfHunks } from './shortlist';
import type { Survey } from './survey';
import { openTrials, TRIAL_SIZE } from './trials';

export interface SearchJob {
  repo: Repository;
  builder: Builder;
  base: BuiltSide;
  survey: Survey;
  /** To choose among. */
  workloads: Workload[];
  usesTests: boolean;
  /** Whether the run's options apply to one that is made from a test. */
  isUsable: (workload: Workload) => boolean;
  /** The one changed function that matters. */
  focus?: string;
  signal: AbortSignal;
  emit: Emit;
}

interface Candidate extends Tried {
  workload: Workload;
  /** As they were counted. */
  runsPerMs: number;
  /** Of the changed functions, in a millisecond. */
  callRate: number;
}

const USUALLY_TRIED = 6;
/** A branch of a function that everything calls may be taken by few, and these bound the search for them. */
const [CATALOGUE_SECONDS, ALL_SECONDS, LEAST_TEST_SECONDS] = [20, 35, 10];

const IO_CODE = /^src\/(backend|include)\/storage\/(aio|smgr|md|read_stream)/;

export async function searchSide(job: SearchJob, side: BuiltSide): Promise<Search> {
  const { repo, builder, base, survey, signal, emit } = job;
  const changes = focusOn(countableChanges(side), job.focus);
  if (changes.length === 0) return { suggestions: [], notes: [] };
  const say = (message: string): void => emit({ type: 'phase', phase: 'search', message });
  const files = filesToCount(changes);
  const build = await ensureCoverageBuild(builder, side.tree, side.job, files);
  const began = Date.now();
  const spentSeconds = (): number => (Date.now() - began) / 1000;

  await using trials = await openTrials(builder, signal);
  const [tried, notes] = [[] as Candidate[], [] as string[]];
  async function tryWorkload(workload: Workload): Promise<void> {
    say(`Trying ${workload.name} on ${side.name}`);
    const outcome = await attempt(trials.testbed, async () =>
      countLines(trials.testbed, builder, await trials.jobFor(workload, side), files),
    );
    if (outcome instanceof SideFailure) {
      if (!workload.origin) notes.push(`${workload.name} fails on "${side.name}": ${outcome.message}`);
      return;
    }
    const inHunks = withinHunks(changes, outcome.counts);
    const counts = weighedCounts(changes, inHunks);
    const calls = sum(Object.values(inHunks).flatMap(({ functions }) => Object.values(functions)));
    const rates = counts.map((lines) => lines.map((each) => each / outcome.elapsedMs));
    const runsPerMs = Math.max(0, ...countsByHunk(changes, inHunks).flat()) / outcome.elapsedMs;
    tried.push({
      workload: fitted(workload, Math.max(0, ...counts.flat()), outcome.elapsedMs),
      rates,
      runsPerMs,
      callRate: calls / outcome.elapsedMs,
    });
  }

  const isAboutIo = adviceOf(side, 'sync') !== undefined || changes.some(({ path }) => IO_CODE.test(path));
  const workloads = job.workloads.map((each) =>
    each.kind === 'cpu' || each.path || isAboutIo
      ? each
      : withMarker(withMarker(each, 'kind cpu'), `size ${TRIAL_SIZE}`),
  );
  for (const workload of workloads.filter(({ path }) => path)) await tryWorkload(workload);
  const functions = functionsOfHunks(changes);
  const left = new Map(workloads.filter(({ path }) => !path).map((each) => [each.name, each]));
  for (let count = 0; ; count++) {
    const isEarly = count < USUALLY_TRIED;
    if (!isEarly && spentSeconds() > CATALOGUE_SECONDS) break;
    const wanted = functions.filter((_, hunk) => isEarly || !bestRates(tried)[hunk]?.some(Boolean));
    const next = left.get(byCalls(survey.workloads, wanted).find((name) => left.has(name)) ?? '');
    if (!next) break;
    left.delete(next.name);
    await tryWorkload(next);
  }
  if (job.usesTests) {
    const seconds = Math.max(LEAST_TEST_SECONDS, ALL_SECONDS - spentSeconds());
    const { toolchain } = builder;
    await tryTests({
      repo,
      trials,
      base,
      side,
      survey,
      toolchain,
      build,
      changes,
      tried,
      tryWorkload,
      isUsable: job.isUsable,
      seconds,
      say,
      notes,
    });
  }
  return { suggestions: suggestionsOf(tried), notes };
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
  return listed.map((candidate) => {
    const { workload, rates, runsPerMs } = candidate;
    return {
      workload: workload.name,
      title: workload.title,
      source: isFromTest(workload) ? 'regress' : workload.path ? 'checkout' : 'catalogue',
      linesReached: rates.flat().filter(Boolean).length,
      linesChanged: rates.flat().length,
      runsPerMs: Number(runsPerMs.toPrecision(2)),
      isChosen: chosen.includes(candidate),
      path: workload.path,
      text: workload.text,
    };
  });
}
