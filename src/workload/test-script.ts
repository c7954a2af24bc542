/** One of PostgreSQL's own test scripts, as statements that can be sent without psql. */
import { named, wordsIn } from '../sql/functions';
import { describe, type Meaning } from '../sql/meaning';
import { lex, type Statement } from './lexer';
import { sqlOf, type Variables } from './statements';

export interface TestStatement {
  file: string;
  line: number;
  sql: string;
  /** Where the SQL would make a poor one. */
  title?: string;
  meaning: Meaning;
  copyData?: string;
  /** In the suite's folder. What it holds belongs in `copyData`. */
  dataFile?: string;
}

const SUITE = '<suite>';
const FROM_SUITE = new RegExp(String.raw`\bfrom\s+'(?:${SUITE}/|(?=data/))([^']+)'`, 'i');
const isTypeLeftOut = named(
  `AlterSystemStmt *dbStmt AlterDatabase* *TableSpace*Stmt *SubscriptionStmt CheckPointStmt`,
);
const isWordLeftOut = named('system database tablespace subscription checkpoint copy');
const isCallLeftOut = named('pg_sleep* pg_terminate_backend pg_cancel_backend lo_import lo_export dblink*');

/** A statement that needs one of psql's commands other than \set and those of `sqlFor` will fail. */
export function readTestScript(file: string, text: string): TestStatement[] {
  const variables: Variables = { abs_srcdir: SUITE };
  const statements: TestStatement[] = [];
  function add(piece: Statement, line: number): void {
    const given = sqlOf(piece, variables);
    const dataFile = describe(given).file === undefined ? undefined : FROM_SUITE.exec(given)?.[1];
    const sql = dataFile ? given.replace(FROM_SUITE, 'FROM STDIN') : given;
    const meaning = describe(sql);
    if (isLeftOut(meaning, wordsIn(sql))) return;
    statements.push({ file, line, sql, meaning, copyData: piece.copyData, dataFile });
  }
  for (const piece of lex(text.replace(/\r\n?/g, '\n'), file)) {
    if (piece.kind === 'statement') add(piece, piece.line);
    if (piece.kind !== 'meta') continue;
    const [, command = '', rest = ''] = /^\\(\w+\+?)\s*(.*)/.exec(piece.text) ?? [];
    const asSql = sqlFor(command, rest.trim());
    const [statement] = asSql ? lex(asSql, file) : [];
    if (statement?.kind === 'statement') add(statement, piece.line);
    if (command !== 'set') continue;
    const [name = '', ...parts] = rest.match(/'[^']*'|[^\s']+/g) ?? [];
    variables[name] = parts
      .map((part) => (part.startsWith(':') ? (variables[part.slice(1)] ?? part) : part.replaceAll("'", '')))
      .join('');
  }
  return statements;
}

/** These wait, or reach beyond the database. Of new syntax, only the words can tell. */
function isLeftOut({ verb, type, file }: Meaning, words: string[]): boolean {
  if (isTypeLeftOut(type ?? '') || file !== undefined || words.some(isCallLeftOut)) return true;
  const isTwoPhase = type === 'TransactionStmt' && verb === 'other';
  return isTwoPhase || (verb === 'unknown' && words.slice(0, 2).some(isWordLeftOut));
}

/** What the server does for those of psql's commands that reconnect, load data or show a definition. */
function sqlFor(command: string, rest: string): string | undefined {
  if (command === 'c') return 'DISCARD ALL';
  if (command === 'copy') return FROM_SUITE.test(rest) ? `COPY ${rest}` : undefined;
  if (!/^[\w.]+$/.test(rest)) return undefined;
  if (command === 'sf') return `SELECT pg_get_functiondef('${rest}'::regproc)`;
  return command === 'sv' || command === 'd+'
    ? `SELECT pg_get_viewdef('${rest}'::regclass, true)`
    : undefined;
}
