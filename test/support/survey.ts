import { ensureWorkCountingBuild } from '../../src/meson/work-counting';
import { planRun } from '../../src/plan/plan';
import { withTestbed } from '../../src/run/testbed';
import { ensureSurvey } from '../../src/search/survey';
import { findHome } from '../../src/system/paths';
import { runCommand } from '../../src/system/processes';
import { loadCatalogue } from '../../src/workload/catalogue';
import { isPlain } from '../../src/workload/parse';
import { CCACHE_DIR, POSTGRES, SHARED_HOME } from './places';

export async function onBase(work) {
  process.env.CCACHE_DIR = CCACHE_DIR;
  const [home, { signal }, emit] = [findHome(SHARED_HOME), new AbortController(), () => undefined];
  const { plan } = await planRun({ repo: POSTGRES, noise: true, conditions: {} });
  const services = { home, signal, emit, runStep: runCommand, sandbox: 'required' };
  return withTestbed({ plan, facts: [] }, 'a test', services, async (testbed, holdings) =>
    work(holdings, (await testbed.build(plan))[0]),
  );
}

/** The survey that a search would use, from the shared cache or into it. */
export async function surveyOfBase() {
  const workloads = (await loadCatalogue()).workloads.filter(isPlain);
  return onBase((holdings, base) => ensureSurvey(holdings, base, { workloads }));
}

/** The long steps of a base's first exploration. */
export async function prepareToExplore() {
  await surveyOfBase();
  await onBase(({ builder }, base) => ensureWorkCountingBuild(builder, base.tree, base.spec, []));
}
