import { geometricMean } from '../model/collections';
import { factsOf, isCaseDone, lastFact, samplingOf, sideBefore, workloadOfCase } from '../model/facts';
import { judgedMetric } from '../model/metrics';
import { valueOrDefault } from '../model/options';
import type { Side } from '../model/plan';
import type { Run } from '../model/run';
import { amountsOf, ratiosOf } from './metrics';
import { otherMetricsSoFar } from './other-metrics';
import { areWrong, compareResults, designOf, designOfSteps, pairUp } from './pairs';
import { reachOf } from './reach';
import { isDecided } from './statistics';
import { FIRST_STOP, isStop, LAST_STOP, type Ending } from './stops';

export function pairsOf(run: Run, caseId: string, side: string): ReturnType<typeof pairUp> {
  return pairUp(
    run.samples.filter((sample) => sample.caseId === caseId),
    side,
  );
}

/** The number of pairs that must be reached, whatever they show. Adding pairs can only raise it. */
export function pairTarget(run: Run, caseId: string): number | undefined {
  const since = run.facts.findLastIndex((fact) => fact.type === 'case-done' && fact.caseId === caseId);
  const added = factsOf({ facts: run.facts.slice(since + 1) }, 'extend', { caseId });
  return Math.max(run.plan.conditions.reps ?? 0, ...added.map(({ pairs }) => pairs)) || undefined;
}

export function needsAnotherPair(run: Run, caseId: string, side: Side): boolean {
  const need = needAgainstBase(run, caseId, side);
  if (need !== 'decided') return need === 'open';
  const follows = (a: Side, b: Side): boolean => sideBefore(run.plan, a.name)?.name === b.name;
  const neighbours = run.plan.sides.filter((other) => follows(side, other) || follows(other, side));
  return neighbours.some(
    (other) => isStepOpen(run, caseId, side, other) && needAgainstBase(run, caseId, other) !== 'ended',
  );
}

/** A side that is `decided` goes on for the sake of a step, and one that has `ended` does not. */
function needAgainstBase(run: Run, caseId: string, side: Side): 'open' | 'decided' | 'ended' {
  const pairs = pairsOf(run, caseId, side.name);
  const count = pairs.ratios.length;
  if (count < (pairTarget(run, caseId) ?? 1)) return 'open';
  if (run.plan.conditions.reps || lastFact(run, 'case-done', { caseId })) return 'ended';
  if (areWrong(compareResults(run, caseId, side.name, pairs))) return 'ended';
  const design = designOf(run, caseId);
  const metric = valueOrDefault(run.plan.conditions, 'metric');
  const own = workloadOfCase(run, caseId)?.metrics;
  // It is counted afterwards, and the times are only to go with it.
  if (judgedMetric(metric, own).isApart) return count < FIRST_STOP ? 'open' : 'ended';
  const isSustained = !!samplingOf(run, caseId)?.sustain;
  const others = isSustained && isStop(count) ? otherMetricsSoFar(pairs, design, own) : undefined;
  if (others?.isLossDecided) return 'ended';
  if (others?.isLossOpen && count < LAST_STOP) return 'open';
  const ratios = ratiosOf(amountsOf(metric, pairs));
  // Of code that did not run, only a loss is worth more samples.
  const gain = geometricMean(ratios) ** (judgedMetric(metric, own).isMoreBetter ? -1 : 1);
  const hintsAtLoss = gain < 1 / (1 + design.bandPercent / 100);
  if (isStop(count) && !hintsAtLoss && reachOf(run, caseId, side).reach === 'not-reached') return 'ended';
  return isDecided(ratios, design) ? 'decided' : 'open';
}

/** It is the same in either direction. */
function isStepOpen(run: Run, caseId: string, side: Side, other: Side): boolean {
  const samples = run.samples.filter((sample) => sample.caseId === caseId);
  const shared = pairUp(samples, side.name, other.name);
  const counts = [side, other].map(({ name }) => pairUp(samples, name).ratios.length);
  // One that has failed falls behind, and further rounds would add nothing to what the two share.
  if (shared.ratios.length < Math.max(Math.min(...counts), Math.max(...counts) - 1)) return false;
  const metric = valueOrDefault(run.plan.conditions, 'metric');
  return !isDecided(ratiosOf(amountsOf(metric, shared)), designOfSteps(run, caseId));
}

/** Whether no more pairs are due, and whether their number owes nothing to someone's having seen them. */
export function endingOf(
  run: Run,
  caseId: string,
  side: Side,
  pairs: number,
): { isFinal: boolean; ending: Ending } {
  const isFinal =
    run.status === 'complete' || isCaseDone(run, caseId) || !needsAnotherPair(run, caseId, side);
  const isExtended = lastFact(run, 'extend', { caseId }) !== undefined;
  if (!isFinal || (isExtended && !isStop(pairs))) return { isFinal, ending: 'unplanned' };
  const isOutOfTime = !isExtended && lastFact(run, 'case-done', { caseId })?.outOfTime?.includes(side.name);
  return { isFinal, ending: isOutOfTime ? 'out-of-time' : 'planned' };
}
