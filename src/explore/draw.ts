/** All of an exploration's chance comes from here, and so from its seed. */
import { uniformFloat64 } from 'pure-rand/distribution/uniformFloat64';
import { xoroshiro128plus } from 'pure-rand/generator/xoroshiro128plus';
import { sum } from '../model/collections';
import { required } from './edits';

export interface Draw {
  /** From 0 to just below 1. */
  uniform: () => number;
  chance: (probability: number) => boolean;
  /** Throws `NoEdit` if there is none. */
  pick: <T>(items: readonly T[], weightOf?: (item: T) => number) => T;
}

export function drawFrom(seed: number): Draw {
  const generator = xoroshiro128plus(seed);
  // Its first numbers are much alike for small seeds.
  generator.jump();
  return drawOn(() => uniformFloat64(generator));
}

export function drawOn(uniform: () => number): Draw {
  return {
    uniform,
    chance: (probability) => uniform() < probability,
    pick(items, weightOf = () => 1) {
      const weights = items.map((item) => weightOf(item));
      let left = uniform() * sum(weights);
      return required(items[weights.findIndex((weight) => (left -= weight) < 0)]);
    },
  };
}
