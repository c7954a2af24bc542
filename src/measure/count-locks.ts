/** Few cores cannot show a pile-up on a lock, but one client shows what predicts it. */
import { comparisonsOf } from '../analysis/analyse';
import { lockCaseOf, MOST_LOCK_COUNTS } from '../analysis/locks';
import { openMoves } from '../analysis/qualify';
import type { Builder } from '../meson/build-folder';
import { BASE, factsOf, latestSample } from '../model/facts';
import type { PreparedCase } from '../prepare/cases';
import type { Journal } from '../store/journal';
import { specOn } from './case-sampler';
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

  for (let wanted = 1; wanted <= MOST_LOCK_COUNTS; wanted++) {
    const open = comparisonsOf(run, [benchCase])
      .filter(
        (each) =>
          wanted <= 2 ||
          openMoves(each).some((name) => names.includes(name)) ||
          (names.includes(each.metric) && each.metrics[each.metric]?.verdict === 'inconclusive'),
      )
      .map(({ side }) => side);
    const due = sides.filter((side) => open.length > 0 && (side === BASE || open.includes(side)));
    for (const side of wanted % 2 ? due : due.toReversed()) {
      if (factsOf(run, 'locks', { caseId, side }).length >= wanted) continue;
      const spec = { ...specOn(prepared, journal, side), prepared: alone, sustain };
      const { byLock } = await takeLockSample(rig, builder, spec);
      await journal.save({ type: 'locks', caseId, side, byLock });
    }
  }
}
