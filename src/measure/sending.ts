/** A workload's statements on one session, with errors that name the file's lines. */
import { messageOf, RunError } from '../model/errors';
import type { Connection } from '../postgres/connection';
import { readTranscript, type Transcript } from '../postgres/transcript';
import { exchange, type WireStatement } from '../postgres/wire';
import type { Statement } from '../workload/lexer';
import { sqlOf, type Variables } from '../workload/statements';

export interface Sent {
  elapsedMs: number;
  inTransaction: boolean;
  /** Only when asked for, so that this can wait until the clock has stopped. */
  readOutput(): Promise<Transcript>;
}

export interface Sender {
  session: Connection;
  variables: Variables;
  fileName: string;
  /** The file of a \copy. */
  readFile(name: string): Promise<Buffer>;
  /** For answers that are too long to keep in memory. */
  spool: string;
  /** Is given the rows of whatever output is read. */
  onRow?: (statement: Statement, text: string) => void;
}

export function failureAt({ fileName }: Sender, line: number | undefined, problem: string): RunError {
  return new RunError(`${fileName}:${line ?? 0}: ${problem}`);
}

export async function sendStatements(
  sender: Sender,
  statements: Statement[],
  times = 1,
  keepsAnswers = true,
): Promise<Sent> {
  const wire: WireStatement[] = [];
  for (const statement of statements) {
    const { copyData, copyFile } = statement;
    wire.push({
      sql: sqlOf(statement, sender.variables),
      copyData: copyFile ? await readCopyFile(sender, statement) : copyData,
    });
  }
  const { elapsedMs, transcript, failedIndex, inTransaction } = await exchange(
    sender.session.socket,
    wire,
    times,
    sender.spool,
    keepsAnswers,
  );
  if (failedIndex !== undefined) {
    const { message = 'failed', position = 1 } = (await readTranscript(transcript)).error ?? {};
    const above = [...(wire[failedIndex]?.sql ?? '')]
      .slice(0, position - 1)
      .filter((letter) => letter === '\n');
    throw failureAt(sender, (statements[failedIndex]?.line ?? 0) + above.length, message);
  }
  const { onRow } = sender;
  const tell = onRow && ((index: number, text: string): void => onRow(statements[index] as Statement, text));
  return { elapsedMs, inTransaction, readOutput: () => readTranscript(transcript, tell) };
}

async function readCopyFile(sender: Sender, { copyFile = '', line }: Statement): Promise<Buffer> {
  return sender
    .readFile(copyFile)
    .catch((error: unknown) => Promise.reject(failureAt(sender, line, messageOf(error))));
}

type Row = (string | null)[];
const AS_TEXT = { getTypeParser: () => String };

/** With `tooMany`, the statement must give one row. At a second, this ends the session and throws that. */
export async function rowsOf(sender: Sender, statement: Statement, tooMany?: Error): Promise<Row[]> {
  const { default: pg } = await import('pg');
  const { client, socket } = sender.session;
  const config = { text: sqlOf(statement, sender.variables), rowMode: 'array', types: AS_TEXT };
  const rows: Row[] = [];
  return new Promise((resolve, reject) => {
    client
      .query(new pg.Query<Row>(config))
      .on('row', (row) => {
        if (!tooMany || rows.length === 0) return void rows.push(row);
        reject(tooMany);
        socket.destroy();
      })
      .on('error', (error) => reject(failureAt(sender, statement.line, messageOf(error))))
      .on('end', () => resolve(rows));
  });
}

/** With what each \gexec stands for in its place. Making the statements is not timed. */
export async function expandGenerators(sender: Sender, statements: Statement[]): Promise<Statement[]> {
  const expanded: Statement[] = [];
  for (const statement of statements) {
    if (!statement.isGenerator) {
      expanded.push(statement);
      continue;
    }
    const texts = (await rowsOf(sender, statement)).flat().filter((text) => text !== null);
    if (texts.length === 0) {
      throw failureAt(sender, statement.line, 'this gives \\gexec no statement to run.');
    }
    for (const text of texts) {
      expanded.push({ ...statement, isGenerator: false, isGenerated: true, parts: [text] });
    }
  }
  return expanded;
}
