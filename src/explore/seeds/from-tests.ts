/** Runs one of the tree's test scripts on both sides in step, and makes candidates of its most telling statements. */
import { sortBy } from 'es-toolkit';
import { madePermanent } from '../../sql/edit';
import { neededFor, standsAlone, type TriedStatement } from '../../workload/test-history';
import type { TestStatement } from '../../workload/test-script';
import { costOf } from '../compare';
import { sessionOn, type Execution, type Session } from '../execute';
import { gather, type Fragments } from '../fragments';
import { Lost, type Both, type Lab } from '../lab';
import { isOfSession, meaningOfStep, type Script, type Step } from '../script';
import { KINDS, type Signal } from '../signals';

export interface TestSeeding {
  lab: Lab;
  /** Gets those of the statements that come near the patch. */
  fragments: Fragments;
  /** Those of a statement's signals that the pool has not bettered. */
  newsOf(script: Script, executions: Both<Execution>): Signal[];
  /** Told of each statement, with its cost. The script ends where this gives false. */
  goesOn(cost: number): Promise<boolean> | false;
}

const STATEMENT_PASSES = 2e8;
const MOST_SEEDS = 8;

export interface TestSeed {
  script: Script;
  /** The keys of the patch's blocks that it ran in its test. */
  blocks: string[];
}

/** Only statements of `file` become seeds. The others lead up to them. */
export async function seedsIn(
  seeding: TestSeeding,
  statements: TestStatement[],
  file: string,
): Promise<TestSeed[]> {
  const { lab } = seeding;
  const sessions: Session[] = [];
  const history: TriedStatement[] = [];
  const best = new Map<string, Signal & { index: number }>();
  const fatal: number[] = [];
  const opened = await lab.onBoth(async (server, side) => {
    sessions[side] = await sessionOn(server, await server.empty(false), {});
  });
  for (const [index, statement] of opened.some(Boolean) ? [] : statements.entries()) {
    const timed = [stepOf(statement)];
    const [base, patch] = await lab.onBoth((_, side) =>
      (sessions[side] as Session).execute(timed, STATEMENT_PASSES),
    );
    history.push({ ...statement, hasFailed: base instanceof Lost || !!base.ending });
    if (patch instanceof Lost && !(base instanceof Lost)) fatal.push(index);
    if (base instanceof Lost || patch instanceof Lost || !(await seeding.goesOn(costOf([base])))) break;
    if (
      statement.file !== file ||
      !standsAlone(statement) ||
      statement.meaning.type === 'CreateExtensionStmt' ||
      base.ending
    ) {
      continue;
    }
    if (base.blocks.size > 0) gather(seeding.fragments, statement.sql);
    for (const signal of seeding.newsOf({ origin: file, variables: {}, setup: [], before: [], timed }, [
      base,
      patch,
    ])) {
      if (signal.value > (best.get(signal.key)?.value ?? -Infinity)) {
        best.set(signal.key, { ...signal, index });
      }
    }
  }

  const worths = new Map<number, number>();
  for (const { index, kind } of best.values()) {
    worths.set(index, (worths.get(index) ?? 0) + KINDS[kind].effort ** 2);
  }
  const chosen = sortBy([...worths], [([, worth]) => -worth]).map(([index]) => index);
  return [...fatal, ...chosen.slice(0, MOST_SEEDS)].map((index) => ({
    script: scriptOf(history, index),
    blocks: [...best.values()]
      .filter((each) => each.index === index && each.kind === 'changed')
      .map(({ key }) => key),
  }));
}

/** For a statement that needs what earlier ones have left in its session. Only what makes its objects stays in its setup. */
export function inOneSession(script: Script): Script {
  const at =
    script.setup.findLastIndex((step) => ['create', 'alter', 'copy'].includes(meaningOfStep(step).verb)) + 1;
  const setup = script.setup.slice(0, at);
  const earlier = script.setup.slice(at);
  const before = [...setup.filter(isOfSession), ...(earlier.length > 0 ? earlier : script.timed)];
  return { ...script, setup, before: structuredClone(before) };
}

function stepOf({ sql, copyData }: TestStatement): Step {
  return { sql: sql.trim(), copyData };
}

function scriptOf(history: TriedStatement[], index: number): Script {
  const statement = history[index] as TriedStatement;
  const needed = neededFor(history.slice(0, index), [statement]);
  const cursors = needed.filter(({ meaning }) => meaning.verb === 'declare');
  // The timed steps have a session of their own.
  const setup = needed
    .filter((each) => !cursors.includes(each))
    .map((each) => stepOf({ ...each, sql: madePermanent(each.sql) ?? each.sql }));
  const timed =
    cursors.length > 0
      ? [{ sql: 'BEGIN' }, ...[...cursors, statement].map(stepOf), { sql: 'COMMIT' }]
      : [stepOf(statement)];
  return {
    origin: statement.file,
    variables: {},
    setup,
    before: setup.filter(isOfSession).map((step) => ({ ...step })),
    timed,
  };
}
