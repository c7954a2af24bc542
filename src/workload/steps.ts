/** A psql script as a list of steps, each with what it seems to be for. */
import { isWriter, named, wordsIn } from '../sql/functions';
import { describe, type Meaning, type Verb } from '../sql/meaning';
import { lex, type Piece, type Statement } from './lexer';
import type { Fail } from './sections';
import { isDisplayOnly, meaningOf, sqlOf } from './statements';

/**
 * display: it only shows something. setting: it changes the session. chore: it makes ready, and is seldom the point.
 * work: it writes, and may be either. call: it runs code that may write. query: it reads. explained: it times itself.
 */
export type Role = 'display' | 'setting' | 'chore' | 'work' | 'call' | 'query' | 'explained';

export interface ScriptStep {
  line: number;
  /** As in the file, up to the next step. */
  text: string;
  pieces: Piece[];
  role: Role;
  /** Of a statement or a \copy. */
  meaning?: Meaning;
  /** One of psql's with its arguments, or a marker's name with its @. Empty for a statement. */
  command: string;
  /** Whether later steps may depend on it. */
  leavesTrace: boolean;
  /** It may be the author's own stopwatch. */
  readsClock?: boolean;
}

/** What a script has defined so far. */
interface Defined {
  /** The words of each function and procedure, with those of the ones that it calls. */
  routines: Map<string, { words: string[]; isStable?: boolean }>;
  prepared: Map<string, Meaning>;
}

const ENDS_STATEMENT = /^\\(g|gx|gexec|gset|watch)\b/;
const INCLUDE = /^\\(?:ir?|include(?:_relative)?)\s+(?:'(.*)'|([^\s;]+))/;
const DEEPEST_INCLUDE = 8;
const SETTINGS: Verb[] = ['set', 'load', 'prepare', 'close', 'discard'];
const CHORES: Verb[] = ['create', 'drop', 'truncate', 'checkpoint', 'analyze', 'grant', 'comment'];
const fillsWhatItMakes = named('IndexStmt CreateTableAsStmt SelectStmt');
const altersServer = named('AlterSystemStmt AlterDatabase* AlterRole*');
const isChoreCall = named(
  'pg_prewarm setseed setval pg_stat_*reset* pg_stat_force_next_flush pg_reload_conf pg_switch_wal pg_sleep pg_buffercache_evict*',
);
const isLookCall = named('pg_size_pretty pg_*_size version pg_backend_pid pg_current_wal_*lsn');
const isStatistics = named('pg_stat pg_stats pg_stat_* pg_stats_* pg_statio_*');
const isWritingWord = named(
  'insert update delete merge truncate create alter drop copy refresh execute call',
);
const isClock = named('clock_timestamp timeofday explain');

export function includedBy(piece: Piece): string | undefined {
  const [, quoted, plain] = (piece.kind === 'meta' && INCLUDE.exec(piece.text)) || [];
  return quoted ?? plain;
}

/** An included file that may hold something to time is read in, with the line of its \i. */
export function readSteps(
  text: string,
  pieces: Piece[],
  files: Record<string, string>,
  fail: Fail,
): ScriptStep[] {
  const defined: Defined = { routines: new Map(), prepared: new Map() };
  function read(source: string, own: Piece[], depth: number): ScriptStep[] {
    const groups = withEndings(own);
    return groups.flatMap((group, index): ScriptStep[] => {
      const [first] = group;
      const { line, start } = first;
      const file = includedBy(first) ?? '';
      const included = Object.hasOwn(files, file) ? files[file]?.replace(/\r\n?/g, '\n') : undefined;
      if (included !== undefined) {
        if (depth >= DEEPEST_INCLUDE) throw fail(line, `${file} includes itself, or is nested too deeply.`);
        const inner = lex(`${included}\n;\n`, file).map((piece) => ({ ...piece, line }));
        const steps = read(`${included.trimEnd()}${/;\s*$/.test(included) ? '' : '\n;'}\n`, inner, depth + 1);
        if (steps.some(({ role }) => role !== 'chore' && role !== 'work') || steps.length === 1) return steps;
      }
      const use = first.kind === 'statement' ? useOfStatement(first, group[1], defined) : useOfCommand(first);
      return [{ line, text: source.slice(start, groups[index + 1]?.[0].start), pieces: group, ...use }];
    });
  }
  return read(text, pieces, 0);
}

/** Each statement with the commands that send it. */
function withEndings(pieces: Piece[]): [Piece, ...Piece[]][] {
  const groups: [Piece, ...Piece[]][] = [];
  for (const piece of pieces) {
    const isEnding = piece.kind === 'meta' && (piece.endsStatement || ENDS_STATEMENT.test(piece.text));
    if (isEnding && groups.at(-1)?.[0].kind === 'statement') groups.at(-1)?.push(piece);
    else groups.push([piece]);
  }
  return groups;
}

type Use = Omit<ScriptStep, 'line' | 'text' | 'pieces'>;

function useOfCommand(piece: Exclude<Piece, Statement>): Use {
  const command = piece.kind === 'meta' ? piece.text.trim() : `@${piece.name}`;
  if (piece.kind === 'marker' || isDisplayOnly(piece) || /^\\(d[a-zA-Z]*|l|sf|sv)\+?(\s|$)/.test(command)) {
    return { command, role: 'display', leavesTrace: false };
  }
  if (!command.startsWith('\\copy')) return { command, role: 'chore', leavesTrace: true };
  const isRead = /\sto\s+('?\/dev\/null|stdout)/i.test(command);
  const meaning = { ...describe(command.slice(1)), verb: 'copy' as const };
  return { command, meaning, role: isRead ? 'query' : 'work', leavesTrace: !isRead };
}

function useOfStatement(statement: Statement, ending: Piece | undefined, defined: Defined): Use {
  const given = meaningOf(statement);
  const [name = ''] = given.subjects;
  const meaning = (given.verb === 'execute' && defined.prepared.get(name)) || given;
  const { verb, type, calls, isStable, prepares } = meaning;
  // Without the verb, so that a function's own CREATE is not taken for part of its body.
  const words = [
    ...(type === 'DoStmt' || type === 'CreateFunctionStmt' ? wordsIn(sqlOf(statement, {})).slice(1) : []),
    ...(verb === 'call' || !meaning.hasFrom ? calls : []),
  ];
  const run = [...new Set([...words, ...calls])].flatMap((each) => defined.routines.get(each) ?? []);
  const all = [...words, ...run.flatMap((routine) => routine.words)];
  if (type === 'CreateFunctionStmt') defined.routines.set(name, { words: [...new Set(all)], isStable });
  if (prepares) defined.prepared.set(name, prepares);

  const callsWriter = run.some(
    (routine) => !routine.isStable && routine.words.some((word) => isWritingWord(word) || isWriter(word)),
  );
  const role = roleOf(meaning, ending?.kind === 'meta' ? ending.text : '', callsWriter);
  const isPassing =
    ['display', 'query', 'explained'].includes(role) && (meaning.writes === 'no' || verb === 'show');
  const asksTime = verb === 'select' && !meaning.hasFrom && calls.includes('now');
  const isRun = verb !== 'create' || role === 'work';
  return {
    command: '',
    meaning,
    role,
    leavesTrace: !isPassing,
    readsClock: asksTime || (isRun && all.some(isClock)),
  };
}

function roleOf(meaning: Meaning, ending: string, callsWriter: boolean): Role {
  const { verb, type = '', writes, calls, relations, subjects } = meaning;
  if (ending.startsWith('\\gexec')) return 'call';
  if (ending.startsWith('\\gset') || altersServer(type)) return 'chore';
  if (CHORES.includes(verb)) return fillsWhatItMakes(type) ? 'work' : 'chore';
  if (SETTINGS.includes(verb) || (verb === 'select' && calls[0] === 'set_config')) return 'setting';
  if (verb === 'explain') return meaning.timesItself ? 'explained' : 'display';
  if (verb === 'show') return 'display';
  if (verb === 'call') return 'call';
  if (verb === 'copy' && writes !== 'yes') return 'query';
  if (verb !== 'execute' && (verb !== 'select' || subjects.length > 0)) return 'work';
  if (calls.some(isChoreCall)) return 'chore';
  if (callsWriter || writes === 'yes') return 'call';
  if (calls.some(isLookCall) || relations.some(isStatistics)) return 'display';
  return verb === 'select' && writes === 'maybe' && !meaning.hasFrom ? 'call' : 'query';
}

/** A transaction becomes one step. One that also prepares what it would time is opened up, if that changes nothing. */
export function joinTransactions(steps: ScriptStep[], fail: Fail): ScriptStep[] {
  const joined: ScriptStep[][] = [];
  const lastToCount = steps.findLastIndex(({ role }) => role !== 'display' && role !== 'chore');
  for (let at = 0; at < steps.length; at++) {
    const begin = steps[at] as ScriptStep;
    if (!does(begin, 'begin')) {
      joined.push([begin]);
      continue;
    }
    const block = [begin];
    while (!does(steps[at], 'commit', 'rollback')) {
      const next = steps[++at];
      if (!next) throw fail(begin.line, 'this transaction is never ended. Add a COMMIT or ROLLBACK.');
      block.push(next);
    }
    const [inner, isUndone] = [block.slice(1, -1), does(steps[at], 'rollback')];
    const has = (...roles: Role[]): boolean => inner.some(({ role }) => roles.includes(role));
    const isLocal = (step: ScriptStep): boolean => !!step.meaning?.setting?.isLocal;
    const isMixed =
      (has('chore') && has('query')) ||
      (has('explained') && has('chore', 'work', 'call', 'query')) ||
      inner.some(({ command }) => /^(@measure|\\timing)/.test(command));
    if (!isMixed) {
      const role = (['explained', 'work', 'call', 'query'] as const).find((each) => has(each)) ?? 'chore';
      joined.push([
        {
          ...begin,
          role,
          meaning: inner.findLast((step) => step.role === role)?.meaning ?? begin.meaning,
          text: block.map((step) => step.text).join(''),
          pieces: block.flatMap(({ pieces }) => pieces),
          leavesTrace: !isUndone && inner.some((step) => step.leavesTrace && !isLocal(step)),
          readsClock: inner.some(({ readsClock }) => readsClock),
        },
      ]);
    } else if (
      inner.some((step) => isLocal(step) || does(step, 'declare', 'savepoint')) ||
      (isUndone && lastToCount > at)
    ) {
      throw fail(
        begin.line,
        'only part of this transaction would be timed. Put what makes the data above its BEGIN, and "-- @measure" between the two.',
      );
    } else joined.push(inner);
  }
  return joined.flat();
}

export function does(step: ScriptStep | undefined, ...verbs: Verb[]): boolean {
  return !!step?.meaning && verbs.includes(step.meaning.verb);
}
