/** Which sustained loads a patch calls for. Those that run its code are tried once on each side, and compared by counts. */
import { availableParallelism } from 'node:os';
import { sortBy } from 'es-toolkit';
import * as z from 'zod';
import { mayContend } from '../analysis/locking';
import { attempt } from '../measure/attempt';
import { countableChanges } from '../measure/changed-lines';
import { takeLockSample } from '../measure/instruments/lock-counts';
import { SideFailure } from '../measure/sampler';
import { trialOf } from '../measure/sustained/scaling';
import { sum, unique } from '../model/collections';
import { mayNeedLoads } from '../plan/patch-kind';
import type { BuiltSide } from '../prepare/builds';
import { findEntry, makeEntry } from '../system/cache';
import { hashOf } from '../system/files';
import type { Workload } from '../workload/parse';
import { withMarker } from '../workload/variants';
import { byCalls, functionsOfHunks } from './shortlist';
import { ensureSurvey, type Means } from './survey';
import { openTrials, type Trials } from './trials';

/** Of the base's cached trials. */
const FORMAT = 1;
const TRIAL_SECONDS = 3;
const TIMEOUT_SECONDS = 30;
/** Code whose worth shows only over time. A patch to it gets a load even if no count has moved. */
const UPKEEP =
  /\/(prune\w+|\w*vacuum\w*|hio|visibilitymap|nbt(dedup|page)|freelist|checkpointer|bgwriter|\w*fsm\w*|freespace)\.[ch]$/;
const [FEW, MOST_RETRIED] = [2, 4];
/** Each point of a curve of clients is a case of its own, so they are short. */
const CURVE_SECONDS = 2;

const countsSchema = z.object({
  transactions: z.number(),
  amounts: z.record(z.string(), z.number()),
});
type Counts = z.infer<typeof countsSchema>;

/** What one trial of each side must differ by, as a ratio and as an amount. Autovacuum's timing moves the first four. */
const LEADS: Record<string, [ratio: number, amount: number]> = {
  size: [1.08, 2 ** 16],
  wal: [1.15, 2 ** 16],
  reads: [1.08, 500],
  hits: [1.25, 5000],
  memory: [1.1, 2 ** 18],
  locks: [1.05, 0.1],
  lock_time: [1.6, 300],
};

export interface Lead {
  load: Workload;
  metric: string;
  /** The logarithm of the side's amount over the base's. A side that failed has an infinite one. */
  size: number;
}

/** `isAsked`: the user wants a sustained run whatever the counts say. */
export async function chooseLoads(
  means: Means,
  base: BuiltSide,
  side: BuiltSide,
  loads: Workload[],
  isAsked: boolean,
): Promise<Workload[]> {
  const changes = countableChanges(side);
  const survey = await ensureSurvey(means, base, { workloads: loads, hasTests: false, changes });
  const calling = byCalls(survey.workloads, functionsOfHunks(changes)).flatMap((name) =>
    loads.filter((load) => load.name === name),
  );
  const isContending = mayContend(side);
  await using trials = await openTrials(means.builder, means.signal, TIMEOUT_SECONDS);
  async function tryOn(load: Workload, verb: string, before: Counts): Promise<Lead[]> {
    means.emit({ type: 'progress', activity: 'search', message: `${verb} ${load.name} on ${side.name}` });
    const after = await attempt(trials.rig, () =>
      count(means, trials, load, side, base, before.transactions),
    );
    return after instanceof SideFailure
      ? [{ load, metric: 'failure', size: Infinity }]
      : leadsOf(load, before, after);
  }

  const first: Lead[] = [];
  for (const load of mayNeedLoads(side) || isAsked ? calling : calling.slice(0, FEW)) {
    first.push(...(await tryOn(load, 'Trying', await countsOfBase(means, trials, load, base))));
    if (first.some(({ size }) => size === Infinity)) return [load];
  }
  // A second trial takes a tenth of the time that the samples of a false lead would.
  const leads: Lead[] = [];
  for (const load of unique(worstFirst(first).map((lead) => lead.load)).slice(0, MOST_RETRIED)) {
    if (unique(leads.map((lead) => lead.load)).length === FEW) break;
    const { transactions } = await countsOfBase(means, trials, load, base);
    const again = await tryOn(load, 'Retrying', await count(means, trials, load, base, base, transactions));
    const isRepeated = ({ metric, size }: Lead): boolean =>
      size === Infinity ||
      first.some((each) => each.load === load && each.metric === metric && each.size * size > 0);
    leads.push(...again.filter(isRepeated));
  }
  const needsOne = changes.some(({ path }) => UPKEEP.test(path)) || (isAsked && !isContending);
  return pickLoads(leads, calling, { isContending, needsOne });
}

function worstFirst(leads: Lead[]): Lead[] {
  return sortBy(leads, [({ size }) => (size > 0 ? 0 : 1), ({ size }) => -Math.abs(size)]);
}

/** `calling` are those that run the patch, the busiest first. */
export function pickLoads(
  leads: Lead[],
  calling: Workload[],
  { isContending, needsOne }: Record<'isContending' | 'needsOne', boolean>,
  cores = availableParallelism(),
): Workload[] {
  const ranked = worstFirst(leads);
  const isOfLocks = ({ metric }: Lead): boolean => metric.startsWith('lock');
  const locking = ranked.find(isOfLocks);
  // More pages are more locks, so where other amounts have moved too, those are the news.
  const hasOnlyLocks = ranked.every(isOfLocks);
  const contended = isContending ? (locking?.load ?? calling[0]) : hasOnlyLocks ? locking?.load : undefined;
  const moved = unique(ranked.filter((lead) => !isOfLocks(lead)).map(({ load }) => load));
  const lasting = (moved.length > 0 ? moved : needsOne ? calling.slice(0, 1) : []).slice(
    0,
    contended ? 1 : FEW,
  );
  const clients = unique([1, Math.ceil(cores / 4), cores, 4 * cores]);
  const curve = contended && withMarker(contended, `clients ${clients.join()}`);
  return [
    ...lasting.filter((load) => load !== contended),
    ...(curve ? [lasting.includes(contended) ? curve : withMarker(curve, `duration ${CURVE_SECONDS}s`)] : []),
  ];
}

/** By the clock, unless it is given its transactions. */
async function count(
  { builder }: Means,
  trials: Trials,
  load: Workload,
  on: BuiltSide,
  base: BuiltSide,
  transactions?: number,
): Promise<Counts> {
  const spec = await trials.specFor(load, on, { loadedBy: on.ownData ? on : base });
  const { clients = 1 } = spec.prepared.benchCase;
  const sustain = {
    ...trialOf(TRIAL_SECONDS),
    transactions: transactions && Math.ceil(transactions / clients),
  };
  const { measurement, byLock } = await takeLockSample(trials.rig, builder, { ...spec, sustain });
  const { sizeBytes = 0, walBytes = 0, reads = 0, hits = 0, allocatedBytes = 0 } = measurement;
  const locks = Object.values(byLock);
  return {
    transactions: measurement.transactions ?? 1,
    amounts: {
      ...{ size: sizeBytes, wal: walBytes, reads, hits, memory: allocatedBytes },
      locks: sum(locks.map(({ taken }) => taken)),
      lock_time: sum(locks.map(({ heldNs }) => heldNs)),
    },
  };
}

async function countsOfBase(means: Means, trials: Trials, load: Workload, base: BuiltSide): Promise<Counts> {
  const { home } = means.builder;
  const key = hashOf('load', FORMAT, base.build.value.key, load.text);
  const entry = await findEntry(home, 'survey', key, countsSchema);
  return (entry ?? (await makeEntry(home, 'survey', key, () => count(means, trials, load, base, base))))
    .value;
}

function leadsOf(load: Workload, before: Counts, after: Counts): Lead[] {
  return Object.entries(LEADS).flatMap(([metric, [ratio, amount]]) => {
    const [was = 0, is = 0] = [before.amounts[metric], after.amounts[metric]];
    const size = Math.log((is + amount) / (was + amount));
    return Math.abs(is - was) >= amount && Math.abs(size) >= Math.log(ratio) ? { load, metric, size } : [];
  });
}
