/** Screens variations of a plan's workloads for a loss. The worst are then measured afresh, by an ordinary run. */
import { minBy, omit, pickBy } from 'es-toolkit';
import { analyse } from '../analysis/analyse';
import { gainOf } from '../analysis/leading';
import { unique } from '../model/collections';
import type { Options } from '../model/options';
import type { Failure } from '../model/outcome';
import { sourceOf, type Hunt, type Plan } from '../model/plan';
import type { Request } from '../model/request';
import { planRun } from '../plan/plan';
import { variationsOf, type Variation } from '../search/variations';
import { journalInMemory } from '../store/journal';
import { newRun } from '../store/store';
import { usesVariable } from '../workload/headers';
import { parseWorkload } from '../workload/parse';
import { conductRun } from './conduct';
import type { Services } from './services';
import { prebuild, requireToolsFor } from './start';

const USUAL_SECONDS = 300;
const SCREENING_SHARE = 0.5;
const SCREENING_PAIRS = 2;
/** So many are loaded at a time, and the clock is looked at between them. */
const BATCH = 3;
const MOST_CONFIRMED = 3;

type Screened = Variation & { gain?: number; faults: Failure[] };

/** Gives the request that measures the plan's own workloads, and the variations that did worst. */
export async function huntForLoss(request: Request, plan: Plan, services: Services): Promise<Request> {
  await requireToolsFor(plan);
  await prebuild(plan, services);
  const seconds = plan.conditions.timeLimitSeconds ?? USUAL_SECONDS;
  const deadline = Date.now() + seconds * SCREENING_SHARE * 1000;
  const left = variationsOf(plan.workloads.map(parseWorkload), plan.conditions);
  const total = left.length;
  const screened: Screened[] = [];
  while (left.length > 0 && Date.now() < deadline && !screened.some(hasFailed)) {
    const batch = left.splice(0, BATCH);
    const message = `Hunting: ${batch.map(({ of, label }) => `${of} ${label}`).join(', ')} (${screened.length} of ${total} done)`;
    services.emit({ type: 'phase', phase: 'search', message });
    screened.push(...(await screen(request, plan, batch, services)));
  }

  const measured = screened
    .filter(({ gain }) => gain !== undefined)
    .sort((a, b) => (a.gain ?? 1) - (b.gain ?? 1));
  const worst = unique([...screened.filter(hasFailed), ...measured]).slice(0, MOST_CONFIRMED);
  const hunt: Hunt = {
    tried: screened.map((each) => ({
      workload: each.of,
      variation: each.label,
      gain: each.gain,
      confirmedAs: worst.includes(each) ? each.workload.name : undefined,
    })),
    untried: left.length,
  };
  const workloads = [...worst.map(({ workload }) => workload), ...plan.workloads].map(sourceOf);
  return {
    ...request,
    hunt: false,
    workloads: workloads.map(({ name }) => name),
    found: {
      workloads,
      notes: request.found?.notes ?? [],
      hunt,
      faults: worst.flatMap(({ faults }) => faults),
    },
    conditions: {
      ...request.conditions,
      timeLimitSeconds: plan.conditions.reps ? undefined : seconds * (1 - SCREENING_SHARE),
    },
  };
}

function hasFailed({ faults }: Screened): boolean {
  return faults.length > 0;
}

/** With few pairs, in the layouts that the builds came with, and stored nowhere. */
async function screen(
  request: Request,
  { conditions }: Plan,
  batch: Variation[],
  services: Services,
): Promise<Screened[]> {
  const workloads = batch.map(({ workload }) => sourceOf(workload));
  const quick = { reps: SCREENING_PAIRS, reach: false, layouts: false, instructions: false, profile: false };
  // So that no root is needed for each batch.
  const undelayed = { disk: 'local' as const, readDelaysMs: [0], writeDelaysMs: [0] };
  // The options were checked against all of the workloads, and these few may have no use for some.
  const some = batch.map(({ workload }) => workload);
  const used = {
    variables: pickBy(conditions.variables ?? {}, (_, name) =>
      some.some((each) => usesVariable(each, name)),
    ) as Options['variables'],
    clients: some.some(({ pgbench }) => pgbench) ? conditions.clients : undefined,
    queries: conditions.queries?.filter((name) =>
      some.some(({ queries }) => queries.some(({ query }) => query === name)),
    ),
  };
  const { plan } = await planRun({
    ...request,
    recipe: request.recipe && { ...request.recipe, conditions: {} },
    workloads: workloads.map(({ name }) => name),
    found: { workloads, notes: [] },
    conditions: {
      ...omit(conditions, ['timeLimitSeconds', 'diskProfiles', 'readaheadKb']),
      ...{ ...used, queries: used.queries?.length ? used.queries : undefined },
      ...quick,
      ...undelayed,
    },
  });
  const journal = journalInMemory(newRun(plan));
  await conductRun(journal, {
    ...services,
    emit: (event) => event.type === 'phase' && event.phase === 'wait' && services.emit(event),
  });
  const { comparisons, failures } = analyse(journal.run);
  return batch.map((variation) => {
    const gains = comparisons
      .filter(({ workload }) => workload === variation.workload.name)
      // Wrong results are the worst loss of all.
      .map((each) => (each.verdict === 'invalid' ? 0 : (gainOf(each).estimate ?? 1)));
    const faults = failures.filter(({ workload, kind }) => kind && workload === variation.workload.name);
    return { ...variation, gain: minBy(gains, (gain) => gain), faults };
  });
}
