/** Builds a plan's sides, and searches for the workloads that run their changes. */
import { uniqBy } from 'es-toolkit';
import { codeChanges } from '../c-source/hunks';
import { countableChanges } from '../measure/changed-lines';
import { compileAhead } from '../meson/compile-ahead';
import { requireCoverage } from '../meson/coverage';
import { unique } from '../model/collections';
import { control } from '../model/controls';
import { messageOf, RunError } from '../model/errors';
import { commitsOf } from '../model/facts';
import { judgedMetric } from '../model/metrics';
import { countsInstructions, valueOrDefault } from '../model/options';
import type { Plan } from '../model/plan';
import { searchSchema, type Search } from '../model/suggestion';
import { buildSides, type BuiltSide } from '../prepare/builds';
import { searchSide } from '../search/search-side';
import { ensureSurvey, type Survey } from '../search/survey';
import { journalInMemory } from '../store/journal';
import { newRun } from '../store/store';
import { findEntry, makeEntry, trimCache } from '../system/cache';
import { hashOf } from '../system/files';
import { loadCatalogue } from '../workload/catalogue';
import { isCountable, isPgbench, isPlain, type Workload } from '../workload/parse';
import type { Holdings } from './services';

/** Raised when a search would find something else. */
const FORMAT = 1;

/** The base, then the sides that have code of their own to run. */
export async function buildChanged(
  { repo, builder, emit }: Holdings,
  plan: Plan,
): Promise<[BuiltSide, ...BuiltSide[]]> {
  // The last commit of a series has the changes of all.
  const early = commitsOf(plan).slice(0, -1);
  const wanted = plan.sides.filter((side) => !early.includes(side.name) && codeChanges(side).length > 0);
  const journal = journalInMemory(newRun({ ...plan, workloads: [], sides: [plan.sides[0], ...wanted] }));
  const [base, ...sides] = await buildSides(repo, builder, journal, emit);
  if (!base) throw new RunError('The base was not built.');
  return [base, ...sides];
}

export async function suggestWorkloads(holdings: Holdings, plan: Plan): Promise<Search> {
  const { repo, builder, home, cacheCapBytes } = holdings;
  const { focus } = plan.search ?? {};
  await requireCoverage(builder.toolchain).catch((error: unknown) => {
    throw new RunError(
      `Workloads cannot be searched for: ${messageOf(error)}. Name one with ${control('--workload')}.`,
    );
  });
  const [base, ...sides] = await buildChanged(holdings, plan);

  const all = (await loadCatalogue(repo.root)).workloads.filter(isPlain);
  const needsPgbench =
    !!plan.conditions.clients || judgedMetric(valueOrDefault(plan.conditions, 'metric')).isPgbenchOnly;
  const needsCounts = countsInstructions(plan.conditions);
  const isUsable = (workload: Workload): boolean =>
    (!needsPgbench || isPgbench(workload)) && (!needsCounts || isCountable(workload));
  const workloads = all.filter(isUsable);
  const builtIn = all.filter(({ path }) => !path);
  const { timeoutSeconds } = plan.conditions;
  const asked = { workloads, isUsable, usesTests: !needsPgbench, focus, timeoutSeconds };
  const question = [focus, needsCounts, workloads.map(({ name, path, text }) => [name, path, text])];
  const searches: Search[] = [];
  for (const side of sides) {
    const key = hashOf('search', FORMAT, base.build.value.key, side.build.value.key, side.settings, question);
    const cached = await findEntry(home, 'reach', key, searchSchema);
    if (cached) searches.push(cached.value);
    else {
      const survey = await ensureSurvey(holdings, base, {
        workloads: builtIn,
        changes: countableChanges(side),
      });
      await using _ahead = plan.explores && compileAhead(builder, base.spec, holdings.signal);
      const { hasFailures, ...search } = await searchSide({ ...holdings, ...asked, base, survey }, side);
      // A full disk or a busy machine may have been the cause.
      const isWhole = !hasFailures && failuresOf(survey).length === 0;
      search.notes.push(
        ...failuresOf(survey),
        ...unique(side.absent.map(({ reason }) => `Not in the server: ${reason}.`)),
      );
      if (isWhole) await makeEntry(home, 'reach', key, () => Promise.resolve(search));
      searches.push(search);
    }
  }
  const inUse = [base, ...sides].map(({ build }) => build.folder);
  await trimCache(home, cacheCapBytes, inUse);
  const suggestions = searches.flatMap((search) => search.suggestions);
  const isChosen = (name: string): boolean =>
    suggestions.some((each) => each.workload === name && each.isChosen);
  return {
    suggestions: uniqBy(suggestions, ({ workload }) => workload).map((each) => ({
      ...each,
      isChosen: isChosen(each.workload),
    })),
    faults: searches.flatMap(({ faults }) => faults),
    notes: unique(searches.flatMap(({ notes }) => notes)),
  };
}

function failuresOf({ workloads, scripts }: Survey): string[] {
  return [...workloads, ...scripts].flatMap(({ name, failure }) =>
    failure ? `${name} does not run on the base, so the search left it out: ${failure.split('\n')[0]}` : [],
  );
}
