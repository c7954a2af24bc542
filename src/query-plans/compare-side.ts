/** Compares one side's plans with the base's. */
import { partition, sortBy } from 'es-toolkit';
import { groupsOf } from '../analysis/query-plans';
import { comparerOn } from '../explore/compare';
import { withCounting, type Pair } from '../explore/counting';
import { drawFrom } from '../explore/draw';
import type { Found, Handler } from '../explore/hand-over';
import { runInPsql } from '../explore/in-psql';
import { Lost } from '../explore/lab';
import { readPriors } from '../explore/priors';
import { under } from '../explore/script';
import { workloadText } from '../explore/write-out';
import { unique } from '../model/collections';
import { RunError } from '../model/errors';
import { clockFor, type Clock, type Timed } from './clock';
import { constantsIn, sweep } from './edges';
import { compareGenerated } from './generated';
import type { Suite } from './given';
import { askerOn } from './query';
import { leadsFor, reproduceChange, reproduceFault } from './reproducers';
import { sampleTables } from './schema/sample';
import { schemaWorkload } from './schema/setup';
import { noTotals, tallyOn, type Seen, type Tally } from './tally';
import { timeExtremes } from './timing';

export interface Comparing extends Pair, Timed {
  seed: number;
  keep: (found: Found) => Promise<void>;
}

/** In passes: about half a second for a query of ours, and twenty for the user's. */
const [OWN_BUDGET, GIVEN_BUDGET] = [1.5e8, 6e9];
const [OWN_TIMEOUT_MS, GIVEN_TIMEOUT_MS] = [1000, 60_000];
/** Gains are taken for luck while there are no more than this many for each loss. */
const LUCKY = 0.1;
const [MOST_SWEEPS, MOST_CASES] = [80, 6];

/** On our schema. What it finds is kept as scripts. */
export function compareOwnQueries(comparing: Comparing): Promise<void> {
  const { repo, side, changes, keep } = comparing;
  return withCounting(comparing, async (counting) => {
    const { rig, judging } = counting;
    const [empty, specs] = [await counting.specsFor(), await counting.specsFor(schemaWorkload())];
    await using lab = counting.labOn(specs);
    const asker = askerOn(lab);
    const tally = tallyOn(asker, { ...judging, budget: OWN_BUDGET }, noTotals());
    const clock = clockFor(comparing, tally);
    // On both sides, so that their sessions have done the same.
    const [[tables], [, priors]] = [
      await lab.onBoth(({ ready }) => sampleTables(ready.session.client)),
      await lab.onBoth(({ ready }) => readPriors(repo, changes, ready.session)),
    ];
    if (tables instanceof Lost || priors instanceof Lost) {
      throw new RunError('a server cannot read our tables');
    }

    const left = await compareGenerated({
      ...{ tables, priors, tally, draw: drawFrom(comparing.seed) },
      hasCode: judging.code.blockCount > 0,
      goesOn: () => clock.goesOn('queries'),
    });
    await finish(tally, clock, left);
    await timeExtremes(rig, specs, tally.changes, OWN_TIMEOUT_MS);
    await clock.report();

    const [comparer, settings] = [comparerOn(lab), { ...comparing.settings, ...side.settings }];
    const handler: Handler = {
      ...judging,
      isHurried: () => clock.isOver(),
      compare: (script, ...rest) => comparer.compare(under({ settings, variables: {} }, script), ...rest),
      inPsql: (index, script) => runInPsql(rig, empty[index], script),
    };
    if (!(await reproduceFault({ asker, handler, keep }, tally.suspects))) {
      const hasLoss = await reproduceChange({ asker, handler, keep }, tally.changes, 'loss');
      // Among a thousand queries, even a plain regression is lucky with a few. That is no trade-off.
      if (!hasLoss || tally.counts.better > tally.counts.worse * LUCKY) {
        await reproduceChange({ asker, handler, keep }, tally.changes, 'gain');
      }
    }
    const leads = leadsFor(tally.changes, left).map((script) => workloadText(script, 'A lead'));
    await clock.report({ leads, isDone: true });
  });
}

/** On the user's. It names the cases that deserve samples. */
export function compareGivenQueries(comparing: Comparing, suites: Suite[]): Promise<void> {
  return withCounting(comparing, async (counting) => {
    const totals = noTotals();
    const clock = clockFor(comparing, totals);
    for (const { workload, benchCase, queries } of suites) {
      const specs = await counting.specsFor(workload, benchCase);
      await using lab = counting.labOn(specs);
      const tally = tallyOn(askerOn(lab), { ...counting.judging, budget: GIVEN_BUDGET }, totals);
      const [left, earlier] = [[] as Seen[], totals.changes.length];
      for (const query of queries) {
        const seen = await tally.explain(query, true);
        if (!seen) continue;
        tally.count(seen);
        left.push(seen);
        if (seen.difference === 'estimate' && !query.writes && (await clock.goesOn('queries'))) {
          await tally.execute(seen);
        }
      }
      await finish(tally, clock, left);
      await timeExtremes(counting.rig, specs, totals.changes.slice(earlier), GIVEN_TIMEOUT_MS);
    }
    // One whose constant was swept is no case.
    const own = totals.changes.filter(({ edge }) => !edge);
    const groups = groupsOf(own);
    const names = [
      ...groups.map(({ worst }) => worst),
      ...groups.map(({ best }) => best),
      ...own.map(({ name }) => name),
    ];
    const chosen = [
      ...totals.suspects,
      ...names.flatMap((name) => own.find((each) => each.name === name) ?? []),
    ];
    const cases = unique(chosen.flatMap(({ query }) => query.caseId ?? [])).slice(0, MOST_CASES);
    await clock.report({ cases, isDone: true });
  });
}

/** What is left once every query has been explained. Writes come last, since their dead rows may move a plan. */
async function finish(tally: Tally, clock: Clock, left: Seen[]): Promise<void> {
  const differing = sortBy(
    left.filter(({ difference }) => difference),
    [({ query }) => query.sql.length],
  );
  const [changed, near] = partition(differing, ({ difference }) => difference === 'plan');
  const [writes, reads] = partition(changed, ({ query }) => query.writes);
  for (const seen of reads) if (await clock.goesOn('reads')) await tally.execute(seen);
  const sweepable = near.filter(({ query }) => !query.writes && constantsIn(query.sql).length > 0);
  for (const { query } of sweepable.slice(0, MOST_SWEEPS)) {
    const seen = (await clock.goesOn('edges')) && (await sweep(query, (each) => tally.explain(each)));
    if (!seen) continue;
    tally.count(seen);
    await tally.execute(seen);
  }
  for (const seen of writes) if (await clock.goesOn('writes')) await tally.execute(seen);
}
