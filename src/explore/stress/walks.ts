/** Heaps one hardship after another on a candidate that runs the patch, since a fault may need several at once. */
import { range } from 'es-toolkit';
import type { Budget } from '../compare';
import type { Entry } from '../pool';
import { VARIATIONS } from '../vary/vary';
import { AWKWARD } from './awkward-tables';
import type { Stressing } from './stress';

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
  size: 4,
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
const BUDGET: Budget = { load: 2e8, timed: 1e8 };
const [MOST_TRIES, MOST_DRAWS] = [12, 40];
/** In milliseconds by the counts. */
const WALK_MS = 2500;

export function walksOf(stressing: Stressing): () => Promise<void> {
  const { comparer, tryout, varier, priors, draw } = stressing;
  /** What has been spent on the descendants of each workload, test or function. */
  const spent = new Map<string, number>();
  function start(): Entry | undefined {
    const entries = [...tryout.pool.held.values()]
      .filter(
        ({ kind, entry }) => ['changed', 'seed', 'along'].includes(kind) && entry.script.origin !== AWKWARD,
      )
      .map(({ entry }) => entry);
    const weightOf = ({ script, cost }: Entry): number =>
      1 / Math.sqrt(cost) / (1 + (spent.get(script.origin) ?? 0) / WALK_MS);
    return entries.length > 0 ? draw.pick([...new Set(entries)], weightOf) : undefined;
  }
  const hardship = (): string =>
    draw.pick(
      Object.entries(HARDSHIPS),
      ([name, weight]) => weight * priors.favour(VARIATIONS[name]?.suggestedBy),
    )[0];

  return async () => {
    const [parent, began] = [start(), tryout.cost];
    if (!parent) return;
    let [{ script, tables }, tries] = [parent, 0];
    for (const name of range(MOST_DRAWS).map(hardship)) {
      const varied = varier.vary(script, tables, 1, name);
      const tried = varied && (await tryout.try(varied.script, parent, BUDGET, true));
      if (!tried) continue;
      if (tried.runsPatch && tried.isWhole)
        [script, tables] = [varied.script, await comparer.tables(varied.script)];
      const isSpent = ++tries === MOST_TRIES || tryout.cost - began > WALK_MS;
      if (isSpent || tryout.suspects.length > 0 || !(await stressing.goesOn())) break;
    }
    spent.set(script.origin, (spent.get(script.origin) ?? 0) + tryout.cost - began);
  };
}
