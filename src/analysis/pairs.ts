import { unique } from '../model/collections';
import { BASE, comparisonCount, factsOf, lastFact } from '../model/facts';
import type { Run } from '../model/run';
import { NO_ROWS, type Sample } from '../model/sample';
import type { Design } from './statistics';

export interface Pairs {
  base: Sample[];
  patch: Sample[];
  ratios: number[];
}

/** From the samples of one case. A sample whose partner was never taken is left out. */
export function pairUp(samples: readonly Sample[], side: string, against = BASE): Pairs {
  const byPair = (name: string): Map<number, Sample> =>
    new Map(samples.filter((sample) => sample.side === name).map((sample) => [sample.pair, sample]));
  const bases = byPair(against);
  const pairs: Pairs = { base: [], patch: [], ratios: [] };
  for (const [pair, sample] of byPair(side)) {
    const base = bases.get(pair);
    if (!base) continue;
    pairs.base.push(base);
    pairs.patch.push(sample);
    pairs.ratios.push(base.elapsedMs / sample.elapsedMs);
  }
  return pairs;
}

export function designOf(run: Run, caseId: string): Design {
  const { reps, bandPercent } = run.plan.conditions;
  const { isPinned, warmUp } = lastFact(run, 'sampling', { caseId })?.sampling ?? {};
  return {
    comparisons: comparisonCount(run.plan),
    fixedPairs: reps,
    bandPercent: bandPercent ?? (isPinned && warmUp === 'executed' ? 1 : 2),
    seeksPrecision: isPinned,
  };
}

/** The chance of any wrong interval among all of a run's steps from one side to the next. */
export const STEPS_ALPHA = 0.01;

export function designOfSteps(run: Run, caseId: string): Design {
  const { matrixSize, sides } = run.plan;
  const comparisons = Math.max(1, matrixSize * (sides.length - 2));
  return { ...designOf(run, caseId), comparisons, runAlpha: STEPS_ALPHA };
}

type Field = 'resultDigest' | 'checkDigest' | 'orderDigest' | 'planShape';

/** `unstable` if the base does not even agree with itself, so that nothing can be concluded. */
export function agreement(
  { base, patch }: Record<'base' | 'patch', Pick<Sample, Field>[]>,
  field: Field,
): 'same' | 'different' | 'unstable' {
  const expected = unique(base.map((sample) => sample[field]));
  if (expected.length > 1) return 'unstable';
  return patch.every((sample) => sample[field] === expected[0]) ? 'same' : 'different';
}

export type Digest = 'resultDigest' | 'checkDigest';

export interface Results {
  /** Where the side gave rows that the base, which agrees with itself, never did. */
  difference?: { digest: Digest; count: number; executions: number; isProven: boolean; diff?: string[] };
  /** Where the base does not agree with itself. */
  variation?: { digest: Digest; versions: number; executions: number };
  /** What amcheck finds after the side's step, and not after the base's. */
  damage?: string;
  /** Whether there are any rows that the base gives alike each time. */
  areCompared: boolean;
}

/** The chance, for a whole run, that results which merely vary are taken for different ones. */
const RESULTS_ALPHA = 0.015;

/** From the samples, and from the untimed executions that were made to settle a doubt. */
export function compareResults(run: Run, caseId: string, side: string, pairs: Pairs): Results {
  const base = [...pairs.base, ...factsOf(run, 'recheck', { caseId, side: BASE })];
  const patch = [...pairs.patch, ...factsOf(run, 'recheck', { caseId, side })];
  const [ofBase, damage] = [BASE, side].map((name) => lastFact(run, 'verified', { caseId, side: name }));
  const results: Results = {
    damage: ofBase?.damage ? undefined : damage?.damage,
    areCompared: false,
  };
  for (const digest of ['resultDigest', 'checkDigest'] as const) {
    const state = agreement({ base, patch }, digest);
    results.areCompared ||= state !== 'unstable' && (base[0]?.[digest] ?? NO_ROWS) !== NO_ROWS;
    if (state === 'unstable') {
      const versions = unique(base.map((each) => each[digest])).length;
      results.variation ??= { digest, versions, executions: base.length };
    } else if (state === 'different' && !results.difference?.isProven) {
      const count = patch.filter((each) => each[digest] !== base[0]?.[digest]).length;
      const chance = chanceOfAllOnOneSide(count, patch.length, base.length);
      const isProven = chance <= RESULTS_ALPHA / comparisonCount(run.plan);
      const { diff } = lastFact(run, 'differing-rows', { caseId, side }) ?? {};
      results.difference = { digest, count, executions: patch.length, isProven, diff };
    }
  }
  return results;
}

export function areWrong({ difference, damage }: Results): boolean {
  return !!difference?.isProven || !!damage;
}

/** Fisher's exact test: that `odd` results all fall among one side's `own` executions, and none among `others`. */
function chanceOfAllOnOneSide(odd: number, own: number, others: number): number {
  let chance = 1;
  for (let index = 0; index < odd; index++) chance *= (own - index) / (own + others - index);
  return chance;
}
