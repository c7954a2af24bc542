/** Compares queries that we write: first of every shape, then more like those on which the patch matters. */
import { hash } from 'node:crypto';
import { workRatioOf } from '../analysis/query-plans';
import type { Draw } from '../explore/draw';
import type { Priors } from '../explore/priors';
import { USUAL_QUERIES } from './clock';
import { generateQuery } from './generate/queries';
import { blankTapes, tapesLike, type Tapes } from './generate/tapes';
import type { Table } from './schema/sample';
import type { Changed, Seen, Tally } from './tally';

export interface Generation {
  tables: Table[];
  priors: Priors;
  draw: Draw;
  tally: Tally;
  /** Whether further queries could run lines of the patch that none has yet. */
  hasCode: boolean;
  goesOn(): Promise<boolean>;
}

interface Parent {
  tapes: Tapes;
  worth: number;
  children: number;
  /** Of all that descend from one query that was drawn afresh. */
  family: { size: number };
}

/** It goes on to the first of these while no plan is `CLEARLY` better, and to the second while none is so much worse. */
const [FOR_A_GAIN, FOR_A_LOSS, CLEARLY] = [2000, 8000, 2];
/** So many are drawn afresh, and this share of the rest. */
const [UNGUIDED, AFRESH] = [300, 0.35];
/** In milliseconds by the counts, for each query so far. Executions that would take more wait for their turn. */
const MS_PER_QUERY = 40;
/** Of the queries that have only other estimates, so many are executed. */
const MOST_ESTIMATES = 100;

/** Gives those that it has not executed. */
export async function compareGenerated(generation: Generation): Promise<Seen[]> {
  const { tables, priors, draw, tally } = generation;
  const [tried, hits] = [new Set<string>(), new Map<string, number>()];
  const [parents, left] = [[] as Parent[], [] as Seen[]];
  let [estimates, worst, best] = [0, 1, 1];

  /** A block that few queries have run is the way to a case that none has met. */
  function worthOf({ blocks, difference, query }: Seen, change?: Changed): number {
    for (const block of blocks) hits.set(block, (hits.get(block) ?? 0) + 1);
    const rarity = Math.max(0, ...blocks.map((block) => 1 / (hits.get(block) ?? 1)));
    const moved = change ? Math.abs(Math.log2(workRatioOf(change))) : 0;
    const worth =
      (rarity > 0.02 ? 4 * rarity : 0) +
      { plan: 2, estimate: 0.5, cost: 0.2, none: 0 }[difference ?? 'none'] +
      4 * Math.min(moved, 4);
    // A short one makes the better reproducer, and a smaller change to it is likelier to matter.
    return worth / (1 + query.sql.length / 300) ** 2;
  }

  const wanted = (): number =>
    !generation.hasCode
      ? USUAL_QUERIES
      : worst < CLEARLY
        ? FOR_A_LOSS
        : best > 1 / CLEARLY
          ? FOR_A_GAIN
          : USUAL_QUERIES;
  while ((await generation.goesOn()) && tally.counts.queries < wanted()) {
    const isGuided = tally.counts.queries >= UNGUIDED && parents.length > 0 && !draw.chance(AFRESH);
    const parent = isGuided
      ? draw.pick(
          parents,
          ({ worth, children, family }) => worth / (1 + children / 8) / (1 + family.size / 10) ** 1.5,
        )
      : undefined;
    const family = parent?.family ?? { size: 0 };
    family.size++;
    if (parent) parent.children++;
    const tapes = parent ? tapesLike(parent.tapes, draw) : blankTapes();
    const written = generateQuery(tables, priors, tapes, draw);
    const key = written && hash('sha1', JSON.stringify(written), 'base64');
    if (!key || tried.has(key)) continue;
    tried.add(key);
    const seen = await tally.explain({ ...written, name: `query ${tally.counts.queries + 1}` });
    if (!seen) continue;
    tally.count(seen);

    const isWanted =
      seen.difference === 'plan' || (seen.difference === 'estimate' && estimates < MOST_ESTIMATES);
    const isAffordable =
      tally.cost < MS_PER_QUERY * (tally.counts.queries + 50) * (seen.difference === 'plan' ? 1 : 0.5);
    const isNow = isWanted && isAffordable && !written.writes;
    const change = isNow ? await tally.execute(seen) : undefined;
    estimates += Number(isNow && seen.difference === 'estimate');
    if (change) [worst, best] = [Math.max(worst, workRatioOf(change)), Math.min(best, workRatioOf(change))];
    if (!isNow || seen.difference !== 'plan') {
      left.push({ ...seen, blocks: [], plans: seen.difference === 'plan' ? seen.plans : [[], []] });
    }
    const worth = worthOf(seen, change);
    if (worth > 0) parents.push({ tapes, worth, children: 0, family });
  }
  return left;
}
