/** The things that a workload times, each with the sections that lead up to it. */
import { unique } from '../model/collections';
import type { Setup } from '../model/setup';
import type { Meaning } from '../sql/meaning';
import { atMarker, positiveInteger, type Headers } from './headers';
import type { Piece, Statement } from './lexer';
import { TIMED } from './markers';
import { readPgbench, type Pgbench } from './pgbench';
import { setupScriptOf, type Fail, type Outline, type Section } from './sections';
import { readSetup, sharesOutside } from './setup';
import { hasWord, meaningOf, readStatements } from './statements';

/** Sessions beside the measured one. */
export interface Background {
  line: number;
  sessions: number;
  /** What each runs once, before it falls idle. */
  statements: Statement[];
  /** In their place, a script that pgbench runs over and over. */
  loop?: string;
  /** Whether it stands above @before, and so begins first. */
  isEarly: boolean;
}

/** Named as its marker is. Under `replay`, what is timed is the recovery of the statements. */
export type TimedSection =
  | { kind: 'measure' | 'replay' }
  | ({ kind: 'pgbench' } & Pgbench)
  | { kind: 'shell'; script: string; line: number };

export interface Query {
  /** The name after its marker. */
  query?: string;
  setup: Setup;
  backgrounds: Background[];
  before: Statement[];
  timed: TimedSection;
  /** The timed statements. pgbench and a shell have none. */
  measure: Statement[];
  repeat?: number;
  /** The SETs that take effect while it is measured, whatever the server was started with. */
  assignments: { name: string; value: string; line: number }[];
  /** Whether two sides that ran it at the same time could get in each other's way. */
  sharesOutside: boolean;
}

const LEADING = ['setup', 'background', 'before'];
const MOST_SESSIONS = 5000;
const isSettingWord = (word: string): boolean => ['set', 'reset', 'discard'].includes(word);

/** Where there are several, the file reads from the top: each has the leading sections above it. */
export function readQueries(outline: Outline, headers: Headers, fail: Fail): [Query, ...Query[]] {
  const { sections } = outline;
  const all = sections.filter(({ name }) => TIMED.includes(name));
  const mix = all.filter(({ name }) => name === 'pgbench');
  if (mix[0] && mix.length < all.length) {
    throw fail(mix[0].line, '@pgbench takes the place of @measure. Remove one.');
  }
  const [first, ...more] = mix.length > 0 ? mix.slice(0, 1) : all;
  if (!first) throw fail(1, 'nothing to time. Put a statement under a "-- @measure" line.');
  const late = sections
    .slice(sections.indexOf(more.at(-1) ?? first))
    .find(({ name }) => LEADING.includes(name));
  if (late && more.length > 0) {
    throw fail(late.line, `this @${late.name} leads up to nothing. Move it above what it is for.`);
  }
  for (const timed of more.length > 0 ? all : []) {
    if (!timed.argument || all.find(({ argument }) => argument === timed.argument) !== timed) {
      throw fail(
        timed.line,
        `each of several needs a name of its own, as in "-- @${timed.name} short_rows".`,
      );
    }
  }
  const read = (timed: Section): Query => {
    const above = more.length > 0 ? sections.slice(0, sections.indexOf(timed)) : sections;
    return readQuery(timed, above, outline, headers, fail);
  };
  return [read(first), ...more.map(read)];
}

function readQuery(timed: Section, above: Section[], outline: Outline, headers: Headers, fail: Fail): Query {
  const named = (name: string, among = above): Section[] => among.filter((each) => each.name === name);
  const piecesOf = (some: Section[]): Piece[] => some.flatMap(({ pieces }) => pieces);
  const later = outline.sections.filter(({ name }) => name !== 'setup');
  const script = setupScriptOf(outline.preamble, named('setup'));
  const before = readStatements(piecesOf(named('before')), fail, '\\!', '\\gexec');
  const pgbench = timed.name === 'pgbench' ? named('pgbench') : undefined;
  const measure = pgbench ? [] : readStatements(timed.pieces, fail, '\\gexec');
  const query: Query = {
    query: (!pgbench && timed.argument) || undefined,
    setup: readSetup(script, piecesOf(named('setup')), later, fail),
    backgrounds: named('background').map((section) => ({
      ...readBackground(section, fail),
      isEarly: section.line < (named('before')[0]?.line ?? 0),
    })),
    before,
    measure,
    timed: pgbench ? { kind: 'pgbench', ...readPgbench(pgbench, fail) } : timedBy(timed),
    repeat: headers.repeat,
    assignments: pgbench ? assignmentsOf([], piecesOf(pgbench)) : assignmentsOf(before, measure),
    sharesOutside: sharesOutside(piecesOf(later)),
  };
  const isShell = timed.name === 'shell';
  if (isShell ? !/^\s*(?!#|--)\S/m.test(timed.text) : !pgbench && measure.length === 0) {
    const what = isShell ? 'command' : 'statement';
    throw fail(timed.line, `nothing to time. Put a ${what} under a "-- @${timed.name}" line.`);
  }
  if (!pgbench && (headers.clients ?? headers.durationSeconds)) {
    throw fail(
      timed.line,
      `@clients and @duration apply only to @pgbench. Put that in place of @${timed.name}.`,
    );
  }
  if (headers.repeat && timed.name !== 'measure') {
    const remedy = pgbench ? 'Raise transactions= instead.' : 'Write a loop instead.';
    throw fail(timed.line, `@repeat does not apply to @${timed.name}. ${remedy}`);
  }
  // One statement under \watch is timed as psql shows it: by the execution.
  if (measure.length > 1 && unique(measure).length === 1 && timed.name === 'measure') {
    return { ...query, repeat: (query.repeat ?? 1) * measure.length, measure: measure.slice(0, 1) };
  }
  return query;
}

function timedBy({ name, text, textLine }: Section): TimedSection {
  if (name === 'shell') return { kind: name, script: text, line: textLine };
  return { kind: name === 'replay' ? name : 'measure' };
}

function readBackground(section: Section, fail: Fail): Omit<Background, 'isEarly'> {
  const { line, argument, pieces, text } = section;
  const words = argument.toLowerCase().split(/\s+/).filter(Boolean);
  const loops = words.includes('loop');
  const sessions = atMarker(section, fail, () => {
    const [option = 'sessions=1', ...rest] = words.filter((word) => word !== 'loop');
    if (!option.startsWith('sessions=') || rest.length > 0) {
      throw new Error('@background takes sessions=N and loop.');
    }
    if (loops && pieces.length === 0) {
      throw new Error('there is nothing to loop over. Put a statement below it.');
    }
    const count = positiveInteger(option.slice('sessions='.length), 'sessions');
    if (count > MOST_SESSIONS) throw new Error(`that is more than ${MOST_SESSIONS} sessions.`);
    return count;
  });
  return {
    line,
    sessions,
    ...(loops ? { statements: [], loop: text } : { statements: readStatements(pieces, fail) }),
  };
}

function assignmentsOf(before: Statement[], timed: Piece[]): Query['assignments'] {
  const read = (pieces: Piece[]): (NonNullable<Meaning['setting']> & { line: number })[] =>
    pieces.flatMap((piece) => {
      const setting = piece.kind === 'statement' && hasWord(piece, isSettingWord) && meaningOf(piece).setting;
      return setting ? { ...setting, line: piece.line } : [];
    });
  const lasting = new Map(read(before).flatMap((each) => (each.isLocal ? [] : [[each.name, each]])));
  return [...(lasting.has('all') ? [] : lasting.values()), ...read(timed)].flatMap(({ name, value, line }) =>
    value === undefined ? [] : { name, value, line },
  );
}
