/** Work on a stored run, between a record of its start and one of how it ended. */
import { pairsOf } from '../analysis/stopping';
import { messageOf } from '../model/errors';
import { currentFailures, unfinishedCases } from '../model/facts';
import { overrideOptions } from '../model/options';
import type { Plan } from '../model/plan';
import type { Run } from '../model/run';
import type { Journal } from '../store/journal';
import { processIdentity } from '../system/procfs';
import type { Phase } from './phases/phase';

/** The run as it was saved, and what ended it early. */
export interface Conducted {
  run: Run;
  error?: unknown;
  isCancelled?: boolean;
}

export interface MorePairs {
  caseId: string;
  count: number;
}

/** What may be given anew when a run goes on. Neither changes what is measured. */
interface Amendment {
  repo?: string;
  timeoutSeconds?: number;
}

export type Resumption = Amendment & { more?: MorePairs[] };

export function amended(plan: Plan, { repo = plan.repo, timeoutSeconds }: Amendment): Plan {
  return { ...plan, repo, conditions: overrideOptions(plan.conditions, { timeoutSeconds }) };
}

export async function conductAndRecord(
  journal: Journal,
  signal: AbortSignal,
  phases: Phase[],
  conduct: () => Promise<void>,
  more: MorePairs[] = [],
): Promise<Conducted> {
  const { run } = journal;
  const isUnfinished = (): boolean => phases.some((phase) => phase.isDue(run));
  const wasComplete = run.status === 'complete';
  const now = (): string => new Date().toISOString();
  await journal.save({ type: 'start', at: now(), process: processIdentity(process.pid) ?? '' });
  let error: unknown;
  try {
    for (const { caseId, count } of more) {
      const taken = run.plan.sides.slice(1).map(({ name }) => pairsOf(run, caseId, name).ratios.length);
      await journal.save({ type: 'extend', caseId, pairs: Math.max(...taken) + count });
    }
    if (isUnfinished()) await conduct();
  } catch (caught) {
    error = signal.aborted ? undefined : caught;
  }
  const unfinished = unfinishedCases(run);
  const isCancelled = signal.aborted && isUnfinished();
  const hasSideFailed = currentFailures(run).length > 0;
  const isBetweenSteps = unfinished.length === 0 && isUnfinished();
  // An addition that was refused or cancelled is withdrawn. The pairs that it took are kept.
  const isWithdrawn = wasComplete && !hasSideFailed && !isBetweenSteps;
  for (const { id } of isWithdrawn ? unfinished : []) {
    await journal.save({ type: 'case-done', caseId: id, seconds: 0 });
  }
  const ending = isCancelled ? 'interrupted' : hasSideFailed || error !== undefined ? 'failed' : 'complete';
  const message = error === undefined || isWithdrawn ? undefined : messageOf(error);
  await journal.save({ type: 'end', at: now(), status: isWithdrawn ? 'complete' : ending, message });
  return { run, error, isCancelled };
}
