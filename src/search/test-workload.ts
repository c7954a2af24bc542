/** Makes an ordinary workload of one statement of a test. */
import path from 'node:path';
import { clamp } from 'es-toolkit';
import { withReadyServer } from '../measure/ready-server';
import type { ReadyServer, Rig, ServerSpec } from '../measure/server-spec';
import { sum } from '../model/collections';
import { readTranscript } from '../postgres/transcript';
import { exchange } from '../postgres/wire';
import { madePermanent } from '../sql/edit';
import { describe } from '../sql/meaning';
import { parseWorkload, type Workload } from '../workload/parse';
import { scripted } from '../workload/statements';
import { neededFor, rewritten, type TriedStatement } from '../workload/test-history';
import type { TestStatement } from '../workload/test-script';
import { withMarker } from '../workload/variants';
import { send } from './test-statements';

type Sql = Pick<TestStatement, 'sql' | 'copyData'>;

const SAMPLE_MS = 400;
const LONGEST_SAMPLE_MS = 1000;
const MOST_REPEATS = 5000;
const TRIES = 4;
const CONNECTIONS = 100;
/** A timeout, a transaction that had failed before, and the ASSERT that `catching` adds. */
const NOT_ITS_OWN = ['57014', '25P02', 'P0004'];

/** `spec` is the base's, on no data. Nothing if the statement fails there, or does not give the same rows each time. */
export async function workloadOf(
  rig: Rig,
  spec: ServerSpec,
  history: TriedStatement[],
  index: number,
): Promise<Workload | undefined> {
  const statement = history[index] as TriedStatement;
  const needed = neededFor(history.slice(0, index), [statement]).map((each) => ({
    ...each,
    // Each sample has a session of its own.
    sql: madePermanent(each.sql) ?? each.sql,
  }));
  const cursors = needed.filter(({ meaning }) => meaning.verb === 'declare');
  return withReadyServer(rig, spec, async (ready) => {
    const setup = [];
    for (const each of needed.filter((other) => !cursors.includes(other))) {
      if ((await send(ready.session, each)).failedIndex === undefined) setup.push(each);
    }
    const undone = [{ sql: 'BEGIN' }, ...cursors, statement, { sql: 'ROLLBACK' }];
    const onlyReads = statement.meaning.writes !== 'yes' && (await runsReadOnly(ready, statement));
    // A statement such as VACUUM cannot be in a transaction.
    for (const measure of onlyReads ? [[statement], undone] : [undone, [statement]]) {
      const ms = await steadyTime(ready, measure);
      if (ms !== undefined) return write(statement, setup, [], measure, ms);
    }
    return undefined;
  });
}

/** For a statement that took a server down, whether or not it can be timed. */
export function workloadAsItRan(history: TriedStatement[], index: number): Workload {
  const statement = history[index] as TriedStatement;
  const needed = neededFor(history.slice(0, index), [statement]);
  return write(statement, [], needed, [statement], SAMPLE_MS);
}

/** A SELECT can call a function that writes, and must then not be tried for good. */
async function runsReadOnly({ session }: ReadyServer, statement: Sql): Promise<boolean> {
  await send(session, { sql: 'BEGIN READ ONLY' });
  const { failedIndex } = await send(session, statement);
  await send(session, { sql: 'ROLLBACK' });
  return failedIndex === undefined;
}

/** For code that runs once in a session, as what fills a cache does. */
export function inNewSessions({ name, text }: Workload): Workload {
  return parseWorkload({
    name: `${name}_first`,
    text: text
      .replace(/^-- @title +/m, '$&In a new session: ')
      .replace(/^-- @repeat.*\n/m, '')
      .replace(/^-- @measure$/m, `-- @pgbench reconnect transactions=${CONNECTIONS}`),
  });
}

/** For code that only an error runs: a statement that succeeds if this one fails as it did, and not otherwise. */
export function catching(step: TriedStatement): TestStatement | undefined {
  const { sql, errorCode, copyData } = step;
  if (!errorCode || NOT_ITS_OWN.includes(errorCode) || copyData !== undefined) return undefined;
  const block = [
    'DO $test$',
    'BEGIN',
    `  EXECUTE $statement$${sql}\n  $statement$;`,
    "  ASSERT false, 'the statement was meant to fail';",
    `EXCEPTION WHEN SQLSTATE '${errorCode}' THEN`,
    '  NULL;',
    'END $test$',
  ];
  return { ...rewritten(step, block.join('\n')), title: `Failing: ${sql}` };
}

/** A patch that makes the statement far slower must not leave too little time for a verdict. */
export function fitRepeats(workload: Workload, patchedMs: number): Workload {
  const most = repeatsIn(LONGEST_SAMPLE_MS, patchedMs);
  return most < (workload.repeat ?? 0) ? withMarker(workload, `repeat  ${most}`) : workload;
}

function repeatsIn(sampleMs: number, executionMs: number): number {
  return clamp(Number(Math.ceil(sampleMs / executionMs).toPrecision(1)), 2, MOST_REPEATS);
}

async function steadyTime({ session, workFolder }: ReadyServer, measure: Sql[]): Promise<number | undefined> {
  const [results, times] = [new Set<string>(), [] as number[]];
  while (times.length < TRIES) {
    const sent = await exchange(session.socket, measure, 1, path.join(workFolder, 'result'));
    const { digests } = await readTranscript(sent.transcript);
    if (sent.inTransaction) await send(session, { sql: 'ROLLBACK' });
    results.add(digests.map(({ rows }) => rows).join());
    const isExplain = measure.some(({ sql }) => describe(sql).verb === 'explain');
    if (sent.failedIndex !== undefined || (results.size > 1 && !isExplain)) return undefined;
    times.push(sent.elapsedMs);
  }
  return sum(times.slice(1)) / (TRIES - 1);
}

function write(
  { file, line, sql, title = sql }: TestStatement,
  setup: Sql[],
  before: Sql[],
  measure: Sql[],
  ms: number,
): Workload {
  const section = (statements: Sql[]): string[] => statements.map((each) => scripted(each.sql, each));
  const summary = title.replace(/\s+/g, ' ');
  const suite = /^contrib\/([^/]+)/.exec(file)?.[1];
  const script = path.basename(file, '.sql');
  const text = [
    `-- @title   ${summary.length > 60 ? `${summary.slice(0, 59)}…` : summary}`,
    `-- @from    ${file}:${line}`,
    '-- @kind    cpu',
    '-- @size    small',
    `-- @repeat  ${repeatsIn(SAMPLE_MS, ms)}`,
    '',
    '-- @setup',
    "-- This is the test's own data, whatever the size. To scale it up, add :rows rows here, and run it less often.",
    ...section(setup),
    '',
    ...(before.length > 0 ? ['-- @before', ...section(before), ''] : []),
    '-- @measure',
    ...section(measure),
    '',
  ].join('\n');
  const name = ['test', suite === script ? undefined : suite, script, line].filter(Boolean).join('_');
  return parseWorkload({ name: name.replace(/\W/g, '_'), text });
}
