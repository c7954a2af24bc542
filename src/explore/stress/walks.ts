/** Heaps one hardship after another on a candidate that runs the patch, since a fault may need several at once. */
import { range } from 'es-toolkit';
import type { Budget } from '../compare';
import type { Entry, Held } from '../pool';
import { dataKeyOf } from '../script';
import type { Signal } from '../signals';
import { withSizedSeries } from '../vary/generators';
import { VARIATIONS } from '../vary/vary';
import type { Specimen } from './specimens';
import { mustPause, type Stressing } from './stressing';
import { trimmed } from './trim';

/** With how often each is drawn, before the diff has had its say. */
export const HARDSHIPS = {
  nulls: 3,
  'odd values': 4,
  'an odd constant': 2,
  width: 2,
  letters: 1,
  duplicates: 1.5,
  skew: 1,
  order: 1,
  type: 2,
  column: 1,
  size: 2,
  'a size at an edge': 6,
  'one size at the expense of the rows': 1,
  'a part of a test': 6,
  'another value of an option': 2,
  'over and over': 0.7,
  number: 2,
  'longer list': 1.5,
  'longer text': 1.5,
  'a column for a constant': 1.5,
  'more rows like its own': 1.5,
  index: 1,
  'another order in an index': 1,
  partitions: 1,
  'constraint or storage': 1,
  aged: 1,
  'aged within its transaction': 0.5,
  subtransactions: 0.3,
  'more than fits in memory': 2,
  'another kind of plan': 1,
  setting: 1,
  condition: 1,
  'another key': 1,
  'another operator, join or aggregate': 2,
  'rows that the planner misjudges': 0.7,
  'within a query': 1,
  prepared: 0.5,
};
const BUDGET: Budget = { load: 1e8, timed: 7e7 };
const [MOST_TRIES, MOST_DRAWS] = [12, 40];
/** In milliseconds by the counts. */
const WALK_MS = 1500;
/** The others start with all their clauses and rows. */
const TRIMMED = 0.8;
const FROM_A_TEST = 0.35;

/** Its function takes one, and gives nothing while no candidate runs the patch. */
export function walksOf(stressing: Stressing): () => Promise<number | undefined> {
  const { comparer, tryout, varier, specimens, priors, draw } = stressing;
  /** What has been spent on the descendants of each workload, test or function. */
  const spent = new Map<string, number>();
  const trims = new WeakMap<Entry, Entry>();
  /** A block of the patch, and the candidate that is best at running it. */
  function start(): Held | undefined {
    const { held, qualityOf } = tryout.pool;
    const blocks = [...held.values()].filter(({ kind }) => ['changed', 'seed', 'along'].includes(kind));
    function weightOf(block: Held): number {
      const { entry, kind } = block;
      const ease = (trims.has(entry) ? 3 : 1) / Math.sqrt((trims.get(entry) ?? entry).cost);
      const worth = kind === 'changed' ? Math.sqrt(qualityOf(block)) : kind === 'seed' ? 0.05 : 0.01;
      return (worth * ease) / (1 + (spent.get(entry.script.origin) ?? 0) / WALK_MS / 3);
    }
    return blocks.length > 0 ? draw.pick(blocks, weightOf) : undefined;
  }
  /** The pool has one candidate for each block, and the tests may have many. */
  async function entryOf(specimen: Specimen): Promise<Entry | undefined> {
    const script = withSizedSeries(specimen.script());
    const { spent: own, cost, timed } = await comparer.compare(script, BUDGET);
    tryout.cost += own;
    specimen.spent += own + WALK_MS / 4;
    return timed && { script, tables: await comparer.tables(script), budget: BUDGET, cost, spent: 0 };
  }
  const hardship = (): string =>
    draw.pick(
      Object.entries(HARDSHIPS),
      ([name, weight]) => weight * priors.favour(VARIATIONS[name]?.suggestedBy),
    )[0];

  return async () => {
    const [specimen, began] = [draw.chance(FROM_A_TEST) ? specimens.draw() : undefined, tryout.cost];
    const block = specimen ? undefined : start();
    const parent = specimen ? await entryOf(specimen) : block?.entry;
    if (!parent) return specimen && 0;
    const isKept = ({ kind, key }: Signal): boolean =>
      block?.kind === 'changed' ? key === block.key : kind === 'changed' || (!block && kind === 'beside');
    const isTrimmed = !!block && draw.chance(TRIMMED);
    if (isTrimmed && !trims.has(parent)) trims.set(parent, await trimmed(stressing, parent));
    let [{ script, tables }, tries] = [(isTrimmed && trims.get(parent)) || parent, 0];
    const until = tryout.cost + WALK_MS;
    for (const name of range(MOST_DRAWS).map(hardship)) {
      const varied = varier.vary(script, tables, 1, name);
      const tried = varied && (await tryout.try(varied.script, parent, BUDGET, true));
      if (!tried) continue;
      if (tried.isWhole && tried.signals.some(isKept)) {
        if (dataKeyOf(varied.script) !== dataKeyOf(script)) tables = await tried.tables();
        script = varied.script;
      }
      const isSpent = ++tries === MOST_TRIES || tryout.cost > until;
      if (isSpent || (await mustPause(stressing))) break;
    }
    spent.set(script.origin, (spent.get(script.origin) ?? 0) + tryout.cost - began);
    return 1;
  };
}
