/** The sections that we send to the server ourselves, read as psql would read them. */
import { lex, type Command, type Piece, type Statement } from './lexer';

export type Variables = Record<string, string>;

// These change only what psql shows.
const DISPLAY =
  /^\\((timing|o|out|pset|[xatfCHT]|q?echo|warn|conninfo)(\s[^\\`|]*|\s.*'\s*)?|set\s+(ON_ERROR_STOP|ECHO|QUIET|VERBOSITY|SHOW_CONTEXT)\b[^\\`]*)$/;
const SEND = /^\\gx?(\s[^\\`|]*)?$/;
const COPY_COMMAND = /^\\copy\s+(\(.*\)|[^(].*?)\s+(from|to)\s+('(?:[^']|'')*'|[^\s;]+)(.*?);?$/i;
const MOST_WATCHES = 10_000;
const WRITING_CTE = /\b(as|materialized)\s*\(\s*(insert|update|delete|merge)\s/i;
const READ_ONLY = /^(select|with|table|values|set|execute|copy (.* )?to stdout) /;
const PLANNED = /^(select|with|table|values|insert|update|delete|merge|execute) /;
const EXPLAIN_WORDS = /^explain (analy[sz]e )?(verbose )?/;
const EXPLAIN_CLAUSE = /^explain\s*(\(\s*(?!select\b|with\b)[^()]*\)|(analy[sz]e\b\s*)?(verbose\b)?)/i;

export function isDisplayOnly(piece: Piece): boolean {
  return piece.kind === 'meta' && DISPLAY.test(piece.text.trim());
}

/** A statement stands here once for each time that it is sent. `extra` is a further command that the section takes. */
export function readStatements(
  pieces: Piece[],
  fail: (line: number, problem: string) => Error,
  extra?: '\\!' | '\\gexec',
): Statement[] {
  const statements: Statement[] = [];
  for (const piece of pieces) {
    if (piece.kind === 'statement') statements.push(piece);
    if (piece.kind !== 'meta' || isDisplayOnly(piece)) continue;
    const command = piece.text.trim();
    const [name] = command.split(/\s/);
    if (name === '\\copy' || (name === extra && name === '\\!')) {
      statements.push(name === '\\copy' ? copyOf(piece, fail) : shellOf(piece));
      continue;
    }
    const isWatch = name === '\\watch';
    if (!isWatch && name !== extra && !SEND.test(command)) {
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
    // Nothing is known of what a generator's statements do.
    const sent = name === extra ? { ...last, isGenerator: true, outline: '' } : last;
    statements.push(...Array<Statement>(count).fill(sent));
  }
  return statements;
}

function shellOf({ line, start, text }: Command): Statement {
  return { kind: 'statement', line, start, parts: [text], outline: '', shell: text.slice(2) };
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
  const [{ outline }] = lex(sql, '\\copy') as [Statement];
  const copyFile =
    isFrom && copyData === undefined ? file.replace(/^'|'$/g, '').replaceAll("''", "'") : undefined;
  // psql fills no variable into this command.
  return { kind: 'statement', line, start, parts: [sql], outline, copyData, copyFile };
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

/** Its rows hold times, so they are not compared. */
export function isExplain({ outline }: Statement): boolean {
  return EXPLAIN_WORDS.test(outline);
}

/** Going by its words. Only running it shows whether a function in it writes. */
export function seemsReadOnly({ outline, parts }: Statement): boolean {
  return READ_ONLY.test(outline.replace(EXPLAIN_WORDS, '')) && !WRITING_CTE.test(parts.join(''));
}

/** What to EXPLAIN in order to see the statement's plan, if it has one. */
export function plannedSqlOf(statement: Statement, variables: Variables): string | undefined {
  const hasPlan = PLANNED.test(statement.outline.replace(EXPLAIN_WORDS, ''));
  return hasPlan ? sqlOf(statement, variables).replace(EXPLAIN_CLAUSE, '') : undefined;
}

/** The setting that it sets, with the value unless it is a RESET. */
export function assignmentIn(statement: Statement): { name: string; value?: string } | undefined {
  const sql = sqlOf(statement, {})
    .replace(/\s--.*/g, '')
    .trim();
  const [, name, value] =
    /^(?:re)?set\s+(?:session\s+|local\s+)?"?([\w.$]+)"?(?:(?:\s*=|\s+to\b)\s*([^]+))?$/i.exec(sql) ?? [];
  if (!name) return undefined;
  return {
    name: name.toLowerCase(),
    value: /^default$/i.test(value ?? '') ? undefined : value?.replace(/^'(.*)'$/, '$1'),
  };
}

function nameIn(reference: string): string {
  return reference.replace(/[:'"]/g, '');
}
