import { InputError } from '../model/errors';

export type Piece = Marker | Command | Statement;

interface Placed {
  line: number;
  /** Its offset in the text. */
  start: number;
}

export interface Marker extends Placed {
  kind: 'marker';
  name: string;
  argument: string;
}

/** One of psql's backslash commands. */
export interface Command extends Placed {
  kind: 'meta';
  text: string;
  endsStatement: boolean;
  /** The lines that follow a \copy from stdin. */
  copyData?: string;
}

export interface Statement extends Placed {
  kind: 'statement';
  /** Text and references to variables, such as :rows or :'name', by turns. */
  parts: string[];
  /** The lines that follow a COPY FROM STDIN. */
  copyData?: string;
  /** In their place, the file that a \copy reads. */
  copyFile?: string;
  /** Under \gexec: the statements meant are those that it returns. */
  isGenerator?: boolean;
  /** It is one of those. */
  isGenerated?: boolean;
  /** It stands for a \! with this command. */
  shell?: string;
}

/** A command's arguments end at the next backslash that is not in quotes. */
export const ARGUMENTS = String.raw`(?:'(?:[^'\\\n]|\\.)*'|"[^"\n]*"|\x60[^\x60\n]*\x60|[^\\\n])*`;
const TAKES_WHOLE_LINE = String.raw`!|(?:copy|[es][fv]|h|help)\b|(?:o|out|gx?|w|write)[ \t]+\|`;
const TOKEN = new RegExp(
  [
    String.raw`\s+|--.*|/\*|::`,
    String.raw`\\\\|\\(?:${TAKES_WHOLE_LINE}).*|\\${ARGUMENTS}`,
    String.raw`[eE]'(?:[^'\\]|\\[^]|'')*'|'[^']*'|"[^"]*"`,
    String.raw`(\$(?:[\p{L}_][\p{L}\p{N}_]*)?\$)[^]*?\1`,
    String.raw`:[\p{L}_][\p{L}\p{N}_]*|:'[\p{L}\p{N}_]+'|:"[\p{L}\p{N}_]+"`,
    String.raw`\$(?:[\p{L}_][\p{L}\p{N}_]*)?\$|[\p{L}\p{N}_][\p{L}\p{N}_$]*|[^]`,
  ].join('|'),
  'uy',
);
const MARKER = /^--\s*@([a-z][\w-]*):?(?:\s+(.*))?$/i;
/** It is no SQL, so its quotes need not match as SQL's do. */
const SHELL_SCRIPT = /^[^]*?(?=\n[ \t]*--[ \t]*@[a-z]|$)/i;

/** Splits SQL as psql does. `text` has LF line ends. A marker also ends a statement that lacks its semicolon. */
export function lex(text: string, fileName: string): Piece[] {
  const pieces: Piece[] = [];
  let [at, line, depth, atomicDepth] = [0, 1, 0, 0];
  let open: Statement | undefined;
  /** Those of the open statement, outside parentheses. psql goes by them too, as it knows no grammar. */
  let words: string[] = [];
  const unclosed = (what: string): InputError =>
    new InputError(`${fileName}:${line}: ${what} is never closed.`);
  const append = (token: string): void => void open?.parts.push((open.parts.pop() ?? '') + token);

  while (at < text.length) {
    TOKEN.lastIndex = at;
    let token = TOKEN.exec(text)?.[0] ?? text.charAt(at);
    if (token === '/*') {
      const end = commentEnd(text, at);
      if (end < 0) throw unclosed('this comment');
      token = text.slice(at, end);
    }
    if (/^('|"|\$[\p{L}\p{N}_]*\$)$/u.test(token)) throw unclosed(`this ${token} quote`);

    const startsLine = (): boolean => text.slice(text.lastIndexOf('\n', at) + 1, at).trim() === '';
    const marker = token.startsWith('--') && startsLine() ? MARKER.exec(token.trimEnd()) : null;
    if (marker) {
      const name = (marker[1] ?? '').toLowerCase();
      pieces.push({ kind: 'marker', line, start: at, name, argument: marker[2] ?? '' });
      if (name === 'shell') token += SHELL_SCRIPT.exec(text.slice(at + token.length))?.[0] ?? '';
      [open, depth, atomicDepth] = [undefined, 0, 0];
    } else if (token === '\\\\') {
      // It only ends a command, so that SQL may follow on its line.
    } else if (token.startsWith('\\')) {
      const block = /^\\copy\b.*\bfrom\s+stdin\b/i.test(token)
        ? copyBlock(text, at + token.length)
        : undefined;
      pieces.push({
        kind: 'meta',
        line,
        start: at,
        text: token,
        endsStatement: !!open,
        copyData: block?.data,
      });
      [open, depth] = [undefined, 0];
      token += block?.whole ?? '';
    } else if (/^(\s|--|\/\*)/.test(token)) {
      if (open && /^\s*\u00a0/.test(token)) {
        throw new InputError(
          `${fileName}:${line}: this statement has a no-break space, as text from a web page does. Replace those with plain spaces.`,
        );
      }
      append(token);
    } else if (token === ';' && depth === 0 && atomicDepth === 0) {
      if (open && words[0] === 'copy' && words[words.indexOf('from') + 1] === 'stdin') {
        const { whole, data } = copyBlock(text, at + 1);
        open.copyData = data;
        token += whole;
      }
      open = undefined;
    } else {
      if (!open) words = [];
      if (!open) pieces.push((open = { kind: 'statement', line, start: at, parts: [''] }));
      if (/^:[^:]/.test(token)) open.parts.push(token, '');
      else append(token);
      depth = Math.max(0, depth + Number(token === '(') - Number(token === ')'));
      if (depth === 0 && /^\w+$/.test(token)) {
        const word = token.toLowerCase();
        if (atomicDepth > 0 ? word === 'case' : word === 'atomic' && words.at(-1) === 'begin') atomicDepth++;
        else if (atomicDepth > 0 && word === 'end') atomicDepth--;
        words.push(word);
      }
    }
    if (token.includes('\n')) line += token.split('\n').length - 1;
    at += token.length;
  }
  return pieces;
}

/** Comments nest. */
function commentEnd(text: string, start: number): number {
  let depth = 0;
  for (const { 0: mark, index } of text.slice(start).matchAll(/\/\*|\*\//g)) {
    depth += mark === '/*' ? 1 : -1;
    if (depth === 0) return start + index + 2;
  }
  return -1;
}

/** The rest of the line at `start`, then the data up to a line of `\.`. */
function copyBlock(text: string, start: number): { whole: string; data: string } {
  const [whole = '', data = ''] = /^.*\n?([^]*?)(?:^\\\.$|(?![^]))/m.exec(text.slice(start)) ?? [];
  return { whole, data };
}
