/** Makes of a lead the shortest script that keeps its difference, at a size that a user would feel. */
import { clamp, maxBy } from 'es-toolkit';
import type { Counted, Growth } from '../model/exploration';
import { isWhole, type Trial } from './compare';
import { amountIn, ratioIn } from './differences';
import { onlyReads, repeated, sizesOf, withNewSize, withPlainNames, withSize, type Script } from './script';
import { LARGE, scaled, shrink, stage, withoutListedRows, type Refiner } from './shrink';

/** A larger ratio would not change anybody's mind. */
const ENOUGH = 8;
/** Nobody would doubt one of this size. */
const PLAIN = 1.5;
/** Of a ratio's logarithm, through the cuts. */
const KEPT = 0.85;
/** Of the dearer side for a time, and otherwise of the difference. */
const FELT: Record<Counted, number> = {
  elapsed: 2e7,
  memory: 2 ** 24,
  wal: 2 ** 20,
  size: 2 ** 19,
  index_size: 2 ** 18,
  temp: 2 ** 22,
  writes: 500,
};
const MOST_REPEATS = 3000;

/** With a `sign` of -1, it is a gain that is kept. */
export async function refine(
  refiner: Refiner,
  script: Script,
  metric: Counted,
  sign: number,
): Promise<Trial> {
  const strength = (trial: Trial): number => sign * Math.log(ratioIn(trial, metric));
  let best = await toItsEnd(refiner, await refiner.compare(script, LARGE), strength);
  if (!isWhole(best) || strength(best) <= 0) return best;

  best = await shortest(refiner, best, strength);
  best = { ...best, script: withPlainNames(best.script) };
  best = await climb(
    refiner,
    best,
    [4, 0.25],
    (trial, last) => strength(trial) > strength(last) + 0.07,
    (last) => strength(last) >= Math.log(ENOUGH),
  );

  const felt = ({ timed }: Trial): number => {
    const [base = 0, patch = 0] = timed?.map((reading) => amountIn(reading, metric)) ?? [];
    return (metric === 'elapsed' ? Math.max(base, patch) : Math.abs(patch - base)) / FELT[metric];
  };
  const least = 0.8 * Math.min(strength(best), Math.log(ENOUGH));
  best = await climb(
    refiner,
    best,
    [4],
    (trial, last) => strength(trial) > least && felt(trial) > 1.8 * felt(last),
    (last) => felt(last) >= 1,
  );
  if (metric !== 'elapsed' || felt(best) > 0.1 || !onlyReads(best.script)) return best;
  const [longer, times] = withNewSize(
    best.script,
    'times',
    Math.min(MOST_REPEATS, Number((1 / felt(best)).toPrecision(1))),
  );
  const trial = await refiner.compare({ ...longer, timed: repeated(times, longer.timed) }, LARGE);
  return isWhole(trial) && strength(trial) > least ? trial : best;
}

async function shortest(refiner: Refiner, given: Trial, strength: (trial: Trial) => number): Promise<Trial> {
  const capped = (trial: Trial): number => Math.min(strength(trial), Math.log(ENOUGH));
  function shrunk(first: Trial): Promise<Trial> {
    let strongest = capped(first);
    return shrink(refiner, first, (trial) => {
      if (!isWhole(trial) || strength(trial) < KEPT * strongest) return false;
      strongest = Math.max(strongest, capped(trial));
      return true;
    });
  }
  const listed = await shrunk(given);
  // A script that can be posted is worth some of the ratio, and its new size may win that back.
  const least = Math.min(KEPT * capped(listed), Math.log(PLAIN));
  const generated = await withoutListedRows(
    refiner,
    listed,
    (trial) => isWhole(trial) && strength(trial) >= least,
  );
  return generated === listed ? listed : shrunk(generated);
}

/** One that a side was stopped in is made smaller, while it keeps its difference, until both finish it. */
async function toItsEnd(refiner: Refiner, given: Trial, strength: (trial: Trial) => number): Promise<Trial> {
  const compare = stage(refiner);
  // Most tries run into their limit, so a low one allows more of them.
  const quicker = Math.min(...(given.timed ?? []).map(({ passes }) => passes));
  const budget = { ...LARGE, timed: clamp(quicker * ENOUGH, LARGE.timed / 4, LARGE.timed) };
  let best = given;
  for (let last; last !== best;) {
    last = best;
    for (const [name] of sizesOf(best.script)) {
      if (isWhole(best)) return best;
      const trial = await compare(scaled(best.script, name, 0.25), budget);
      if (trial && strength(trial) > Math.log(2)) best = trial;
    }
  }
  return best;
}

/** Scales one size after another, for as long as that is better. */
async function climb(
  refiner: Refiner,
  given: Trial,
  factors: number[],
  isBetter: (trial: Trial, last: Trial) => boolean,
  isEnough: (trial: Trial) => boolean,
): Promise<Trial> {
  const compare = stage(refiner);
  let best = given;
  for (let last; last !== best;) {
    last = best;
    for (const [name] of sizesOf(best.script)) {
      for (const factor of factors) {
        if (isEnough(best)) return best;
        const trial = await compare(scaled(best.script, name, factor));
        if (!trial || !isWhole(trial) || !isBetter(trial, best)) continue;
        best = trial;
        break;
      }
    }
  }
  return best;
}

/** Along the size that moves the ratio most or, if none does, the difference. It takes three points to see a constant part. */
export async function growthOf(refiner: Refiner, whole: Trial, metric: Counted): Promise<Growth | undefined> {
  const compare = stage(refiner);
  const amounts = ({ timed }: Trial): [number, number] =>
    (timed?.map((reading) => amountIn(reading, metric)) ?? [0, 0]) as [number, number];
  const gap = (trial: Trial): number => Math.log(1 + Math.abs(amounts(trial)[1] - amounts(trial)[0]));
  // That twice as many executions cost twice as much is no news.
  const isRepeat = (name: string): boolean => whole.script.timed.every(({ times }) => times === name);
  const quarters = [];
  for (const [name, value] of sizesOf(whole.script).filter(([, each]) => each >= 4)) {
    const trial = await compare(withSize(whole.script, name, value / 4));
    if (!trial || !isWhole(trial)) continue;
    const moves = Math.abs(Math.log(ratioIn(whole, metric))) - Math.abs(Math.log(ratioIn(trial, metric)));
    quarters.push({
      name,
      value,
      trial,
      worth: Math.max(0, moves) + (isRepeat(name) ? 0 : 0.2 * (gap(whole) - gap(trial))),
    });
  }
  const chosen = maxBy(quarters, ({ worth }) => worth);
  const half =
    chosen && chosen.worth > 0.1 && (await compare(withSize(whole.script, chosen.name, chosen.value / 2)));
  if (!half || !isWhole(half)) return undefined;
  const points = [chosen.trial, half, whole].map((trial) => {
    const [base, patch] = amounts(trial);
    return { value: Number(trial.script.variables[chosen.name]), base, patch };
  });
  const exponent = (side: 'base' | 'patch'): number => exponentOf(points.map((point) => point[side]));
  return { variable: chosen.name, base: exponent('base'), patch: exponent('patch'), points };
}

/** From the costs at a size, at twice that and at four times. */
export function exponentOf([first = 0, second = 0, third = 0]: number[]): number {
  if (third < first * 1.25 || third === 0) return 0;
  const overall = Math.log2(third / Math.max(first, 1)) / 2;
  const isSmooth = first < second && second < third && third - second < 12 * (second - first);
  return Number(
    clamp(
      isSmooth ? Math.log2((third - second) / (second - first)) : overall,
      Math.min(overall, 4),
      4,
    ).toFixed(1),
  );
}
