/** Gives a failure of a run a script that is short enough to post. */
import { shortenFault } from '../explore/shorten';
import { countableChanges } from '../measure/changed-lines';
import { workloadOfCase } from '../model/facts';
import type { FactOf, Run } from '../model/run';
import { parseWorkload } from '../workload/parse';
import { firstValuesOf } from './explore-run';
import type { Holdings } from './services';
import { buildChanged } from './suggest';

export async function shortScriptFor(
  holdings: Holdings,
  run: Run,
  failure: FactOf<'failure'>,
): Promise<string | undefined> {
  const { plan } = run;
  const [base, ...sides] = await buildChanged(holdings, plan);
  const side = sides.find(({ name }) => name === failure.side);
  const benchCase = plan.cases.find(({ id }) => id === failure.caseId);
  const file = workloadOfCase(run, failure.caseId);
  if (!side || !benchCase || !file) return undefined;
  const settings = firstValuesOf(plan.conditions.settings);
  const pair = { ...holdings, base, side, changes: countableChanges(side), settings };
  const found = await shortenFault(pair, parseWorkload(file), benchCase);
  return found?.failure?.kind === failure.kind ? found?.reproducer : undefined;
}
