/** Few cores cannot show a pile-up on a lock, but one client shows what predicts it. */
import { lockCaseOf, MOST_LOCK_COUNTS } from '../analysis/locks';
import { openMoves } from '../analysis/qualify';
import type { Builder } from '../meson/build-folder';
import { BASE, factsOf, latestSample } from '../model/facts';
import type { PreparedCase } from '../prepare/cases';
import type { Journal } from '../store/journal';
import { specOn } from './case-sampler';
import { roundsOfCounts } from './count-rounds';
import { takeLockSample } from './instruments/lock-counts';
import type { Rig } from './server-spec';
import { GUESSED_PACE } from './sustained/scaling';

/** Enough that what a session takes as it starts is lost among them. */
const MOST_TRANSACTIONS = 5000;
const SECONDS = 0.5;

/** Twice, and again while a side may have moved. `sides` begins with the base. */
export async function countLocks(
  prepared: PreparedCase,
  sides: string[],
  rig: Rig,
  builder: Builder,
  journal: Journal,
): Promise<void> {
  const { run } = journal;
  const { benchCase } = prepared;
  const caseId = lockCaseOf(run.plan, benchCase.id);
  const { tps = GUESSED_PACE.tps } = latestSample(run, caseId, BASE) ?? {};
  const transactions = Math.ceil(Math.min(MOST_TRANSACTIONS, tps * SECONDS));
  // With autovacuum off, as ever, the counts hardly vary.
  const sustain = { pace: GUESSED_PACE, seconds: SECONDS, transactions, settings: {} };
  const alone = { ...prepared, benchCase: { ...benchCase, clients: 1 } };
  const names = ['locks', 'lock_time'];

  const rounds = roundsOfCounts(run, benchCase, sides, {
    most: MOST_LOCK_COUNTS,
    countsOf: (side) => factsOf(run, 'locks', { caseId, side }).length,
    isUndecided: (each) =>
      openMoves(each).some((name) => names.includes(name)) ||
      (names.includes(each.metric) && each.metrics[each.metric]?.verdict === 'inconclusive'),
  });
  for (const due of rounds) {
    for (const side of due) {
      const spec = { ...specOn(prepared, journal, side), prepared: alone, sustain };
      const { byLock } = await takeLockSample(rig, builder, spec);
      await journal.save({ type: 'locks', caseId, side, byLock });
    }
  }
}
