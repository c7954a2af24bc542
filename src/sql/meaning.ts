/** What a statement is, reads, writes and makes. */
import type { CopyStmt, DefElem, Node, SelectStmt, VariableSetStmt } from 'libpg-query';
import { unique } from '../model/collections';
import { writesOf, type Writes } from './functions';
import { parse, tokensOf } from './grammar';
import { namesIn, partsOf, subjectsOf, textOf, type Fields, type NodeType } from './tree';

/** For each verb, the nodes and kinds of transaction statement that have it. A * stands for any ending. */
const VERBS = {
  select: ['SelectStmt'],
  insert: ['InsertStmt'],
  update: ['UpdateStmt'],
  delete: ['DeleteStmt'],
  merge: ['MergeStmt'],
  copy: ['CopyStmt'],
  execute: ['ExecuteStmt'],
  explain: ['ExplainStmt'],
  call: ['CallStmt', 'DoStmt'],
  create: ['Create*', 'DefineStmt', 'IndexStmt', 'ViewStmt', 'RuleStmt', 'CompositeTypeStmt'],
  alter: ['Alter*', 'RenameStmt'],
  drop: ['Drop*'],
  truncate: ['TruncateStmt'],
  vacuum: ['VacuumStmt'],
  checkpoint: ['CheckPointStmt'],
  grant: ['Grant*'],
  comment: ['CommentStmt'],
  show: ['VariableShowStmt'],
  set: ['VariableSetStmt', 'ConstraintsSetStmt'],
  load: ['LoadStmt'],
  discard: ['DiscardStmt'],
  prepare: ['PrepareStmt'],
  declare: ['DeclareCursorStmt'],
  close: ['ClosePortalStmt', 'DeallocateStmt'],
  begin: ['TRANS_STMT_BEGIN', 'TRANS_STMT_START'],
  commit: ['TRANS_STMT_COMMIT'],
  rollback: ['TRANS_STMT_ROLLBACK'],
  savepoint: ['TRANS_STMT_SAVEPOINT'],
  release: ['TRANS_STMT_RELEASE'],
  'rollback to': ['TRANS_STMT_ROLLBACK_TO'],
};

/** SELECT INTO is a create. What the grammar does not know is unknown. */
export type Verb = keyof typeof VERBS | 'analyze' | 'other' | 'unknown';

export interface Meaning {
  verb: Verb;
  /** The grammar knows all of it. */
  isKnown?: boolean;
  /** Its node, where the verb is too coarse. */
  type?: NodeType;
  writes: Writes;
  /** What it makes, changes, drops or belongs to. The first of a create is what it makes. */
  subjects: string[];
  /** The tables and views that it names. */
  relations: string[];
  /** The functions and procedures that it names. */
  calls: string[];
  hasPlan?: boolean;
  hasFrom?: boolean;
  hasWhere?: boolean;
  isOrdered?: boolean;
  /** Its text has the name of every column that it returns. */
  namesColumns?: boolean;
  /** Its work may depend on work_mem. */
  maySpill?: boolean;
  /** What it makes ends with the session. */
  isTemporary?: boolean;
  /** It has IF EXISTS. */
  isMissingOk?: boolean;
  /** It makes a function that is declared not to write. */
  isStable?: boolean;
  /** An EXPLAIN that runs its statement. */
  analyzes?: boolean;
  /** An EXPLAIN that shows a time. */
  timesItself?: boolean;
  /** Without a value it is reset. The name is "all" for RESET ALL and DISCARD ALL. */
  setting?: { name: string; value?: string; isLocal?: boolean };
  /** The statement of a PREPARE. */
  prepares?: Meaning;
  /** The server's file or program, for a COPY. */
  file?: string;
}

export const UNKNOWN: Meaning = {
  verb: 'unknown',
  writes: 'yes',
  subjects: [],
  relations: [],
  calls: [],
  maySpill: true,
};

const CHANGES_ROWS = ['InsertStmt', 'UpdateStmt', 'DeleteStmt', 'MergeStmt'];
const PLANNED = ['select', 'insert', 'update', 'delete', 'merge', 'execute'];
const SPILLING =
  'sortClause groupClause distinctClause agg_order agg_distinct over larg recursive DoStmt'.split(' ');

export function describe(sql: string): Meaning {
  const tree = parse(sql);
  if (tree) return meaningOf(tree);
  // An EXPLAIN of new syntax is an EXPLAIN still, whose rows hold times.
  const [clause] = splitExplain(sql);
  const explain = clause && parse(`${clause} SELECT`);
  // To EXPLAIN several statements would be to run all but the first.
  const rest = { ...UNKNOWN, hasPlan: !sql.includes(';') };
  return explain ? meaningOf(explain, rest) : rest;
}

/** EXPLAIN with its options, if the statement has them, and the rest. */
export function splitExplain(sql: string): [clause: string, statement: string] {
  const tokens = tokensOf(sql);
  const words = tokens.map(({ text }) => text.toLowerCase());
  if (words[0] !== 'explain') return ['', sql];
  const hasList = words[1] === '(' && !['(', 'select', 'with', 'values', 'table'].includes(words[2] ?? '');
  const rest = hasList
    ? words.indexOf(')') + 1
    : words.findIndex((word) => !['explain', 'analyze', 'analyse', 'verbose'].includes(word));
  const [bytes, cut] = [Buffer.from(sql), tokens[rest - 1]?.end ?? 0];
  return [bytes.subarray(0, cut).toString(), bytes.subarray(cut).toString()];
}

function meaningOf(tree: Node, explained?: Meaning): Meaning {
  const [type, own] = Object.entries(tree)[0] as [NodeType, Fields];
  if (type === 'ExplainStmt') {
    const inner = explained ?? meaningOf(own.query as Node);
    const isOn = (name: string): boolean => !['off', 'false', '0'].includes(optionOf(own, name) ?? 'off');
    const analyzes = isOn('analyze');
    const idle = analyzes ? {} : { writes: 'no' as const, subjects: [], isTemporary: false };
    return { ...inner, ...idle, type, verb: 'explain', analyzes, timesItself: analyzes || isOn('summary') };
  }
  const parts = partsOf(tree);
  const all = (key: string): Fields[] => (parts.get(key) ?? []) as Fields[];
  const verb = parts.has('intoClause') ? 'create' : verbOf(type, own);
  const changed = CHANGES_ROWS.flatMap(all).map(({ relation }) => relation);
  const calls = unique(all('funcname').flatMap(namesIn));
  const isRead = ['select', 'set', 'execute'].includes(verb) || (verb === 'copy' && isCopyOut(own));
  const writes = verb === 'execute' ? 'maybe' : writesOf(calls);
  const others = [...all('intoClause'), ...all('PartitionCmd').map(({ name }) => name)];
  return {
    verb,
    isKnown: true,
    type,
    // A second execution would find the setting already reset.
    writes: isRead && changed.length === 0 && !String(own.kind).startsWith('VAR_RESET') ? writes : 'yes',
    subjects: unique([
      ...(isRead && verb !== 'execute' ? [] : subjectsOf(own)),
      ...[...others, ...(isRead || PLANNED.includes(verb) ? changed : [])].flatMap(namesIn),
    ]),
    relations: unique(all('relname').flatMap(namesIn)),
    calls,
    hasPlan: PLANNED.includes(verb),
    hasFrom: parts.has('fromClause'),
    hasWhere: parts.has('whereClause'),
    isOrdered: verb === 'select' && !!(own as SelectStmt).sortClause,
    namesColumns: !parts.has('A_Star') && !['ExecuteStmt', 'FetchStmt', 'CallStmt'].includes(type),
    maySpill: SPILLING.some((key) => parts.has(key)),
    isTemporary: parts.get('relpersistence')?.includes('t'),
    isMissingOk: own.missing_ok === true,
    isStable: (optionOf(own, 'volatility') ?? 'volatile') !== 'volatile',
    setting: type === 'VariableSetStmt' ? settingOf(own) : own.target === 'DISCARD_ALL' ? ALL : undefined,
    prepares: verb === 'prepare' ? meaningOf(own.query as Node) : undefined,
    file: verb === 'copy' ? (own as CopyStmt).filename : undefined,
  };
}

function verbOf(type: NodeType, own: Fields): Verb {
  if (type === 'VacuumStmt' && !own.is_vacuumcmd) return 'analyze';
  const name = type === 'TransactionStmt' ? String(own.kind) : type;
  const fits = (pattern: string): boolean =>
    pattern.endsWith('*') ? name.startsWith(pattern.slice(0, -1)) : name === pattern;
  return (Object.keys(VERBS) as (keyof typeof VERBS)[]).find((verb) => VERBS[verb].some(fits)) ?? 'other';
}

function isCopyOut({ is_from, filename }: CopyStmt): boolean {
  return !is_from && (filename ?? '/dev/null') === '/dev/null';
}

function optionOf({ options }: Fields, name: string): string | undefined {
  const list = (Array.isArray(options) ? options : []) as { DefElem?: DefElem }[];
  const option = list.findLast((each) => each.DefElem?.defname === name)?.DefElem;
  return option && textOf(option.arg ?? 'on').toLowerCase();
}

const ALL = { name: 'all' };

function settingOf({ kind, name = ALL.name, args, is_local }: VariableSetStmt): Meaning['setting'] {
  if (kind === 'VAR_SET_MULTI' || kind === 'VAR_SET_CURRENT') return undefined;
  return { name: name.toLowerCase(), value: args?.map(textOf).join(', '), isLocal: is_local };
}
