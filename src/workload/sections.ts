/** A workload file, cut at its markers. */
import type { Command, Marker, Piece } from './lexer';
import { HEADERS, SECTIONS } from './markers';
import { isDisplayOnly } from './statements';

export type Fail = (line: number, problem: string) => Error;
export type Header = Pick<Marker, 'name' | 'argument' | 'line'>;

export interface Section extends Header {
  text: string;
  /** The line of the file on which its text begins. */
  textLine: number;
  pieces: Piece[];
}

export interface Outline {
  headers: Header[];
  /** psql's commands above the first section, which are the start of @setup. */
  preamble: Command[];
  sections: Section[];
}

export function markersIn(pieces: Piece[], fail: Fail): Record<'headers' | 'sections', Marker[]> {
  const markers = pieces.filter((piece) => piece.kind === 'marker');
  const unknown = markers.find(({ name }) => !HEADERS.includes(name) && !SECTIONS.includes(name));
  if (unknown) {
    throw fail(
      unknown.line,
      `@${unknown.name} is not a marker. Use one of @${[...HEADERS, ...SECTIONS].join(', @')}.`,
    );
  }
  return {
    headers: markers.filter(({ name }) => HEADERS.includes(name)),
    sections: markers.filter(({ name }) => SECTIONS.includes(name)),
  };
}

export function splitSections(text: string, pieces: Piece[], fail: Fail): Outline {
  const lines = text.split('\n');
  const { headers, sections: markers } = markersIn(pieces, fail);
  const between = (start: number, end = Infinity): Piece[] =>
    pieces.filter((piece) => piece.kind !== 'marker' && piece.start >= start && piece.start < end);
  const above = between(0, markers[0]?.start);
  const stray = above.find(({ kind }) => kind === 'statement');
  if (stray) throw fail(stray.line, 'this SQL is in no section. Put "-- @setup" or "-- @measure" above it.');
  return {
    headers,
    preamble: above.filter((piece) => piece.kind === 'meta').filter((piece) => !isDisplayOnly(piece)),
    sections: markers.map(({ name, argument, line, start }, index) => {
      const next = markers[index + 1];
      const own = lines.slice(line, next && next.line - 1).join('\n');
      return { name, argument, line, text: own, textLine: line + 1, pieces: between(start, next?.start) };
    }),
  };
}

/** What psql is given, with each line where the file has it, so that psql's errors name the file's lines. */
export function setupScriptOf(preamble: Command[], sections: Section[]): string {
  const lines: string[] = [];
  for (const { line, text } of preamble) lines[line - 1] = (lines[line - 1] ?? '') + text;
  for (const [index, { text, line, textLine }] of sections.entries()) {
    // A marker ends a statement that lacks its semicolon.
    if (index > 0 && line < textLine) lines[line - 1] = ';';
    const first = Math.max(textLine, lines.length) - 1;
    text.split('\n').forEach((own, offset) => (lines[first + offset] = (lines[first + offset] ?? '') + own));
  }
  return [...lines, ...(sections.length > 0 ? [] : [''])].join('\n');
}

export function markedText({ headers, sections }: Outline): string {
  const marker = ({ name, argument }: Header): string => `-- @${name} ${argument}`.trimEnd();
  const blocks = sections.map((section) => `${marker(section)}\n${section.text.trim()}`);
  return `${[headers.map(marker).join('\n'), ...blocks].join('\n\n')}\n`;
}
