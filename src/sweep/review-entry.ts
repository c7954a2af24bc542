/** One entry of a sweep, from its branch to its row. */
import { homedir } from 'node:os';
import { analyse } from '../analysis/analyse';
import { gainIn } from '../analysis/leading';
import { codeChanges } from '../c-source/hunks';
import { unique } from '../model/collections';
import type { Entry, Row } from '../model/commitfest';
import { InputError, messageOf, RunError } from '../model/errors';
import type { Request } from '../model/request';
import type { Comparison, Result } from '../model/result';
import { repeatRequest } from '../plan/follow-up';
import { planRun } from '../plan/plan';
import { requireWorkloads, whyNothingToRun } from '../plan/workloads';
import { launch, relaunch, watch } from '../remote/anywhere';
import { outcomeReasons } from '../report/outcome';
import { failureMessages } from '../report/wording';
import { resumeJob, storeJob } from '../run/job';
import type { Services } from '../run/services';
import { forExport } from '../store/for-export';
import { readRun } from '../store/journal';
import { readPlacement } from '../store/placement';
import { scriptOf } from '../store/script';
import { readRecord, writeRecord } from './records';

/** What a sweep asks of each entry. `request` has the base that they all share. */
export interface Task {
  entry: Entry;
  fingerprint: string;
  request: Request;
}

type Verdict = Pick<Row, 'outcome' | 'reason' | 'loss' | 'reproducer'>;

/** Chance gives each of these to a few runs in a hundred. */
const TO_CONFIRM = ['wrong-results', 'slower', 'trade-off'];

/** Without a host, it is reviewed here. Nothing that goes wrong with one entry is thrown, but for an abort. */
export async function reviewEntry(
  { entry, fingerprint, request }: Task,
  host: string | undefined,
  services: Services,
): Promise<Row> {
  const { home, signal } = services;
  const earlier = await readRecord(home, entry.number);
  const isUnfinished = earlier?.fingerprint === fingerprint && !earlier.row;
  const runIds = isUnfinished ? earlier.runIds : [];

  /** The sweep's run at this place, which an earlier sweep may have begun. */
  async function conduct(place: number, wanted: Request): Promise<Result> {
    const begun = runIds[place];
    if (begun && (await readRun(home, begun).catch(() => undefined))) {
      if (await readPlacement(home, begun)) await relaunch(begun, services);
    } else {
      const planned = await planRun(wanted, signal);
      const { workloads, sides } = planned.plan;
      // Workloads that are named for all entries are no reason to build one that changes no code.
      const mayBeIdle = workloads.length === 0 || sides.flatMap(codeChanges).length === 0;
      const obstacle = mayBeIdle && whyNothingToRun(planned.plan);
      if (obstacle) throw new NothingToMeasure(obstacle);
      requireWorkloads(planned.plan);
      runIds.length = place;
      runIds.push(host ? await launch(planned, [host], services) : (await storeJob(planned, services)).id);
      await writeRecord(home, entry.number, { fingerprint, runIds });
    }
    const id = runIds[place] ?? '';
    const { run } = await ((await readPlacement(home, id)) ? watch(id, services) : resumeJob(id, services));
    signal.throwIfAborted();
    return forExport(analyse(run), [homedir(), home.cache]);
  }

  let verdict: Verdict;
  try {
    const first = await conduct(0, { ...request, commitfest: entry });
    verdict = verdictOf(first);
    if (TO_CONFIRM.includes(verdict.outcome)) {
      const { plan } = await readRun(home, first.id);
      const losing = unique(first.comparisons.filter(isBad).map(({ workload }) => workload));
      const workloads = plan.workloads.filter(({ name }) => losing.includes(name));
      const again = repeatRequest({ ...plan, workloads, queryPlans: undefined }, plan.repo);
      verdict = confirmed(first, await conduct(1, again));
    }
  } catch (error) {
    signal.throwIfAborted();
    if (!(error instanceof InputError || error instanceof RunError)) throw error;
    verdict =
      error instanceof NothingToMeasure
        ? { outcome: 'nothing-to-measure', reason: error.message }
        : obstacleOf(messageOf(error));
  }
  const { number, subject } = entry;
  const row = {
    entry: number,
    subject,
    ...verdict,
    runIds,
    base: request.base,
    reviewedAt: new Date().toISOString(),
  };
  await writeRecord(home, number, { fingerprint, runIds, row });
  return row;
}

class NothingToMeasure extends InputError {}

function isBad({ isInvalid, losses }: Comparison): boolean {
  return isInvalid || losses.length > 0;
}

export function verdictOf(result: Result): Verdict {
  const outcome = result.kind === 'comparison' ? result.outcome : 'unknown';
  const reason = outcomeReasons(result);
  if (outcome !== 'crashes' && !TO_CONFIRM.includes(outcome)) {
    return result.status === 'complete'
      ? { outcome, reason }
      : obstacleOf(failureMessages(result)[0] ?? 'The run was interrupted.');
  }
  const gains = result.comparisons.flatMap(({ losses, metrics }) =>
    losses.map((name) => gainIn(metrics[name]).estimate ?? 1),
  );
  return {
    outcome,
    reason,
    loss: gains.length > 0 ? 1 / Math.min(...gains) : undefined,
    reproducer: scriptOf(result),
  };
}

/** A loss stands only if a second run finds it too: on the same workload, and in the same metric. */
export function confirmed(first: Result, second: Result): Verdict {
  const again = verdictOf(second);
  if (again.outcome === 'crashes' || (second.status !== 'complete' && !again.reproducer)) return again;
  const isRepeated = (each: Comparison): boolean =>
    second.comparisons.some(
      ({ workload, isInvalid, losses }) =>
        workload === each.workload &&
        (each.isInvalid ? isInvalid : each.losses.some((name) => losses.includes(name))),
    );
  const repeated = first.comparisons.filter(isRepeated);
  const [worst] = repeated;
  if (!worst || first.kind !== 'comparison') {
    const workloads = unique(first.comparisons.filter(isBad).map(({ workload }) => workload));
    return { outcome: 'unknown', reason: `What one run found on ${workloads.join(', ')}, a second did not.` };
  }
  const hasGain = first.comparisons.some(({ gains }) => gains.length > 0);
  const outcome = worst.isInvalid ? 'wrong-results' : hasGain ? 'trade-off' : 'slower';
  return verdictOf({
    ...first,
    outcome,
    sides: first.sides.map((side) => (side.name === worst.side ? { ...side, outcome } : side)),
    comparisons: first.comparisons.filter((each) => !isBad(each) || repeated.includes(each)),
  });
}

/** What the user is told to do about it is no use in a table. */
function obstacleOf(message: string): Verdict {
  const reason = message.replace(/\s+(Name the commit it was|Name a commit from|Mend it and run).*/s, '');
  if (/does not apply to the base|is already applied to the base/.test(message))
    return { outcome: 'does-not-apply', reason };
  if (/^"(?!base")[^"]+" does not build/.test(message)) return { outcome: 'does-not-build', reason };
  return {
    outcome: message.startsWith('No workload and no test was found') ? 'nothing-to-measure' : 'failed',
    reason,
  };
}
