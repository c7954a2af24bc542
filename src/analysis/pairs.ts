import { unique } from '../model/collections';
import { BASE, DEFAULT_BAND_PERCENT } from '../model/constants';
import { comparisonCount } from '../model/facts';
import type { Plan } from '../model/plan';
import type { Sample } from '../model/sample';
import type { Design } from './statistics';

export interface Pairs {
  base: Sample[];
  patch: Sample[];
  ratios: number[];
}

/** From the samples of one case. A sample whose partner was never taken is left out. */
export function pairUp(samples: readonly Sample[], side: string): Pairs {
  const byPair = (name: string): Map<number, Sample> =>
    new Map(samples.filter((sample) => sample.side === name).map((sample) => [sample.pair, sample]));
  const bases = byPair(BASE);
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

export function designOf(plan: Plan): Design {
  return {
    comparisons: comparisonCount(plan),
    fixedPairs: plan.conditions.reps,
    bandPercent: plan.conditions.bandPercent ?? DEFAULT_BAND_PERCENT,
  };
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
