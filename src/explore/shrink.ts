/** Makes a script shorter and its data smaller, for as long as it shows what it was found for. */
import { clamp } from 'es-toolkit';
import type { Budget, Comparer, Trial } from './compare';
import { linesIn, MOST_LINES } from './pool';
import { keyOf, sizesOf, steps, tidied, withSize, type Script } from './script';
import { LARGEST_SIZE } from './vary/counts';
import { regenerated, rowsLike } from './vary/generators';
import { cutsOf } from './vary/less';
import { heldToPlan } from './vary/settings';

export interface Refiner {
  compare: Comparer['compare'];
  tables?: Comparer['tables'];
  /** Then it makes do with what it has. */
  isHurried(): boolean;
}

/** A few seconds to load, and about one to run. */
export const LARGE: Budget = { load: 1.5e9, timed: 6e8 };
/** In milliseconds by the counts, for each of the stages. */
const STAGE_MS = 12_000;

/** Gives a function that compares while the stage has time, and nothing afterwards or for what it has tried. */
export function stage(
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

export function scaled(script: Script, name: string, factor: number): Script | undefined {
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

/** A long script with generated rows in place of those that a test lists, if `keeps` allows. */
export async function withoutListedRows(
  refiner: Refiner,
  given: Trial,
  keeps: (trial: Trial) => boolean,
): Promise<Trial> {
  const [compare, lines] = [stage({ ...refiner, isHurried: () => false }), linesIn(given.script)];
  if (lines <= MOST_LINES) return given;
  const plan = (await refiner.compare(given.script, LARGE, true)).timed?.[0].plan ?? [];
  // A crash has taken the data with it.
  await compare({ ...given.script, timed: steps('SELECT') });
  const tables = (await refiner.tables?.(given.script)) ?? [];
  if (linesIn(regenerated(given.script, tables, rowsLike(true))) >= lines) return given;
  for (const factor of [1, 4, 30]) {
    const rows = Number((lines * factor).toPrecision(1));
    // With other rows, the planner may choose otherwise.
    for (const script of [given.script, heldToPlan(given.script, plan)]) {
      for (const isOwn of [true, false]) {
        const trial = await compare(
          tidied(withSize(regenerated(script, tables, rowsLike(isOwn)), 'rows', rows)),
        );
        if (trial && keeps(trial)) return trial;
      }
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
