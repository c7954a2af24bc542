/** Builds a plan's sides, and chooses the sustained loads that their changes call for. */
import { uniqBy } from 'es-toolkit';
import { codeChanges } from '../c-source/hunks';
import type { Plan } from '../model/plan';
import { chooseLoads } from '../search/loads';
import { loadCatalogue } from '../workload/catalogue';
import type { Workload } from '../workload/parse';
import type { Holdings } from './services';
import { buildChanged } from './suggest';

/** For a run that asks for a load where none has a better claim. It inserts, deletes, and keeps autovacuum busy. */
const USUAL_LOAD = 'load_queue';

export async function loadsFor(holdings: Holdings, plan: Plan): Promise<Workload[]> {
  const loads = (await loadCatalogue()).workloads.filter(({ durationSeconds }) => durationSeconds);
  const isAsked = plan.sustains === 'alone';
  const chosen: Workload[] = [];
  if (plan.sides.some((side) => codeChanges(side).length > 0)) {
    const [base, ...sides] = await buildChanged(holdings, plan);
    for (const side of sides) chosen.push(...(await chooseLoads(holdings, base, side, loads, isAsked)));
  }
  const usual = isAsked && chosen.length === 0 ? loads.filter(({ name }) => name === USUAL_LOAD) : [];
  return uniqBy([...chosen, ...usual], ({ name }) => name);
}
