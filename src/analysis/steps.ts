/** Each commit of a series against the one before, from the rounds that both were in. */
import { commitsOf, workloadOfCase } from '../model/facts';
import type { Comparison } from '../model/result';
import type { Run } from '../model/run';
import type { Sample } from '../model/sample';
import { gainIn } from './leading';
import { amountsOf, compareMetric } from './metrics';
import { designOf, pairUp } from './pairs';
import { endingOf } from './stopping';

/** `comparisons` are those of one case. */
export function stepOf(
  run: Run,
  own: Comparison,
  comparisons: Comparison[],
  samples: Sample[],
): Comparison['step'] {
  const commits = commitsOf(run.plan);
  const before = comparisons.find(({ side }) => side === commits[commits.indexOf(own.side) - 1]);
  if (!before || [own, before].some(({ isInvalid }) => isInvalid)) return undefined;
  const { caseId, metric } = own;
  const amounts = amountsOf(metric, pairUp(samples, own.side, before.side));
  // The side that stopped first decided how many rounds they share.
  const shorter = run.plan.sides.find(({ name }) => name === (before.pairs < own.pairs ? before : own).side);
  if (!shorter || amounts.base.length === 0) return undefined;
  const { ending } = endingOf(run, caseId, shorter, amounts.base.length);
  const compared = compareMetric(
    metric,
    amounts,
    designOf(run, caseId),
    ending,
    workloadOfCase(run, caseId)?.metrics,
  );
  const isUnearned = own.reach === 'not-reached' && compared.verdict !== 'worse';
  return {
    previous: before.side,
    gain: gainIn(compared),
    verdict: isUnearned ? 'inconclusive' : compared.verdict,
  };
}
