/** Runs a candidate on both sides, once, and gives all that was counted. */
import { nodesOf, readPlan } from '../analysis/plan-lines';
import { sum } from '../model/collections';
import { named } from '../sql/functions';
import { splitExplain } from '../sql/meaning';
import type { Variables } from '../workload/statements';
import type { CountingServer } from './counting-server';
import { sessionOn, type Execution, type Session } from './execute';
import { both, Lost, type Both, type Lab } from './lab';
import {
  dataKeyOf,
  filled,
  meaningOfStep,
  onlyReads,
  stepsOf,
  unitsOf,
  warmUpOf,
  type Script,
  type Step,
} from './script';
import { describeTables, type Table } from './tables';
import { noWork } from './work-counter';

export interface PlanNode {
  /** Its type, and what it scans. */
  name: string;
  rows: number;
  cost: number;
}

export interface Reading extends Execution {
  /** The backend's peak. */
  memory: number;
  /** Of all tables and indexes afterwards, if the timed steps write. */
  size: number;
  index_size: number;
  plan?: PlanNode[];
}

export interface Trial {
  script: Script;
  /** Nothing if the setup did not run to its end on both sides. */
  timed?: Both<Reading>;
  /** The units of the setup, as far as they ran. None if the data was there already. */
  loads: { unit: Step[]; executions: Both<Execution> }[];
  /** On the dearer side. */
  loadPasses: number;
  /** About the milliseconds that it takes, by its counts alone, so that choices which go by it repeat. */
  cost: number;
  /** The same, without its load if the data was there already. */
  spent: number;
}

/** In passes. */
export interface Budget {
  load: number;
  timed: number;
}

export interface Comparer {
  /** With `explains`, it also gives the plans. */
  compare(script: Script, budget: Budget, explains?: boolean): Promise<Trial>;
  /** Those of the script that was compared last. */
  tables(script: Script): Promise<Table[]>;
  /** To be called by whoever else uses the lab. */
  forget(): void;
  /** Starts the servers anew if their catalogs may have come to differ, and says whether it did. */
  realign(): Promise<boolean>;
}

export const PASSES_PER_MS = 300_000;
const [DATABASE_MS, SESSION_MS, STATEMENT_MS] = [12, 8, 0.15];
const SIZES = `SELECT coalesce(sum(pg_relation_size(oid)), 0)::float8 AS size,
    coalesce(sum(pg_relation_size(oid)) FILTER (WHERE relkind = 'i'), 0)::float8 AS index_size
  FROM pg_class WHERE oid >= 16384 AND relkind IN ('r', 'i', 't', 'm')`;

interface Loaded {
  key: string;
  starts: number;
  variables: Both<Variables>;
  passes: number;
  cost: number;
}

export function comparerOn(lab: Lab): Comparer {
  let loaded: Loaded | undefined;
  /** The sides' catalogs differ, once they have been stopped at different places. */
  let mustRenew = false;
  /** The lab's start in which that last happened. A new database mends neither the shared catalogs nor the next OID. */
  let driftedIn: number | undefined;

  async function load(script: Script, budget: number): Promise<Omit<Trial, 'script'>> {
    const units = unitsOf(script.setup);
    const done: Both<Execution[]> = [[], []];
    const results = await lab.onBoth(async (server, side) => {
      const session = await sessionOn(
        server,
        await server.empty(isPlain(script), mustRenew),
        script.variables,
      );
      for (const unit of units) {
        const execution = await session.execute(unit, budget - sum(done[side].map(({ passes }) => passes)));
        done[side].push(execution);
        if (execution.ending) return undefined;
      }
      return session.variables;
    });
    for (const [side, result] of results.entries()) {
      if (result instanceof Lost) done[side]?.push(lostIn(result, budget));
    }
    const loads = units.flatMap((unit, index) => {
      const [base, patch] = both(done, (all) => all[index]);
      return base && patch ? { unit, executions: [base, patch] as Both<Execution> } : [];
    });
    mustRenew = done.flat().some(({ ending }) => ending?.kind === 'over');
    if (mustRenew) driftedIn = lab.starts;
    const passes = Math.max(...both(done, (all) => sum(all.map((each) => each.passes))));
    const cost = DATABASE_MS * (isPlain(script) ? 1 : 7) + Math.max(...both(done, costOf));
    const isWhole = results.every((result) => result && !(result instanceof Lost));
    const variables = results as Both<Variables>;
    loaded = isWhole ? { key: dataKeyOf(script), starts: lab.starts, variables, passes, cost } : undefined;
    return { loads, loadPasses: passes, cost, spent: cost };
  }

  return {
    async compare(script, budget, explains) {
      const kept = loaded?.key === dataKeyOf(script) && loaded.starts === lab.starts ? loaded : undefined;
      const setup = kept
        ? { loads: [], loadPasses: kept.passes, cost: kept.cost, spent: 0 }
        : await load(script, budget.load);
      if (!loaded) return { script, ...setup };
      const { variables } = loaded;
      const results = await lab.onBoth((server, side) =>
        measure(
          server,
          { ...script, variables: { ...variables[side], ...script.variables } },
          budget,
          explains,
        ),
      );
      const timed = both(results, (result) =>
        result instanceof Lost ? lostIn(result, budget.timed) : result.reading,
      );
      const cost = SESSION_MS + Math.max(...both(results, (result) => result.cost));
      const isChanged =
        timed.some(({ wal }) => wal > 0) || [...script.before, ...script.timed].some(mayWrite);
      mustRenew ||= isChanged && timed.some(({ ending }) => ending?.kind === 'over');
      if (mustRenew) driftedIn = lab.starts;
      if (isChanged || results.some((result) => result instanceof Lost)) loaded = undefined;
      return { script, ...setup, timed, cost: setup.cost + cost, spent: setup.spent + cost };
    },
    async tables(script) {
      const named = [...script.timed, ...script.before].flatMap((step) => meaningOfStep(step).relations);
      const [tables] = await lab.onBoth(async (server) => {
        await using connection = await server.connect();
        return await describeTables(connection.client, named);
      });
      return tables instanceof Lost ? [] : tables;
    },
    forget: () => (loaded = undefined),
    async realign() {
      if (driftedIn !== lab.starts) return false;
      await lab[Symbol.asyncDispose]();
      [loaded, driftedIn] = [undefined, undefined];
      return true;
    },
  };
}

const isOfSchema =
  named(`SelectStmt InsertStmt UpdateStmt DeleteStmt MergeStmt CopyStmt ExplainStmt CreateStmt
  CreateTableAsStmt IndexStmt ViewStmt CreateFunctionStmt CreateTrigStmt CreateStatsStmt AlterTableStmt VacuumStmt
  TruncateStmt ReindexStmt ClusterStmt DropStmt VariableSetStmt TransactionStmt PrepareStmt ExecuteStmt CallStmt
  CreateSeqStmt AlterSeqStmt CompositeTypeStmt CreateEnumStmt CreateDomainStmt CreateRangeStmt RuleStmt LockStmt
  RefreshMatViewStmt CreatePolicyStmt DeclareCursorStmt FetchStmt ClosePortalStmt`);

function isPlain(script: Script): boolean {
  return stepsOf(script).every(({ sql }) => isOfSchema(meaningOfStep({ sql }).type ?? ''));
}

function mayWrite(step: Step): boolean {
  const { writes, verb } = meaningOfStep(step);
  return writes === 'yes' && !['prepare', 'set', 'begin', 'commit'].includes(verb);
}

async function measure(
  server: CountingServer,
  script: Script,
  budget: Budget,
  explains?: boolean,
): Promise<{ reading: Reading; cost: number }> {
  const { probe } = server.ready;
  await using connection = await server.connect();
  const session = await sessionOn(server, connection, script.variables);
  const before = [...script.before, ...warmUpOf(script)];
  const executions = before.length > 0 ? [await session.execute(before, budget.load)] : [];
  for (let left = onlyReads(script) ? 2 : 1; left > 0 && !executions.at(-1)?.ending; left--) {
    probe.reset({ seedsStatements: true });
    executions.push(await session.execute(script.timed, budget.timed));
    // What a function has written cannot be written again.
    if (executions.at(-1)?.byFunction.has('XactLogCommitRecord')) break;
  }
  const last = executions.at(-1) as Execution;
  const reading: Reading = { ...last, memory: probe.read().allocatedBytes, size: 0, index_size: 0 };
  if (last.wal > 0 && !last.ending) {
    const { rows } = await session.connection.client.query<object>(SIZES).catch(() => ({ rows: [] }));
    Object.assign(reading, rows[0]);
  }
  if (explains) reading.plan = await planOf(session, script);
  return { reading, cost: costOf(executions) };
}

/** Of the last timed step that has one. */
async function planOf(
  { connection, variables }: Session,
  { timed }: Script,
): Promise<PlanNode[] | undefined> {
  const step = timed.findLast((each) => meaningOfStep(each).hasPlan && !each.ending);
  if (!step) return undefined;
  const text = `EXPLAIN ${splitExplain(filled(step.sql, variables))[1]}`;
  const { rows } = await connection.client
    .query<string[]>({ text, rowMode: 'array' })
    .catch(() => ({ rows: [] }));
  return nodesOf(readPlan(rows.map(([line = '']) => line))).map(({ text, rows = 0, cost = 0 }) => ({
    name: text.replace('->', '').trim(),
    rows,
    cost,
  }));
}

export function isWhole({ timed }: Trial): boolean {
  return !!timed?.every(({ ending }) => !ending);
}

/** The steps of its setup on which both sides raised an error. */
export function refusedIn({ loads }: Trial): Step[] {
  return loads.flatMap(({ unit, executions }) =>
    executions.every(({ ending }) => ending?.kind === 'error') ? unit : [],
  );
}

export function costOf(executions: Execution[]): number {
  return sum(executions.map(({ passes, statements }) => passes / PASSES_PER_MS + statements * STATEMENT_MS));
}

export function lostIn({ ending }: Lost, passes: number): Reading {
  return { ...noWork(), passes, rows: '', statements: 0, memory: 0, size: 0, index_size: 0, ending };
}
