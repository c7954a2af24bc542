/** Finds the sections of a script as people post it: one for psql or pgbench, with no marker but perhaps @measure. */
import { unique } from '../model/collections';
import { abridge, cut, plural } from '../model/format';
import type { WorkloadSource } from '../model/plan';
import { wordsIn } from '../sql/functions';
import { lex, type Piece } from './lexer';
import { TIMED_LINE, TIMES_ITSELF } from './markers';
import { queryNames } from './query-names';
import { markersIn, type Fail, type Header, type Outline, type Section } from './sections';
import { meaningOf, refersTo } from './statements';
import { does, joinTransactions, readSteps, type ScriptStep } from './steps';
import { chooseTimed, isLookUp, writingFiles } from './timed';

export interface Posted extends Outline {
  summary: string;
}

const MOST_TIMED = 50;
const PGBENCH_ONLY =
  /^\s*\\(set\s+\w+\s+[^'`\n]*\b(random\w*|hash\w*|permute)\s*\(|sleep\s|\w+pipeline|aset\b)|:scale\b(?=[^]*\bpgbench_)|:client_id\b/m;
const PGBENCH_COMMENT = /^\s*(--|\/?\*).*\bpgbench\s(.*\s)?(-f|--file|-D|--define).*/m;
const PGBENCH_TABLES = String.raw`SELECT (:rows + 99999) / 100000 AS scale \gset
\setenv SCALE :scale
\! pgbench --initialize --quiet --scale="$SCALE"`;

export function isPosted(pieces: Piece[], fail: Fail): boolean {
  const { sections } = markersIn(pieces, fail);
  const first = pieces.find(
    (piece) =>
      piece.kind === 'statement' ||
      (piece.kind === 'meta' && /^\\(ir?|include\w*|copy)\s/.test(piece.text) && !sections[0]),
  );
  return (
    !!first &&
    sections.length <= 1 &&
    sections.every(({ name, start }) => name === 'measure' && start > first.start)
  );
}

export function readPosted({ text, path, files = {} }: WorkloadSource, pieces: Piece[], fail: Fail): Posted {
  const headers: Header[] = [{ name: 'kind', argument: 'cpu', line: 1 }, ...markersIn(pieces, fail).headers];
  const isForPsql = (piece: Piece): boolean =>
    piece.kind === 'statement'
      ? meaningOf(piece).verb === 'create'
      : piece.kind === 'meta' && piece.text.startsWith('\\timing');
  const hasSign =
    PGBENCH_ONLY.test(text) ||
    (PGBENCH_COMMENT.test(text) && !TIMED_LINE.test(text) && !TIMES_ITSELF.test(text));
  if (path?.endsWith('.pgbench') || (hasSign && !pieces.some(isForPsql))) {
    return readPgbenchScript(text, pieces, headers);
  }

  const { whole, conditional } = untilQuit(joinTransactions(readSteps(text, pieces, files, fail), fail));
  const timed = withoutRepeats(new Set(chooseTimed(whole, fail)), whole);
  const [last, excess] = [timed.at(-1) as ScriptStep, timed[MOST_TIMED]];
  if (excess) {
    throw fail(excess.line, `more than ${MOST_TIMED} statements would be timed. Shorten the script.`);
  }
  const doubtful = timed.find((step) => conditional.has(step));
  if (doubtful) throw fail(doubtful.line, 'this would be timed, but stands under an \\if. Move it out.');
  const steps = withoutIdleDrops(whole.slice(0, whole.indexOf(last) + 1), timed);
  const [rows] = steps.flatMap(({ command }) => /^\\set\s+rows\s+(\d+)$/.exec(command)?.[1] ?? []);
  if (rows) headers.push({ name: 'size', argument: rows, line: 1 });
  // An author's figures are seldom those of the first read after the load.
  headers.push({ name: 'settle', argument: '', line: 1 }, ...databaseOf(steps, timed, fail));
  const sections = sectionsOf(
    steps,
    timed,
    queryNames(
      text,
      timed.map(({ line }) => line),
    ),
  );
  return { headers, preamble: [], sections, summary: summaryOf(sections, whole) };
}

/** The steps that psql would come to, and those of them that stand under an \if. */
function untilQuit(steps: ScriptStep[]): { whole: ScriptStep[]; conditional: Set<ScriptStep> } {
  const conditional = new Set<ScriptStep>();
  let depth = 0;
  const quit = steps.findIndex((step) => {
    depth += Number(/^\\if\b/.test(step.command)) - Number(/^\\endif\b/.test(step.command));
    if (depth > 0) conditional.add(step);
    return depth === 0 && /^\\q(uit)?$/.test(step.command);
  });
  return { whole: quit < 0 ? steps : steps.slice(0, quit), conditional };
}

function summaryOf(sections: Section[], steps: ScriptStep[]): string {
  const used = new Set(sections.flatMap(({ pieces }) => pieces));
  const unused = steps.filter(({ pieces }) => !used.has(pieces[0] as Piece));
  const isFigure = (step: ScriptStep): boolean =>
    does(step, 'select') && (step.role === 'display' || isLookUp(step));
  const shown = unused.filter(isFigure);
  const rest = unused.filter((step) => step.role !== 'display' && !isFigure(step));
  const linesOf = (some: ScriptStep[]): string => abridge(unique(some.map(({ line }) => String(line))), 8);
  const leading = sections.filter(({ name }) => name !== 'measure').flatMap((each) => each.pieces);
  return [
    ...sections
      .filter(({ name }) => name === 'measure')
      .map(({ argument, line, text }) => `${argument || 'timed'}: line ${line}, ${cut(oneLine(text), 48)}`),
    leading.length > 0
      ? `set-up: ${plural(leading.filter(({ kind }) => kind === 'statement').length, 'statement')}, each for what is timed below it`
      : 'no set-up',
    rest.length > 0 && `left out as repeats or clean-up: line ${linesOf(rest)}`,
    shown.length > 0 &&
      `not compared: line ${linesOf(shown)}. To compare a size or a count, put its query under "-- @metric NAME lower" in the marked file.`,
  ]
    .filter(Boolean)
    .join('\n');
}

function oneLine(sql: string): string {
  return sql.replace(/--.*/g, '').replace(/\s+/g, ' ').trim();
}

function readPgbenchScript(text: string, pieces: Piece[], headers: Header[]): Posted {
  const section = (name: string, own: string, parts: Piece[]): Section => ({
    name,
    argument: '',
    line: 1,
    textLine: 1,
    text: own,
    pieces: parts,
  });
  const hasTables = /\bpgbench_(accounts|branches|tellers|history)\b/.test(text);
  // The command line in a comment says what its author ran it with.
  const defines = [
    ...(PGBENCH_COMMENT.exec(text)?.[0] ?? '').matchAll(/\s(?:-D\s*|--define[=\s])(\w+)=([\w.-]+)/g),
  ]
    .filter(([, name = '']) => name !== 'scale' && name !== 'rows' && refersTo(text, name))
    .filter(([, name]) => !new RegExp(String.raw`(@vary|\\set)\s+${name}\b`).test(text))
    .map(([, name, value]) => `${name}=${value}`);
  return {
    headers: [...headers, ...defines.map((argument) => ({ name: 'vary', argument, line: 1 }))],
    preamble: [],
    sections: [
      ...(hasTables ? [section('setup', PGBENCH_TABLES, lex(PGBENCH_TABLES, 'setup'))] : []),
      section('pgbench', text, pieces),
    ],
    summary: [
      `a script for pgbench, ${hasTables ? 'on its own tables, with a scale unit for 100,000 rows' : 'with no set-up'}`,
      ...defines.map((define) => `${define}, as in its comment, unless the run gives another value`),
    ].join('\n'),
  };
}

/** People run a statement several times, as we do anyway. */
function withoutRepeats(timed: Set<ScriptStep>, steps: ScriptStep[]): ScriptStep[] {
  let previous: string | undefined;
  return steps.filter((step) => {
    if (!timed.has(step)) {
      if (step.role !== 'display' && !does(step, 'truncate', 'checkpoint')) previous = undefined;
      return false;
    }
    const isNew = previous !== oneLine(step.text);
    previous = oneLine(step.text);
    return isNew;
  });
}

/** A DROP that clears away the author's last try would fail on a new cluster, where psql would have gone on. */
function withoutIdleDrops(steps: ScriptStep[], timed: ScriptStep[]): ScriptStep[] {
  const mentioned = new Set(['public', 'plpgsql']);
  // The server makes up such a name from its table's.
  const isMadeUp = (name: string): boolean =>
    /_(idx|seq|stat)\d*$/.test(name) &&
    [...name.matchAll(/_/g)].some(({ index }) => mentioned.has(name.slice(0, index)));
  const lastDrop = steps.findLastIndex((step) => does(step, 'drop'));
  let mayHaveMadeAny = false;
  return steps.filter((step, index) => {
    if (index > lastDrop) return true;
    const { role, command, meaning, text } = step;
    if (meaning?.verb === 'drop') {
      const mayBeThere =
        mayHaveMadeAny || meaning.subjects.some((name) => mentioned.has(name) || isMadeUp(name));
      return mayBeThere || meaning.subjects.length === 0 || meaning.isMissingOk || timed.includes(step);
    }
    mayHaveMadeAny ||= role === 'call' || /^\\(ir?\s|include|!)/.test(command);
    if (meaning && role !== 'display' && role !== 'setting') {
      for (const word of wordsIn(text)) mentioned.add(word);
    }
    return true;
  });
}

function databaseOf(steps: ScriptStep[], timed: ScriptStep[], fail: Fail): Header[] {
  let current: Header | undefined;
  for (const [index, { command, line }] of steps.entries()) {
    const name = /^\\c(?:onnect)?\s+(?!-)"?(\w+)/.exec(command)?.[1];
    if (!name || name === current?.argument) continue;
    if (index > steps.indexOf(timed[0] as ScriptStep)) {
      throw fail(line, 'statements would be timed in two databases. Split the script here.');
    }
    current = { name: 'database', argument: name, line };
  }
  return current ? [current] : [];
}

/** Each timed step gets all that came before it. So one that leaves a trace is also set-up for those below. */
function sectionsOf(steps: ScriptStep[], timed: ScriptStep[], names: string[]): Section[] {
  const isLeading = (step: ScriptStep): boolean => step.leavesTrace && step !== timed.at(-1);
  const temporary = steps.findIndex(({ meaning }) => meaning?.isTemporary);
  // What only the measured session can hold, or needs no new data, is left to it.
  const fitsSetup = (step: ScriptStep, index: number): boolean =>
    temporary < 0 || index < temporary || /^\\(?!copy)/.test(step.command);
  const lastOfSetup = steps.findLastIndex(
    (step, index) => isLeading(step) && step.role !== 'setting' && fitsSetup(step, index),
  );
  const sections: Section[] = [];
  let previous: ScriptStep | undefined;
  function add(name: string, step: ScriptStep, argument = ''): void {
    const open = sections.at(-1);
    if (name !== 'measure' && open?.name === name && previous) {
      const gap = step.line - previous.line - (previous.text.split('\n').length - 1);
      open.text += '\n'.repeat(Math.max(0, gap)) + step.text;
      for (const piece of step.pieces) open.pieces.push(piece);
    } else {
      sections.push({
        name,
        argument,
        line: step.line,
        textLine: step.line,
        text: step.text,
        pieces: [...step.pieces],
      });
    }
    previous = step;
  }
  const [firstTimed, toFiles] = [steps.indexOf(timed[0] as ScriptStep), writingFiles(steps)];
  for (const [index, step] of steps.entries()) {
    if (timed.includes(step)) {
      add('measure', step, timed.length > 1 ? names[timed.indexOf(step)] : '');
    }
    // A script may write a file with \o, and then include it.
    const shapesOutput = /^\\(o|out|t|a|pset)\b/.test(step.command) && index < firstTimed;
    if (
      index <= lastOfSetup &&
      fitsSetup(step, index) &&
      (isLeading(step) || shapesOutput || (toFiles.has(step) && !timed.includes(step)))
    ) {
      add('setup', step);
    } else if (isLeading(step)) add('before', step);
  }
  return sections;
}
