/** Each side against the one before it, from the rounds that both were in. */
import { sideBefore, workloadOfCase } from '../model/facts';
import { judgedMetric } from '../model/metrics';
import type { Comparison } from '../model/result';
import type { Run } from '../model/run';
import type { Sample } from '../model/sample';
import { designOfCounts, instructionsOf, MOST_COUNTS } from './instructions';
import { gainIn } from './leading';
import { lockAmountsOf, MOST_LOCK_COUNTS } from './locks';
import { amountsOf, compareMetric, type Amounts } from './metrics';
import { compareResults, designOfSteps, pairUp } from './pairs';
import { qualify } from './qualify';
import { isTooThin } from './share';
import { endingOf } from './stopping';
import { isStop, type Ending } from './stops';

const STRICTEST_FIRST: Ending[] = ['unplanned', 'planned', 'out-of-time'];

/** `comparisons` are those of one case. */
export function stepOf(
  run: Run,
  own: Comparison,
  comparisons: Comparison[],
  samples: Sample[],
): Comparison['step'] {
  const previous = sideBefore(run.plan, own.side);
  const before = comparisons.find(({ side }) => side === previous?.name);
  const side = run.plan.sides.find(({ name }) => name === own.side);
  if (!side || !previous || !before || [own, before].some(({ isInvalid }) => isInvalid)) return undefined;
  const { caseId, metric } = own;
  const ownMetrics = workloadOfCase(run, caseId)?.metrics;
  const judged = judgedMetric(metric, ownMetrics);
  const pairs = pairUp(samples, own.side, before.side);
  const amounts = judged.isApart ? countsOf(run, before, own) : amountsOf(metric, pairs);
  const count = amounts.base.length;
  if (count === 0) return undefined;

  // The side that stopped first decided how many rounds they share, unless interruptions split some.
  const isRagged = count < Math.min(before.pairs, own.pairs) && !isStop(count);
  const endings = [
    ...(before.pairs <= own.pairs ? [previous] : []),
    ...(own.pairs <= before.pairs ? [side] : []),
  ].map((each) => endingOf(run, caseId, each, count).ending);
  const ending = isRagged ? 'unplanned' : STRICTEST_FIRST.find((each) => endings.includes(each));
  const design = { ...designOfSteps(run, caseId), bandPercent: judged.bandPercent ?? own.bandPercent };
  const compared = compareMetric(
    metric,
    amounts,
    judged.isApart
      ? designOfCounts(design, amounts, metric === 'instructions' ? MOST_COUNTS : MOST_LOCK_COUNTS)
      : design,
    ending ?? 'unplanned',
    ownMetrics,
  );
  const { verdict } = qualify(compared, judged, {
    reach: before.reach === 'not-reached' ? own.reach : 'reached',
    results: compareResults(run, caseId, own.side, pairUp(samples, own.side)),
    isThin: isTooThin(own),
    hasOneLayout: own.sampling?.layouts === 'fixed' && side.tree !== previous.tree,
    speed: own.durationSeconds && speedOf(own) / speedOf(before),
  });
  return { previous: before.side, gain: gainIn(compared), ratio: compared.ratio, verdict };
}

function speedOf({ metrics }: Comparison): number {
  return gainIn(metrics.elapsed).estimate ?? 1;
}

function countsOf(run: Run, before: Comparison, own: Comparison): Amounts {
  const amountsOfSide = ({ caseId, side, metric }: Comparison): number[] =>
    metric === 'instructions'
      ? instructionsOf(run, caseId, side).patch
      : lockAmountsOf(run, caseId, side, metric === 'locks' ? 'taken' : 'heldNs').patch;
  const [base, patch] = [amountsOfSide(before), amountsOfSide(own)];
  return { base: base.slice(0, patch.length), patch: patch.slice(0, base.length) };
}
