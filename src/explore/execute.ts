/** Sends a candidate's steps to one side, as psql would, and counts what they cost. */
import path from 'node:path';
import { range } from 'es-toolkit';
import { sum } from '../model/collections';
import type { Connection } from '../postgres/connection';
import { SET_SEED } from '../postgres/load';
import { readTranscript } from '../postgres/transcript';
import { exchange, type WireStatement } from '../postgres/wire';
import { variablesIn, type Variables } from '../workload/statements';
import type { CountingServer } from './counting-server';
import { COUNTER, filled, meaningOfStep, statementOf, type Step } from './script';
import type { Work } from './work-counter';

/** Why steps did not run to their end. `over`: they met a limit of ours. */
export interface Ending {
  kind: 'error' | 'over' | 'crash';
  message?: string;
  code?: string;
}

export interface Execution extends Work {
  /** A digest of all rows, in any order. */
  rows: string;
  statements: number;
  ending?: Ending;
}

export interface Session {
  connection: Connection;
  /** Gets what \gset makes. */
  variables: Variables;
  execute(steps: Step[], budget: number): Promise<Execution>;
  /** For a statement that gives text, such as EXPLAIN. */
  read(sql: string, budget: number): Promise<Execution & { lines: string[] }>;
}

/** Out of memory, disk or locks; too large or too deep. */
const OF_LIMITS = /^5[34]/;
const MOST_STATEMENTS = 50_000;
const LONGEST_SQL = 2 ** 23;
/** In one statement. To quote a value can take us a hundred times its size. */
const LONGEST_VALUES = 2 ** 21;
/** In bytes. To read one long row takes us several times its size. */
const LONGEST_ANSWER = 2 ** 25;
const AS_TEXT = { getTypeParser: () => String };
const OUR_TABLES = `SELECT string_agg(oid::regclass::text, ', ') AS names FROM pg_class
  WHERE oid >= 16384 AND relkind IN ('r', 'p', 'm') AND NOT relispartition AND relpersistence <> 't'`;

class Ended extends Error {
  constructor(readonly ending: Ending) {
    super();
  }
}

async function* limited(answer: AsyncIterable<Buffer>): AsyncIterable<Buffer> {
  let bytes = 0;
  for await (const chunk of answer) {
    if ((bytes += chunk.length) > LONGEST_ANSWER) throw new Ended({ kind: 'over' });
    yield chunk;
  }
}

/** A connection that is lost is thrown. */
export async function sessionOn(
  { counter, ready }: CountingServer,
  connection: Connection,
  given: Variables,
): Promise<Session> {
  const { client, socket } = connection;
  const variables = { ...given };
  await client.query(SET_SEED);
  let [digests, statements] = [[] as string[], 0];

  function fill(sql: string): string {
    const values = variablesIn(statementOf(sql)).map((name) => variables[name]?.length ?? 0);
    if (sum(values) > LONGEST_VALUES) throw new Ended({ kind: 'over' });
    return filled(sql, variables);
  }
  async function send(wire: WireStatement[]): Promise<void> {
    if (statements + wire.length > MOST_STATEMENTS || wire.some(({ sql }) => sql.length > LONGEST_SQL)) {
      throw new Ended({ kind: 'over' });
    }
    if (wire.length === 0) return;
    statements += wire.length;
    const sent = await exchange(socket, wire, 1, path.join(ready.workFolder, 'result'));
    const { error, digests: own } = await readTranscript(limited(sent.transcript));
    if (error) throw new Ended({ kind: 'error', ...error });
    digests = digests.concat(own.map(({ rows }) => rows));
  }
  async function ask(sql: string): Promise<{ rows: (string | null)[][]; fields: { name: string }[] }> {
    const most = socket.bytesRead + LONGEST_ANSWER;
    // The client would keep it all, and cannot be told to stop.
    const watch = (): unknown => socket.bytesRead > most && socket.destroy();
    socket.on('data', watch);
    return client
      .query<(string | null)[]>({ text: sql, rowMode: 'array', types: AS_TEXT })
      .catch((error: unknown) => {
        if (!(error instanceof Error && 'severity' in error && error.severity === 'ERROR')) throw error;
        throw new Ended({ kind: 'error', message: error.message, code: String(Reflect.get(error, 'code')) });
      })
      .finally(() => socket.off('data', watch));
  }
  async function sendOne(step: Step): Promise<void> {
    const sql = fill(step.sql);
    const { type, relations } = meaningOfStep(step);
    if (step.ending === 'gexec') {
      return send((await ask(sql)).rows.flat().flatMap((text) => (text ? { sql: text } : [])));
    }
    if (step.ending === 'gset') {
      const { rows, fields } = await ask(sql);
      for (const [index, { name }] of fields.entries()) variables[name] = rows[0]?.[index] ?? '';
    } else if (type === 'VacuumStmt' && relations.length === 0) {
      // The catalogs would take longer than all the rest.
      const [[names] = []] = (await ask(OUR_TABLES)).rows;
      if (names) await send([{ sql: `${sql} ${names}` }]);
    } else await send([{ sql, copyData: step.copyData }]);
  }
  async function sendAll(steps: Step[]): Promise<void> {
    for (let at = 0; at < steps.length;) {
      const { times } = steps[at] as Step;
      if (!times) {
        await sendOne(steps[at++] as Step);
        continue;
      }
      const texts: string[] = [];
      while (steps[at]?.times === times) texts.push(fill((steps[at++] as Step).sql));
      const counts = range(Math.min(Number(variables[times]), MOST_STATEMENTS + 1));
      await send(
        counts.flatMap((count) => texts.map((sql) => ({ sql: sql.replaceAll(COUNTER, `${count}`) }))),
      );
    }
  }
  async function counted(budget: number, work: () => Promise<unknown>): Promise<Execution> {
    [digests, statements] = [[], 0];
    counter.allow(budget);
    const ending = await work().then(
      () => undefined,
      (error: unknown) => (error instanceof Ended ? error.ending : Promise.reject(error as Error)),
    );
    const wasStopped = counter.isOver() || OF_LIMITS.test(ending?.code ?? '');
    const taken = await counter.take(connection);
    const isOver = wasStopped || taken.passes > budget;
    return {
      ...taken,
      // How far it got before it was stopped is a matter of chance.
      passes: isOver ? Math.max(budget, 0) : taken.passes,
      rows: digests.join(),
      statements,
      ending: isOver ? { kind: 'over' } : ending,
    };
  }
  await counter.take(connection);
  return {
    connection,
    variables,
    execute: (steps, budget) => counted(budget, () => sendAll(steps)),
    async read(sql, budget) {
      let rows: (string | null)[][] = [];
      const execution = await counted(budget, async () => ({ rows } = await ask(fill(sql))));
      return { ...execution, lines: rows.map(([line]) => line ?? '') };
    },
  };
}
