/** From a generated query to a script that needs nothing of our schema but its own few statements. */
import { sortBy } from 'es-toolkit';
import { MATTERS, ratioOf, workRatioOf } from '../analysis/query-plans';
import type { Trial } from '../explore/compare';
import { ratioIn } from '../explore/differences';
import { findOfCost, findOfWrong, looksWrong, type Found, type Handler } from '../explore/hand-over';
import { LARGE, shrink } from '../explore/shrink';
import { steps, type Script } from '../explore/script';
import { scriptOf, type Asker, type Query } from './query';
import { slicesFor } from './schema/setup';
import type { Changed, Seen, Tally } from './tally';

export interface Reproducing {
  handler: Handler;
  asker: Asker;
  keep: (found: Found) => Promise<void>;
}

const [MOST_SUSPECTS, MOST_TRIES, MOST_LEADS] = [6, 4, 6];
/** A larger ratio is not worth a longer script. */
const ENOUGH = 6;
/** Planning that costs this much more is worth a script, though the plan is the same. */
const SLOWER_PLANNING = 1.3;

/** The query with as little as `keeps` allows, which is quick to learn while all the data is there. */
async function shortened(
  { handler, asker }: Reproducing,
  query: Query,
  keeps: (trial: Trial) => boolean,
): Promise<Script> {
  const queryOf = ({ before, timed: [step] }: Script): Query => ({
    ...query,
    before,
    sql: step?.sql ?? '',
    isDefined: query.isDefined && step?.sql === query.sql,
  });
  const first = await asker.execute(query, LARGE.timed);
  if (!keeps(first)) return scriptOf(query);
  const compare: Handler['compare'] = (script, { timed }) => asker.execute(queryOf(script), timed);
  return (await shrink({ compare, isHurried: () => handler.isHurried() }, first, keeps)).script;
}

/** On the leanest part of the schema on which `keeps` holds. */
async function onItsOwn(
  { handler }: Reproducing,
  script: Script,
  keeps: (trial: Trial) => boolean,
): Promise<Trial | undefined> {
  for (const slice of slicesFor(script)) {
    const trial = await handler.compare({ ...slice, definedSql: script.definedSql }, LARGE);
    if (keeps(trial)) return trial;
  }
  return undefined;
}

/** Whether one has proved to be at fault. */
export async function reproduceFault(
  reproducing: Reproducing,
  suspects: Tally['suspects'],
): Promise<boolean> {
  const { handler } = reproducing;
  for (const { query, trial } of sortBy(suspects, [({ query }) => query.sql.length]).slice(
    0,
    MOST_SUSPECTS,
  )) {
    const kind = looksWrong(trial, handler.changesResults);
    const keeps = (other: Trial): boolean => looksWrong(other, handler.changesResults) === kind;
    // Each crash would cost the servers' restart.
    const isCrash = trial.timed?.[1].ending?.kind === 'crash';
    const own = await onItsOwn(
      reproducing,
      isCrash ? scriptOf(query) : await shortened(reproducing, query, keeps),
      keeps,
    );
    const found = own && (await findOfWrong(handler, own));
    if (!found) continue;
    await reproducing.keep(found);
    return true;
  }
  return false;
}

/** The likeliest to make a good script first: large by the counts and by the clock, short, and with usual settings. */
function leadsAmong(changes: Changed[], sign: number): Changed[] {
  const strengthOf = (change: Changed): number =>
    Math.min(workRatioOf(change) ** sign, ratioOf(change) ** sign, ENOUGH);
  return sortBy(
    changes.filter((each) => strengthOf(each) >= MATTERS),
    [
      (each) =>
        -Math.log(strengthOf(each)) /
        (1 + each.sql.length / 500 + Math.min(1, each.query.before.length) + Number(each.query.writes)),
    ],
  );
}

/** Whether it has kept one. */
export async function reproduceChange(
  reproducing: Reproducing,
  changes: Changed[],
  kind: 'loss' | 'gain',
): Promise<boolean> {
  const { handler } = reproducing;
  const sign = kind === 'loss' ? 1 : -1;
  let hasKept = false;
  for (const change of leadsAmong(changes, sign).slice(0, MOST_TRIES)) {
    if (handler.isHurried()) break;
    const wanted = Math.min(workRatioOf(change) ** sign, ENOUGH);
    const atLeast = (power: number) => (trial: Trial) =>
      ratioIn(trial, 'elapsed') ** sign >= Math.max(MATTERS, wanted ** power);
    const own = await onItsOwn(
      reproducing,
      await shortened(reproducing, change.query, atLeast(0.85)),
      atLeast(0.6),
    );
    const found = own && (await findOfCost(handler, own.script, 'elapsed', kind));
    if (found) await reproducing.keep(found);
    hasKept ||= !!found;
    if (found && found.ratio ** sign >= MATTERS) break;
  }
  return hasKept;
}

/** Scripts from which the explorer may get further: changed plans, other estimates, and dearer planning. */
export function leadsFor(changes: Changed[], others: Seen[]): Script[] {
  const shortest = (queries: Query[]): Query[] =>
    sortBy(queries, [({ sql, before }) => sql.length + 200 * before.length]);
  const dearest = sortBy(others, [({ planning }) => -planning]).filter(
    ({ planning }) => planning >= SLOWER_PLANNING,
  );
  const queries = [
    ...leadsAmong(changes, 1)
      .slice(0, 2)
      .map(({ query }) => query),
    ...shortest(changes.map(({ query }) => query)).slice(0, 2),
    ...shortest(others.flatMap(({ query, difference }) => (difference === 'estimate' ? query : []))).slice(
      0,
      2,
    ),
  ];
  return [
    ...dearest.slice(0, 1).map(({ query }) => ({ ...scriptOf(query), timed: steps(`EXPLAIN ${query.sql}`) })),
    ...queries.map(scriptOf),
  ]
    .slice(0, MOST_LEADS)
    .flatMap((script) => slicesFor(script).slice(0, 1));
}
