/** What went wrong with a server, and on which statement. */
import { setTimeout as sleep } from 'node:timers/promises';
import { Fault, InputError, messageOf, OutOfRoom, RunError } from '../model/errors';
import type { Blame } from '../model/outcome';
import { connect } from './connection';
import type { Installation } from './installation';
import { lastOf, type ServerLog } from './server-log';

export const CRASH = /was terminated by (signal|exception)|PANIC: /;
/** A backend that calls exit() takes the server down as one that is killed does. */
const BAD_EXIT = /exited with exit code (?!1\b)\d/;
const COMPLAINT =
  /^(?!.*(postmaster has commanded|In a moment you should))(TRAP|setpriv|bwrap|postgres:|.*((ERROR|FATAL|PANIC|DETAIL|HINT): |terminated by|exited with))/;
const PREFIX = /^\S+ \S+ \S+ \[\d+\] /;
const CULPRIT = /^\S+ \S+ \S+ \[\d+\] (STATEMENT: +|DETAIL: +Failed process was running: )/;
const FULL_DISK = /No space left on device|Disk quota exceeded| free, and .* needs about /;
const LONGEST_STATEMENT = 2000;
const ANSWER_MS = 1000;

/** `error` is what our own work on the server met. */
export function faultOf(error: unknown, log: ServerLog, hasDied: boolean, killedBy: string | null): unknown {
  if (error instanceof InputError || (error instanceof RunError && error.constructor !== RunError)) {
    return error;
  }
  const relevant = lastOf(log.lines(COMPLAINT), 8);
  if (relevant.length === 0 && !hasDied) return error;
  const excerpt = (relevant.length > 0 ? relevant : lastOf(log.lines(/./), 3))
    .map((line) => `  ${line.replace(PREFIX, '').slice(0, 300)}`)
    .join('\n');
  const cause = killedBy ? `the postmaster was killed by ${killedBy}` : messageOf(error);
  const message = `${cause}\nServer log:\n${excerpt}`;
  if (FULL_DISK.test(message)) return new RunError(message);
  const hasCrashed = hasDied || relevant.some((line) => CRASH.test(line) || BAD_EXIT.test(line));
  return new Fault(message, hasCrashed ? 'crash' : 'error', lastFailedStatement(log));
}

/** Nothing for our own exceptions, for what the user gave us and for a full disk, which are no fault of a side's. */
export function blameOf(error: unknown): Blame | undefined {
  if (error instanceof Fault) return { kind: error.kind, statement: error.statement };
  if (error instanceof OutOfRoom) return undefined;
  return error instanceof RunError && !FULL_DISK.test(error.message) ? { kind: 'error' } : undefined;
}

/** The log indents a message's further lines with a tab. */
function lastFailedStatement(log: ServerLog): string | undefined {
  let [statement, isOpen]: [string | undefined, boolean] = [undefined, false];
  for (const line of log.lines(/^/)) {
    isOpen = CULPRIT.test(line) || (isOpen && line.startsWith('\t'));
    if (!isOpen) continue;
    const text: string = line.startsWith('\t') ? `${statement}\n${line.slice(1)}` : line.replace(CULPRIT, '');
    statement = text.slice(0, LONGEST_STATEMENT);
  }
  return statement;
}

/** Nothing if the server is too far gone to say. */
export function longestRunningStatement(server: Installation): Promise<string | undefined> {
  async function ask(): Promise<string | undefined> {
    await using monitor = await connect(server, 'postgres');
    const { rows } = await monitor.client.query<{ query: string }>(
      `SELECT query FROM pg_stat_activity
       WHERE state = 'active' AND backend_type = 'client backend' AND pid <> pg_backend_pid()
       ORDER BY query_start LIMIT 1`,
    );
    return rows[0]?.query;
  }
  return Promise.race([ask().catch(() => undefined), sleep(ANSWER_MS, undefined, { ref: false })]);
}
