/** Measures a bisection's ends, then takes whichever step its analysis asks for, until it asks for none. */
import { sortBy } from 'es-toolkit';
import { analyse, comparisonsOf } from '../../analysis/analyse';
import { bisectionOf, type Move } from '../../analysis/bisection';
import { gainIn, gainOf, leadingVerdict } from '../../analysis/leading';
import { DiskError } from '../../disk/helper-session';
import type { Step } from '../../model/bisection';
import { unique } from '../../model/collections';
import { InputError, RunError } from '../../model/errors';
import type { Emit } from '../../model/events';
import { BASE, currentFailures, lastFact } from '../../model/facts';
import { plural } from '../../model/format';
import type { Comparison } from '../../model/result';
import type { Run } from '../../model/run';
import { planMove, withoutExplanations } from '../../plan/bisection';
import { journalInMemory, openJournal, type Journal } from '../../store/journal';
import { listRunIds, newRun, storeRun } from '../../store/store';
import { requireSpace } from '../../system/files';
import { amended, conductAndRecord } from '../record';
import type { Testbed } from '../testbed';
import { measure } from './measure';
import type { Phase } from './phase';

export const bisect: Phase = {
  isDue: (run) => !!run.plan.commits && analyse(run).outcome === 'unfinished',
  conduct: conductBisection,
};

async function conductBisection(journal: Journal, testbed: Testbed): Promise<void> {
  const { run } = journal;
  if (measure.isDue(run)) {
    const plan = { ...run.plan, conditions: withoutExplanations(run.plan.conditions) };
    await titled('The ends', testbed).measure({ ...journal, run: { ...run, plan } });
  }
  let move: Move | undefined;
  while ((move = bisectionOf(run, comparisonsOf(run, run.plan.cases)).next)) {
    const { from, to, confirms, ends } = move;
    const commit = run.plan.commits?.[to]?.commit.slice(0, 10);
    const title = confirms ? `Confirming ${commit}` : `Over ${plural(to - from, 'commit')} up to ${commit}`;
    const outcome = await (confirms ? confirm : screen)(journal, move, titled(title, testbed));
    if (typeof outcome !== 'string') {
      await journal.save({ type: 'step', from, to, caseId: ends.caseId, ...outcome });
      continue;
    }
    if (!move.isUntried) throw new RunError(`${title}: ${outcome}`);
    // A full disk is no fault of the commit's.
    await requireSpace(testbed.home.cache, 2 ** 30, 'a build');
    testbed.emit({ type: 'notice', message: `Passing over ${commit}: ${outcome}` });
    await journal.save({ type: 'skip', place: to, reason: outcome });
  }
}

/** What was measured, or why the newer commit could not be. */
type Measured = Omit<Step, 'from' | 'to' | 'caseId'> | string;

async function screen({ run }: Journal, move: Move, testbed: Testbed): Promise<Measured> {
  const own = journalInMemory(newRun((await planMove(testbed.repo, run, move)).plan));
  try {
    await testbed.measure(own);
  } catch (error) {
    testbed.signal.throwIfAborted();
    const isOfCommit =
      (error instanceof RunError && !(error instanceof DiskError)) || error instanceof InputError;
    if (!isOfCommit || !lastFact(own.run, 'build', { side: BASE })) throw error;
    return error.message.replace(/\nMend it.*/s, '');
  }
  return measuredIn(own.run);
}

async function confirm(journal: Journal, move: Move, testbed: Testbed): Promise<Measured> {
  const { home, emit, signal } = testbed;
  const suspect = { from: move.from, to: move.to, caseId: move.ends.caseId };
  let runId = lastFact(journal.run, 'suspect', suspect)?.runId;
  if (!runId || !(await listRunIds(home)).includes(runId)) {
    const { plan, blobs } = await planMove(testbed.repo, journal.run, move);
    const run = newRun(plan);
    runId = run.id;
    await journal.save({ type: 'suspect', ...suspect, runId });
    await storeRun(home, run, blobs);
  }
  await using own = await openJournal(home, runId, () => emit({ type: 'saved', runId: journal.run.id }));
  const { repo, conditions } = journal.run.plan;
  own.run.plan = amended(own.run.plan, { repo, timeoutSeconds: conditions.timeoutSeconds });
  const { error } = await conductAndRecord(own, signal, [measure], () => testbed.measure(own));
  signal.throwIfAborted();
  if (error instanceof Error) throw error;
  const measured = measuredIn(own.run);
  const [comparison] = analyse(own.run).comparisons;
  if (typeof measured === 'string' || !comparison) return measured;
  return {
    ...measured,
    confirmation: { runId, reach: comparison.reach, functions: functionsRunIn(comparison) },
  };
}

function measuredIn(run: Run): Measured {
  const [failure] = currentFailures(run);
  if (failure?.side === BASE) {
    throw new RunError(
      `${run.plan.sides[0].commit?.slice(0, 10)} ran before, and now does not. ${failure.message}`,
    );
  }
  const [comparison] = comparisonsOf(run, run.plan.cases);
  if (failure || !comparison) return failure?.message ?? 'no pair of samples was completed';
  const verdict = leadingVerdict(comparison);
  if (verdict === 'invalid') return 'it gives other results than the commit that it was compared with';
  const { metrics, pairs } = comparison;
  return { gain: gainOf(comparison), speedup: gainIn(metrics.elapsed), pairs, verdict };
}

function functionsRunIn({ hunks }: Comparison): string[] {
  const reached = hunks.filter(({ state }) => state === 'reached');
  const mostRunFirst = sortBy(reached, [({ counts }) => -Math.max(0, ...Object.values(counts))]);
  return unique(mostRunFirst.flatMap(({ functions }) => functions));
}

function titled(title: string, testbed: Testbed): Testbed {
  const emit: Emit = (event) =>
    testbed.emit(event.type === 'progress' ? { ...event, message: `${title}. ${event.message}` } : event);
  return { ...testbed, measure: (journal) => testbed.measure(journal, emit) };
}
