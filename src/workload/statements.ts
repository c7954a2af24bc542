/** The sections that we send to the server ourselves, read as psql would read them. */
import { wordsIn } from '../sql/functions';
import { describe, splitExplain, UNKNOWN, type Meaning } from '../sql/meaning';
import { mayReachOutside, outsideOf, type Outside } from '../sql/outside';
import type { Command, Piece, Statement } from './lexer';

export type Variables = Record<string, string>;

// These change only what psql shows.
const DISPLAY =
  /^\\((timing|o|out|pset|[xatfCHT]|q?echo|warn|conninfo)(\s[^\\`|]*|\s.*'\s*)?|set\s+(ON_ERROR_STOP|ECHO|QUIET|VERBOSITY|SHOW_CONTEXT)\b[^\\`]*)$/;
const SEND = /^\\gx?(\s[^\\`|]*)?$/;
const COPY_COMMAND = /^\\copy\s+(\(.*\)|[^(].*?)\s+(from|to)\s+('(?:[^']|'')*'|[^\s;]+)(.*?);?$/i;
const MOST_WATCHES = 10_000;

const meanings = new WeakMap<Statement, Meaning>();

export function isDisplayOnly(piece: Piece): boolean {
  return piece.kind === 'meta' && DISPLAY.test(piece.text.trim());
}

/** A statement stands here once for each time that it is sent. `extras` are further commands that the section takes. */
export function readStatements(
  pieces: Piece[],
  fail: (line: number, problem: string) => Error,
  ...extras: ('\\!' | '\\gexec')[]
): Statement[] {
  const statements: Statement[] = [];
  for (const piece of pieces) {
    if (piece.kind === 'statement') statements.push(piece);
    if (piece.kind !== 'meta' || isDisplayOnly(piece)) continue;
    const command = piece.text.trim();
    const [name] = command.split(/\s/);
    const extra = extras.find((each) => each === name);
    if (name === '\\copy' || extra === '\\!') {
      statements.push(name === '\\copy' ? copyOf(piece, fail) : shellOf(piece));
      continue;
    }
    const isWatch = name === '\\watch';
    if (!isWatch && !extra && !SEND.test(command)) {
      throw fail(
        piece.line,
        `of psql's backslash commands, ${name} works only in @setup. Move it there, or write plain SQL.`,
      );
    }
    const count = isWatch ? Number(/\sc(?:ount)?=(\d+)/.exec(command)?.[1] ?? 0) : 1;
    if (count < 1 || count > MOST_WATCHES) {
      throw fail(
        piece.line,
        `\\watch needs a count from 1 to ${MOST_WATCHES}, such as c=5, or it would never end.`,
      );
    }
    // With nothing typed before it, psql sends the last statement again.
    const last = piece.endsStatement ? statements.pop() : statements.at(-1);
    if (!last) throw fail(piece.line, 'there is no statement in this section for it to send.');
    const sent = extra ? { ...last, isGenerator: true } : last;
    statements.push(...Array<Statement>(count).fill(sent));
  }
  return statements;
}

function shellOf({ line, start, text }: Command): Statement {
  return { kind: 'statement', line, start, parts: [text], shell: text.slice(2) };
}

/** The COPY that psql would send. What comes back is put aside, not written to the file. */
function copyOf(
  { line, start, text, copyData }: Command,
  fail: (line: number, problem: string) => Error,
): Statement {
  const [, subject, direction = '', file = '', options] = COPY_COMMAND.exec(text.trim()) ?? [];
  if (!subject || /^(program|pstdin)$/i.test(file)) {
    throw fail(line, 'outside @setup, \\copy takes a file, stdin or stdout. Let @setup write the file.');
  }
  const isFrom = direction.toLowerCase() === 'from';
  const sql = `COPY ${subject} ${isFrom ? 'FROM STDIN' : 'TO STDOUT'}${options}`;
  const copyFile =
    isFrom && copyData === undefined ? file.replace(/^'|'$/g, '').replaceAll("''", "'") : undefined;
  // psql fills no variable into this command.
  return { kind: 'statement', line, start, parts: [sql], copyData, copyFile };
}

/** As in psql, a reference to a variable that is not set stays as it is. */
export function sqlOf({ parts }: Statement, variables: Variables): string {
  const fill = (reference: string): string => {
    const [name, quote = ''] = [nameIn(reference), /['"]/.exec(reference)?.[0]];
    const value = Object.hasOwn(variables, name) ? variables[name] : undefined;
    if (value === undefined || !quote) return value ?? reference;
    const quoted = quote + value.replaceAll(quote, quote + quote) + quote;
    return quote === "'" && value.includes('\\') ? ` E${quoted.replaceAll('\\', '\\\\')}` : quoted;
  };
  return parts
    .map((part, index) => (index % 2 ? fill(part) : part))
    .join('')
    .trimEnd();
}

export function refersTo(text: string, variable: string): boolean {
  return new RegExp(String.raw`(?<!:):(['"]|\{\?)?${variable}\b`).test(text);
}

export function variablesIn({ parts }: Statement): string[] {
  return parts.filter((_, index) => index % 2).map(nameIn);
}

/** Whatever its variables hold. Nothing is known of what a generator's statements do. */
export function meaningOf(statement: Statement): Meaning {
  if (statement.isGenerator || statement.shell !== undefined) return UNKNOWN;
  const meaning = meanings.get(statement) ?? describe(withStandIns(statement));
  meanings.set(statement, meaning);
  return meaning;
}

/** A reference may be part of a slice, or stand for a name, a number, a list or an optional clause. */
function withStandIns({ parts }: Statement): string {
  if (parts.length === 1) return parts.join('');
  const filled = ['"$&"', '1', '(1)', ''].map((standIn) => {
    const fill = (part: string): string =>
      part.includes("'") ? `':${nameIn(part)}'` : `:${nameIn(part)}`.replace(/.+/, standIn);
    return parts.map((part, index) => (index % 2 ? fill(part) : part)).join('');
  });
  return [parts.join(''), ...filled].find((sql) => describe(sql).isKnown) ?? parts.join('');
}

/** The whole catalogue is read at each start, so a statement that lacks the word for something is not parsed for it. */
export function hasWord({ parts }: Statement, isWanted: (word: string) => boolean): boolean {
  return wordsIn(parts.join('')).some(isWanted);
}

export function outsideUsesOf(statement: Statement): Outside[] {
  return mayReachOutside(statement.parts.join('')) ? outsideOf(withStandIns(statement)) : [];
}

/** Its rows hold times, so they are not compared. */
export function isExplain(statement: Statement): boolean {
  return meaningOf(statement).verb === 'explain';
}

/** Only running it shows whether a function in it writes. */
export function seemsReadOnly(statement: Statement): boolean {
  return meaningOf(statement).writes !== 'yes';
}

/** What to EXPLAIN in order to see the statement's plan, if it may have one. */
export function plannedSqlOf(statement: Statement, variables: Variables): string | undefined {
  return meaningOf(statement).hasPlan ? splitExplain(sqlOf(statement, variables))[1] : undefined;
}

function nameIn(reference: string): string {
  return reference.replace(/[:'"]/g, '');
}

/** The command that gives a variable of psql's this value. */
export function assignment(name: string, value: string): string {
  const quoted = `'${value.replace(/[\\']/g, '\\$&').replaceAll('\n', '\\n')}'`;
  return `\\set ${name} ${/^[\w.-]+$/.test(value) ? value : quoted}`;
}

/** As it is written in a script for psql, with its ending and its data. */
export function scripted(
  sql: string,
  { isGenerator, copyData }: Pick<Statement, 'isGenerator' | 'copyData'> = {},
): string {
  const end = isGenerator ? '\n\\gexec' : /--[^\n]*$/.test(sql) ? '\n;' : ';';
  const data = copyData?.replace(/^\\\.\n?$/m, '').replace(/(?<=.)$/, '\n');
  return sql + end + (data === undefined ? '' : `\n${data}\\.`);
}
