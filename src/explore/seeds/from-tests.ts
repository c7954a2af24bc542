/** Runs one of the tree's test scripts on both sides in step, and makes candidates of its most telling statements. */
import { once, sortBy } from 'es-toolkit';
import { madePermanent } from '../../sql/edit';
import { neededFor, standsAlone, type TriedStatement } from '../../workload/test-history';
import type { TestStatement } from '../../workload/test-script';
import { costOf } from '../compare';
import type { Execution } from '../execute';
import { gather, type Fragments } from '../fragments';
import { both, type Both, type Lab } from '../lab';
import type { Pool } from '../pool';
import { isOfSession, meaningOfStep, type Script, type Step } from '../script';
import { KINDS, type Signal } from '../signals';
import { sit } from '../sitting';
import type { Specimens } from '../stress/specimens';

export interface TestSeeding {
  lab: Lab;
  pool: Pool;
  /** These two get the statements that come near the patch. */
  fragments: Fragments;
  specimens: Specimens;
  signalsOf(script: Script, executions: Both<Execution>): Signal[];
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
  const history: TriedStatement[] = [];
  const best = new Map<string, Signal & { index: number }>();
  const fatal: number[] = [];
  await using sitting = await sit(seeding.lab, 'empty');
  for (const [index, statement] of statements.entries()) {
    const own = { origin: file, variables: {}, setup: [], before: [], timed: [stepOf(statement)] };
    const readings = await sitting.run(own.timed, STATEMENT_PASSES);
    const [base, patch] = readings;
    const { sql, meaning } = statement;
    history.push({ ...statement, hasFailed: !!base.ending });
    if (sitting.isLost && patch.ending && (!base.ending || base.ending.kind === 'error')) fatal.push(index);
    if (sitting.isLost || !(await seeding.goesOn(costOf([base])))) break;
    if (statement.file !== file || !standsAlone(statement) || meaning.type === 'CreateExtensionStmt') {
      continue;
    }
    // One that is refused stands next to a limit.
    const signals = seeding.signalsOf(
      own,
      both(readings, (each) => ({ ...each, ending: undefined })),
    );
    const script = once(() => scriptOf(history, index));
    seeding.specimens.add({ origin: file, sql, meaning, script, spent: 0 }, signals);
    if (base.ending) continue;
    if (base.blocks.size > 0) gather(seeding.fragments, sql);
    for (const signal of seeding.pool.newsIn(
      patch.ending ? seeding.signalsOf(own, readings) : signals,
      own,
      Infinity,
    )) {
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
