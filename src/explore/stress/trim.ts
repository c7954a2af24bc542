/** A candidate with all left out that its way into the patch does not need. A change to it is quick, and likely to matter. */
import { isSubset } from 'es-toolkit';
import { isWhole, type Trial } from '../compare';
import type { Entry } from '../pool';
import { shrink, type Refiner } from '../shrink';
import { sizesOf, withSize } from '../script';
import type { Stressing } from './stressing';

/** Enough for runs, duplicates and one odd value in eleven. */
const ROW_COUNTS = [60, 600];
/** In milliseconds by the counts. */
const TRIM_MS = 2000;

export async function trimmed({ comparer, tryout }: Stressing, entry: Entry): Promise<Entry> {
  const until = tryout.cost + TRIM_MS;
  const refiner: Refiner = {
    isHurried: () => tryout.cost > until,
    async compare(script) {
      const trial = await comparer.compare(script, entry.budget);
      tryout.cost += trial.spent;
      tryout.candidates++;
      return trial;
    },
  };
  const blocksIn = (trial: Trial): string[] =>
    trial.timed && isWhole(trial)
      ? tryout.note(trial.script, trial.timed).flatMap(({ kind, key }) => (kind === 'changed' ? key : []))
      : [];
  let best = await refiner.compare(entry.script, entry.budget);
  const wanted = blocksIn(best);
  if (wanted.length === 0) return entry;
  const keeps = (trial: Trial): boolean => isSubset(blocksIn(trial), wanted);

  for (const [name, value] of sizesOf(entry.script).filter(([each]) => each.startsWith('rows'))) {
    for (const count of ROW_COUNTS.filter((each) => each < value)) {
      const trial = await refiner.compare(withSize(best.script, name, count), entry.budget);
      if (!keeps(trial)) continue;
      best = trial;
      break;
    }
  }
  best = await shrink(refiner, best, keeps);
  await refiner.compare(best.script, entry.budget);
  return { ...entry, script: best.script, cost: best.cost, tables: await comparer.tables(best.script) };
}
