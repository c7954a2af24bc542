/** What a file must not be or do, as far as can be told before anything is built. */
import { InputError } from '../model/errors';
import type { WorkloadSource } from '../model/plan';
import { wordsIn } from '../sql/functions';
import { lex, type Piece } from './lexer';
import { TIMED_LINE } from './markers';
import { includedBy } from './steps';
import { meaningOf, sqlOf, variablesIn } from './statements';

const SHELL_PROGRAM = /(^|[\s/|($])(psql|pgbench|pg_ctl|createdb|initdb)[\s}"]/i;
const WORD = /'(?:[^'\\]|\\.)*'|"[^"]*"|`[^`]*`|[^\s;]+/g;
/** Ours, and pgbench's own. psql's are in capitals. */
const GIVEN = /^(rows|module|blocks|wal|temp|plan|scale|client_id|random_seed|default_seed|[A-Z_]+)$/;

/** By its first line or its name, or else by a "statement" that runs one of PostgreSQL's programs. */
export function refuseShellScript(text: string, fileName: string, pieces: Piece[] = []): void {
  const command = pieces.find(
    (piece) =>
      piece.kind === 'statement' &&
      SHELL_PROGRAM.test(sqlOf(piece, {}).replace(/^\s*--.*|\s-- .*/gm, '')) &&
      meaningOf(piece).verb === 'unknown',
  );
  const isDeclared = /^#!(?!.*psql)/.test(text) || /\.(ba|z)?sh$/.test(fileName);
  if (!(isDeclared || command) || TIMED_LINE.test(text)) return;
  throw new InputError(
    `${fileName}:${command?.line ?? 1}: this is a shell script, and not SQL. Put the commands to time under a "-- @shell" line, and the SQL that makes their data above it, under "-- @setup".`,
  );
}

/** The set-up would go on there, with its DROPs, and with the user's own passwords. */
export function refuseOtherServers({ files = {} }: WorkloadSource, pieces: Piece[], fileName: string): void {
  const values = new Map([
    [':DBNAME', 'bench'],
    [':USER', 'postgres'],
  ]);
  const seen = new Set<string>();
  function check(own: Piece[], name: string): void {
    for (const piece of own) {
      if (piece.kind !== 'meta') continue;
      const file = includedBy(piece);
      if (file && Object.hasOwn(files, file) && !seen.has(file)) {
        seen.add(file);
        check(lex(files[file]?.replace(/\r\n?/g, '\n') ?? '', file), file);
      }
      const [command, ...words] = (piece.text.match(WORD) ?? []).map(
        (word) => values.get(word.replace(/['"]/g, '')) ?? word,
      );
      if (command === '\\set') values.set(`:${words[0]}`, words.slice(1).join(''));
      if (command !== '\\c' && command !== '\\connect') continue;
      const [database = '', , ...place] = words.filter((word) => word !== '-reuse-previous=on');
      if (/[=:`]/.test(database) || place.some((word) => word !== '-')) {
        throw new InputError(
          `${name}:${piece.line}: this could connect to another server, and the set-up would then run there. Give \\c only the name of a database, and perhaps of a user.`,
        );
      }
    }
  }
  check(pieces, fileName);
}

/** Those that are referred to, and that nothing in the file can set. Each with the line of its first use. */
export function unsetVariables(pieces: Piece[]): Map<string, number> {
  const used = new Map<string, number>();
  const settable = new Set<string>();
  for (const [index, piece] of pieces.entries()) {
    if (piece.kind === 'marker') continue;
    const text = piece.kind === 'meta' ? piece.text : '';
    const previous = pieces[index - 1];
    const query = /^\\[ag]set\b/.test(text) && previous?.kind === 'statement' ? previous : undefined;
    const columns = query ? sqlOf(query, {}) : '';
    // These set variables that the file does not name.
    if (includedBy(piece) || (query && !meaningOf(query).namesColumns)) return new Map();
    const prefix = (columns && text.split(/\s+/)[1]) || '';
    for (const word of wordsIn((columns || text).replace(/(?<!:):['"]?\w+/g, ''))) {
      settable.add(prefix + word);
    }
    const names =
      piece.kind === 'statement'
        ? variablesIn(piece).filter((name) => !new RegExp(`\\[[^\\]]*:${name}\\b`).test(sqlOf(piece, {})))
        : /^\\(set|sleep)\s[^'`]*$/.test(text)
          ? (text.match(/(?<=:)[a-z_]\w*/gi) ?? [])
          : [];
    for (const name of names) used.set(name, used.get(name) ?? piece.line);
  }
  return new Map([...used].filter(([name]) => !GIVEN.test(name) && !settable.has(name.toLowerCase())));
}
