/** How a candidate went on the patched side, against the base. */
import { maxBy, sortBy } from 'es-toolkit';
import { sum } from '../model/collections';
import type { Cause, Counted } from '../model/exploration';
import type { ChangedCode } from './changed-code';
import type { Reading, Trial } from './compare';
import type { Execution } from './execute';
import { both, type Both } from './lab';
import { meaningOfStep, type Script } from './script';
import type { Work } from './work-counter';

/** Added to both counts, so that a difference which nobody would mind gives no large ratio. */
const PADDING: Record<Counted, number> = {
  elapsed: 2000,
  memory: 0,
  wal: 500,
  size: 2 ** 15,
  index_size: 2 ** 15,
  temp: 2 ** 19,
  writes: 100,
};

const LEAST_SWELLING = 20;

export function amountIn(reading: Execution & Partial<Reading>, metric: Counted): number {
  return (metric === 'elapsed' ? reading.passes : reading[metric]) ?? 0;
}

/** The side's over the base's. It is 1 where the two did not do the same job, and a bound where one was stopped. */
export function ratioIn(
  { script, timed }: Pick<Trial, 'script'> & { timed?: Both<Execution> },
  metric: Counted,
): number {
  if (!timed) return 1;
  const [base, patch] = timed;
  const endings = timed.flatMap(({ ending }) => ending?.kind ?? []);
  const isFair =
    endings.length === 0 ? !differInRows(script, timed) : endings.join() === 'over' && metric === 'elapsed';
  const [before, after] = [amountIn(base, metric), amountIn(patch, metric)];
  // A size is read only after a write.
  if (!isFair || (before * after === 0 && ['size', 'index_size', 'memory'].includes(metric))) return 1;
  const ratio = (after + PADDING[metric]) / (before + PADDING[metric]);
  return endings.length > 0 && ratio < 2 && ratio > 0.5 ? 1 : ratio;
}

/** The same for what psql has shown. A trifle against nothing must not outrank a loss that matters. */
export function shownRatioOf(amounts: Both<number>, metric: Counted): number {
  const [before, after] = both(amounts, (amount) =>
    Math.max(amount, metric === 'elapsed' ? 0 : PADDING[metric], 1e-3),
  );
  return after / before;
}

export function differInRows({ timed }: Pick<Script, 'timed'>, [base, patch]: Both<Execution>): boolean {
  return base.rows !== patch.rows && !timed.some((step) => meaningOfStep(step).verb === 'explain');
}

/** The side's passes less the base's, in each of the server's own functions. */
function shiftsIn([base, patch]: Both<Work>): [name: string, passes: number][] {
  const shifts: [string, number][] = [];
  for (const [name, passes] of patch.byFunction) {
    shifts.push([name, passes - (base.byFunction.get(name) ?? 0)]);
  }
  for (const [name, passes] of base.byFunction) if (!patch.byFunction.has(name)) shifts.push([name, -passes]);
  return shifts.filter(([name]) => !name.includes(' '));
}

/** The passes that one side makes in a function and the other does not, as a share of all. */
export function shareApart([base, patch]: Both<Work>): number {
  let common = 0;
  patch.byFunction.forEach((passes, name) => (common += Math.min(passes, base.byFunction.get(name) ?? 0)));
  return 1 - (2 * common) / (base.passes + patch.passes);
}

/** Of the server's own, the one whose work grew most, or with a `sign` of -1 fell most. */
export function grownIn(pair: Both<Work>, sign = 1): string {
  return maxBy(shiftsIn(pair), ([, passes]) => sign * passes)?.[0] ?? 'the server';
}

/** The server's functions that do more than twice the work, with the passes that they add. The most come first. */
export function swollenIn(pair: Both<Work>): [name: string, passes: number][] {
  const swollen = shiftsIn(pair).filter(
    ([name, passes]) => passes > LEAST_SWELLING + (pair[0].byFunction.get(name) ?? 0),
  );
  return sortBy(swollen, [([, passes]) => -passes]);
}

/** The changed line is the busiest one of the function whose own work moved most, on the side where it ran more. */
export function causeIn(pair: Both<Work>, code: ChangedCode, sign = 1): Cause | undefined {
  const blocks = code.watched.flatMap((sites, side) =>
    [...(pair[side]?.blocks ?? [])].flatMap(([site, count]) => {
      const watched = sites.get(site);
      return watched ? { ...watched, count, side } : [];
    }),
  );
  const moved = (name: string): number =>
    Math.abs(
      sum(blocks.filter((each) => each.function === name).map(({ count, side }) => (side ? count : -count))),
    );
  const ran = maxBy([...new Set(blocks.map((each) => each.function))], (name) =>
    blocks.some((each) => each.function === name && (each.place ?? each.isAtEdge)) ? 1 + moved(name) : 0,
  );
  const block = maxBy(
    blocks.filter((each) => each.function === ran && each.place),
    ({ count, side }) => count * 2 + side,
  );
  const grown = grownIn(pair, sign);
  if (block?.place) {
    return { function: grown, ...block.place, isRemoved: block.side === 0, within: block.function };
  }
  // It ran in the setup, or has no code of its own.
  const hunks = code.changes.flatMap(({ path, hunks: all }) =>
    all.filter(({ kind }) => kind !== 'inert').map((hunk) => ({ ...hunk, path })),
  );
  const hunk = hunks.find(({ functions }) => functions.includes(ran ?? '')) ?? hunks[0];
  const isRemoved = hunk?.newCount === 0;
  return (
    hunk && {
      function: grown,
      path: hunk.path,
      line: isRemoved ? hunk.oldStart : hunk.newStart,
      isRemoved,
      within: hunk.functions[0] ?? hunk.path,
    }
  );
}
