/** Makes of a lead the shortest script that keeps its difference, at a size that a user would feel. */
import { clamp, maxBy } from 'es-toolkit';
import type { Counted, Growth } from '../model/exploration';
import { isWhole, type Budget, type Comparer, type Trial } from './compare';
import { amountIn, ratioIn } from './differences';
import { linesIn, MOST_LINES } from './pool';
import {
  keyOf,
  onlyReads,
  repeated,
  sizesOf,
  steps,
  tidied,
  withNewSize,
  withPlainNames,
  withSize,
  type Script,
} from './script';
import { LARGEST_SIZE } from './vary/counts';
import { regenerated, rowsLike } from './vary/generators';
import { cutsOf } from './vary/less';

export interface Refiner {
  compare(script: Script, budget: Budget): Promise<Trial>;
  tables?: Comparer['tables'];
  /** Then it makes do with what it has. */
  isHurried(): boolean;
}

/** A few seconds to load, and about one to run. */
export const LARGE: Budget = { load: 1.5e9, timed: 6e8 };
/** In milliseconds by the counts, for each of the stages. */
const STAGE_MS = 12_000;
/** A larger ratio would not change anybody's mind. */
const ENOUGH = 8;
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

/** Gives a function that compares while the stage has time, and nothing afterwards or for what it has tried. */
function stage(
  refiner: Refiner,
  ms = STAGE_MS,
): (script?: Script, budget?: Budget) => Promise<Trial | undefined> {
  const tried = new Set<string>();
  return async (script, budget = LARGE) => {
    if (!script || ms < 0 || refiner.isHurried() || tried.has(keyOf(script))) return undefined;
    tried.add(keyOf(script));
    const trial = await refiner.compare(script, budget);
    ms -= trial.spent;
    return trial;
  };
}

function scaled(script: Script, name: string, factor: number): Script | undefined {
  const value = Number((Number(script.variables[name]) * factor).toPrecision(2));
  return value >= 1 && value <= (script.largest?.[name] ?? LARGEST_SIZE)
    ? withSize(script, name, value)
    : undefined;
}

/** Leaves out whatever `keeps` can do without. */
export async function shrink(
  refiner: Refiner,
  given: Trial,
  keeps: (trial: Trial) => boolean,
): Promise<Trial> {
  let best = given;
  // Nobody would post a long script, however late it is.
  const isHurried = (): boolean => refiner.isHurried() && linesIn(best.script) <= MOST_LINES;
  const compare = stage({ ...refiner, isHurried }, STAGE_MS * clamp(linesIn(given.script) / 15, 1, 3));
  // What would take much longer is no simpler.
  const budget = {
    load: given.loadPasses * 3 + 5e7,
    timed: Math.max(...(given.timed ?? []).map(({ passes }) => passes)) * 3 + 5e7,
  };
  // A cut may open the way for one that has been passed.
  for (let last; last !== best;) {
    last = best;
    for (let [cuts, at] = [cutsOf(best.script), 0]; at < cuts.length;) {
      const trial = await compare(cuts[at]?.(), budget);
      if (trial && keeps(trial)) [best, cuts] = [trial, cutsOf(trial.script)];
      else at++;
    }
  }
  return best;
}

/** With generated rows in place of those that a test lists, if `keeps` allows. */
export async function withoutListedRows(
  refiner: Refiner,
  given: Trial,
  keeps: (trial: Trial) => boolean,
): Promise<Trial> {
  const [compare, lines] = [stage(refiner), linesIn(given.script)];
  // A crash has taken the data with it.
  const loaded = lines > MOST_LINES && (await compare({ ...given.script, timed: steps('SELECT') }));
  const tables = (loaded && (await refiner.tables?.(given.script))) || [];
  for (const factor of tables.length > 0 ? [1, 4, 30] : []) {
    for (const isOwn of [true, false]) {
      const rows = Number((lines * factor).toPrecision(1));
      const trial = await compare(
        tidied(withSize(regenerated(given.script, tables, rowsLike(isOwn)), 'rows', rows)),
      );
      if (trial && keeps(trial)) return trial;
    }
  }
  return given;
}

/** Each size as small as `keeps` allows. */
export async function lessen(
  refiner: Refiner,
  given: Trial,
  keeps: (trial: Trial) => boolean,
): Promise<Trial> {
  const compare = stage(refiner, STAGE_MS / 4);
  let best = given;
  for (const [name] of sizesOf(given.script)) {
    for (let trial; (trial = await compare(scaled(best.script, name, 0.25))) && keeps(trial);) best = trial;
  }
  return best;
}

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

  let strongest = strength(best);
  best = await shrink(refiner, best, (trial) => {
    if (!isWhole(trial) || strength(trial) < 0.85 * Math.min(strongest, Math.log(ENOUGH))) return false;
    strongest = Math.max(strongest, strength(trial));
    return true;
  });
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

/** One that a side was stopped in is made smaller, until both finish it. If that never happens, it stays as it was. */
async function toItsEnd(refiner: Refiner, given: Trial, strength: (trial: Trial) => number): Promise<Trial> {
  const compare = stage(refiner);
  for (const factor of isWhole(given) ? [] : [0.25, 0.03]) {
    for (const [name] of sizesOf(given.script)) {
      const trial = await compare(scaled(given.script, name, factor));
      if (trial && isWhole(trial) && strength(trial) > Math.log(2)) return trial;
    }
  }
  return given;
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
