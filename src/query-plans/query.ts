/** A statement whose plan is compared, and how each side's counting server is asked about it. */
import { readPlan, withActualRows } from '../analysis/plan-lines';
import { costOf, lostIn, type Reading, type Trial } from '../explore/compare';
import type { CountingServer } from '../explore/counting-server';
import { sessionOn, type Execution, type Session } from '../explore/execute';
import { both, Lost, type Both, type Lab } from '../explore/lab';
import { meaningOfStep, steps, type Script, type Step } from '../explore/script';
import type { PlanLine } from '../model/query-plans';

export interface Query {
  name: string;
  /** Its settings, and what it prepares. */
  before: Step[];
  sql: string;
  /** It is rolled back. */
  writes: boolean;
  /** Every correct plan is known to give the same rows. */
  isDefined?: boolean;
  /** For one of the user's. */
  caseId?: string;
}

export interface Explained extends Execution {
  plan: PlanLine[];
}

export interface Asker {
  explain(query: Query): Promise<Both<Explained>>;
  execute(query: Query, budget: number): Promise<Required<Trial>>;
  /** For those sides that have a plan here. */
  addActualRows(
    query: Query,
    plans: Both<PlanLine[] | undefined>,
    budget: number,
  ): Promise<Both<PlanLine[] | undefined>>;
}

/** In passes: a few seconds. */
const PLANNING_BUDGET = 5e8;

export function scriptOf({ before, sql, isDefined }: Query): Script {
  return {
    origin: 'a generated query',
    variables: {},
    setup: [],
    before,
    timed: steps(sql),
    definedSql: isDefined ? sql : undefined,
  };
}

/** As the explorer's judges take it. It has no setup, and no memory or size is read. */
export function trialOf(query: Query, executions: Both<Execution>): Required<Trial> {
  const timed = both(executions, (each) => ({ ...each, plan: undefined, memory: 0, size: 0, index_size: 0 }));
  const cost = 2 + Math.max(...both(executions, (each) => costOf([each])));
  return { script: scriptOf(query), timed, loads: [], loadPasses: 0, cost, spent: cost };
}

/** What a ROLLBACK leaves to be undone. */
export function undoing(before: Step[]): string[] {
  return before
    .map(meaningOfStep)
    .flatMap(({ verb, subjects: [name = ''] }) =>
      verb === 'prepare' ? `DEALLOCATE "${name.replaceAll('"', '""')}"` : [],
    );
}

/** All in one session on the servers' own data, which no query leaves a trace in. */
export function askerOn(lab: Lab): Asker {
  const sessions = new WeakMap<CountingServer, Promise<Session>>();

  async function onBoth<T>(
    query: Query,
    budget: number,
    ask: (session: Session, side: 0 | 1) => Promise<T>,
  ): Promise<Both<T | Reading>> {
    const results = await lab.onBoth(async (server, side) => {
      const { ready } = server;
      if (!sessions.has(server)) {
        sessions.set(server, sessionOn(server, ready.session, ready.sender.variables));
      }
      const session = await (sessions.get(server) as Promise<Session>);
      if (query.before.length === 0 && !query.writes) return ask(session, side);
      const { client } = session.connection;
      await client.query('BEGIN');
      const readied = await session.execute(query.before, budget);
      const result = readied.ending ? lostIn(new Lost(readied.ending), 0) : await ask(session, side);
      await client.query('ROLLBACK');
      await session.execute(steps(...undoing(query.before)), budget);
      return result;
    });
    return both(results, (result) => (result instanceof Lost ? lostIn(result, budget) : result));
  }

  return {
    async explain(query) {
      const results = await onBoth(query, PLANNING_BUDGET, (session) =>
        session.read(`EXPLAIN ${query.sql}`, PLANNING_BUDGET),
      );
      return both(results, (result) => ({
        ...result,
        plan: 'lines' in result ? readPlan(result.lines) : [],
      }));
    },
    async execute(query, budget) {
      return trialOf(
        query,
        await onBoth(query, budget, (session) => session.execute(steps(query.sql), budget)),
      );
    },
    async addActualRows(query, plans, budget) {
      const results = await onBoth(query, budget, async (session, side) =>
        plans[side] ? session.read(`EXPLAIN (ANALYZE, TIMING OFF) ${query.sql}`, budget * 3) : undefined,
      );
      return both(plans, (plan, side) => {
        const result = results[side];
        return plan && result && 'lines' in result ? withActualRows(plan, readPlan(result.lines)) : plan;
      });
    },
  };
}
