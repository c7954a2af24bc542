import { omit, pick } from 'es-toolkit';
import { geometricMean, groupBy, unique } from '../model/collections';
import { factsOf, lastFact } from '../model/facts';
import type { JudgedName } from '../model/metrics';
import { valueOrDefault } from '../model/options';
import type { Case } from '../model/plan';
import type { Comparison, Result } from '../model/result';
import type { Run } from '../model/run';
import { bisectionOf } from './bisection';
import { compare } from './comparison';
import { exercisedBy } from './exercised';
import { gainIn, gainOf } from './leading';
import { failuresOf, outcomeOf, worstOf } from './outcome';
import { plansOfCase, queryPlansIn } from './query-plans';
import { stepOf } from './steps';
import { exploredIn, findFor } from './explored';

/** With `metric`, the same intervals are led by that. */
export function analyse(run: Run, metric?: JudgedName): Result {
  const { plan, facts, samples, ...header } = run;
  const comparisons = comparisonsOf(run, plan.cases, metric);
  const failures = failuresOf(run);
  const judged = plan.sides.slice(1).map((side) => {
    const own = comparisons.filter((each) => each.side === side.name);
    return { run, side, comparisons: own, exercised: exercisedBy(side.name, own) };
  });
  // A bisection's newer end is no patch that is under review.
  const outcomes = plan.commits
    ? []
    : judged.map((evidence) => ({ ...evidence, ...outcomeOf(evidence, failures) }));
  return {
    ...(plan.commits
      ? { kind: 'bisection', ...omit(bisectionOf(run, comparisons), ['next']) }
      : { kind: 'comparison', outcome: worstOf(outcomes.map(({ outcome }) => outcome)) }),
    doubts: outcomes.flatMap(({ side, doubts }) => doubts.map((reason) => ({ side: side.name, reason }))),
    ...header,
    error: run.status === 'failed' ? lastFact(run, 'end')?.message : undefined,
    sides: plan.sides.map(({ name, tree, commit, subject }, index) => ({
      ...{ name, tree, commit, subject },
      outcome: outcomes[index - 1]?.outcome,
    })),
    exercised: judged.flatMap(({ exercised }) => exercised ?? []),
    explored: exploredIn(run, comparisons),
    plans: queryPlansIn(run),
    comparisons,
    geometricMeans: judged.flatMap((each) => meanOf(each.comparisons)),
    failures,
    notes: unique([...plan.notes, ...factsOf(run, 'note').map(({ message }) => message)]),
    samples,
    plan,
    facts,
  };
}

/** Of one side's. */
function meanOf(comparisons: Comparison[]): Result['geometricMeans'] {
  const sound = comparisons.filter(({ isInvalid, reach }) => !isInvalid && reach !== 'not-reached');
  if (!sound[0]) return [];
  const { side, metric } = sound[0];
  const speedup = geometricMean(sound.map((each) => gainIn(each.metrics.elapsed).estimate ?? 1));
  const gain = geometricMean(sound.map((each) => gainOf(each).estimate ?? 1));
  return [{ side, speedup, comparisons: sound.length, metric, gain }];
}

/** Worst first. */
export function comparisonsOf(
  run: Run,
  cases: Case[],
  metric = valueOrDefault(run.plan.conditions, 'metric'),
): Comparison[] {
  const samples = groupBy(run.samples, (sample) => sample.caseId);
  const others = run.plan.sides.slice(1);
  return cases
    .flatMap((benchCase) => {
      const own = samples.get(benchCase.id) ?? [];
      const all = others.flatMap((side) => compare(run, benchCase, side, own, metric) ?? []);
      const find = findFor(run, benchCase.workload);
      return all.map((each) => ({
        ...each,
        step: stepOf(run, each, all, own),
        plans: plansOfCase(run, each),
        ...(find?.side === each.side && pick(find, ['reproducer', 'growth', 'cause'])),
      }));
    })
    .sort(worstFirst);
}

function worstFirst(a: Comparison, b: Comparison): number {
  const rank = (each: Comparison): number => (each.isInvalid ? 0 : each.losses.length > 0 ? 1 : 2);
  const gain = (each: Comparison): number =>
    (each.losses[0] ? gainIn(each.metrics[each.losses[0]]) : gainOf(each)).estimate ?? 1;
  return rank(a) - rank(b) || gain(a) - gain(b);
}
