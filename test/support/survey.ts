import { openRepository } from '../../src/git/repository';
import { takeMachine } from '../../src/machine/lock';
import { planRun } from '../../src/plan/plan';
import { buildSides } from '../../src/prepare/builds';
import { builderFor } from '../../src/run/builder';
import { ensureSurvey } from '../../src/search/survey';
import { journalInMemory } from '../../src/store/journal';
import { newRun } from '../../src/store/store';
import { findHome } from '../../src/system/paths';
import { runCommand } from '../../src/system/processes';
import { loadCatalogue } from '../../src/workload/catalogue';
import { isPlain } from '../../src/workload/parse';
import { CCACHE_DIR, POSTGRES, SHARED_HOME } from './places';

/** The survey that a search would use, from the shared cache or into it. */
export async function surveyOfBase() {
  process.env.CCACHE_DIR = CCACHE_DIR;
  const [home, { signal }, emit] = [findHome(SHARED_HOME), new AbortController(), () => undefined];
  const { plan } = await planRun({ repo: POSTGRES, noise: true, conditions: {} });
  const journal = journalInMemory(newRun(plan));
  await using _machine = await takeMachine('a test', home, signal, emit);
  await using repo = await openRepository(POSTGRES);
  const builder = await builderFor(journal.run, { home, runStep: runCommand, emit, sandbox: 'required' });
  const [base] = await buildSides(repo, builder, journal, emit);
  return await ensureSurvey(
    repo,
    builder,
    base,
    (await loadCatalogue()).workloads.filter(isPlain),
    signal,
    emit,
  );
}
