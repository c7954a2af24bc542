/**
 * Which of a test's earlier statements a later one needs, going by the names in them. It errs both ways,
 * so what it gives is tried on a server before it is kept.
 */
import { madeLasting } from '../sql/edit';
import { wordsIn } from '../sql/functions';
import { describe, type Meaning, type Verb } from '../sql/meaning';
import type { TestStatement } from './test-script';

export interface TriedStatement extends TestStatement {
  hasFailed?: boolean;
  /** The SQLSTATE, if it has failed. */
  errorCode?: string;
  /** A digest, unless it has failed or is an EXPLAIN. */
  rows?: string;
}

/** The SET statements in force, by setting. */
type SetStatements = ReadonlyMap<string, TestStatement>;

interface Lasting {
  statement: TestStatement;
  settings: SetStatements;
  /** What it makes, changes or belongs to. The first of a CREATE is what it makes. */
  subjects: string[];
}

interface State {
  lasting: Lasting[];
  settings: SetStatements;
}

const OF_TRANSACTIONS: Verb[] = ['begin', 'commit', 'rollback', 'savepoint', 'release', 'rollback to'];
const OF_SESSIONS: Verb[] = ['set', 'discard', 'close'];
/** What they name is left as it was. */
const PASSING: Meaning['type'][] = [
  'ExecuteStmt',
  'FetchStmt',
  'LockStmt',
  'VariableShowStmt',
  'DropOwnedStmt',
  'DropUserMappingStmt',
];
const TABLES: Meaning['type'][] = ['CreateStmt', 'CreateForeignTableStmt'];

/** Whether timing it by itself could mean anything. */
export function standsAlone({ meaning }: TestStatement): boolean {
  return ![...OF_TRANSACTIONS, ...OF_SESSIONS].includes(meaning.verb);
}

/** In their order, each after the SETs that were in force for it. The last SETs are those for `later`. */
export function neededFor(history: TriedStatement[], later: TestStatement[]): TestStatement[] {
  const { lasting, settings } = replay(history);
  const wanted = new Set<string>();
  const want = (statements: Iterable<TestStatement>): void => {
    for (const { sql } of statements) for (const word of wordsIn(sql)) wanted.add(word);
  };
  want([...later, ...settings.values()]);
  if (settings.has('session_authorization') || settings.has('role')) wanted.add('public');
  const kept = new Set<Lasting>();
  for (let size = -1; size < kept.size;) {
    size = kept.size;
    for (const each of lasting) {
      const { statement, subjects } = each;
      const isNeeded =
        statement.meaning.type === 'CreateExtensionStmt' || subjects.some((name) => wanted.has(name));
      if (!isNeeded || kept.has(each)) continue;
      kept.add(each);
      want([statement, ...each.settings.values()]);
    }
  }

  let inForce: SetStatements = new Map();
  function changeTo(next: SetStatements): TestStatement[] {
    const resets = [...inForce]
      .filter(([name]) => !next.has(name))
      .map(([name, set]) => rewritten(set, `RESET ${name}`));
    const sets = [...next].filter(([name, set]) => inForce.get(name)?.sql !== set.sql).map(([, set]) => set);
    inForce = next;
    return [...resets, ...sets.map((set) => rewritten(set, madeLasting(set.sql) ?? set.sql))];
  }
  return [
    ...lasting
      .filter((each) => kept.has(each))
      .flatMap((each) => [...changeTo(each.settings), each.statement]),
    ...changeTo(settings),
  ];
}

export function rewritten(statement: TestStatement, sql: string): TestStatement {
  return { ...statement, sql, meaning: describe(sql) };
}

/** What is left after drops and rollbacks. */
function replay(history: TriedStatement[]): State {
  let state: State = { lasting: [], settings: new Map() };
  /** The start of the open transaction, then its savepoints. */
  let marks: { name?: string; state: State }[] = [];
  let isAborted = false;
  for (const step of history) {
    const { verb, subjects } = step.meaning;
    if (step.hasFailed && verb !== 'commit') isAborted ||= marks.length > 0;
    else if (verb === 'savepoint') marks.push({ name: subjects[0], state });
    else if (verb === 'begin') marks = marks.length > 0 ? marks : [{ state }];
    else if (verb === 'rollback to') {
      marks = marks.slice(0, marks.findLastIndex(({ name }) => name === subjects[0]) + 1 || 1);
      [state, isAborted] = [marks.at(-1)?.state ?? state, false];
    } else if (verb === 'commit' || verb === 'rollback') {
      const isUndone = isAborted || step.hasFailed || verb === 'rollback';
      state = isUndone ? (marks[0]?.state ?? state) : afterCommit(state, marks[0]?.state);
      [marks, isAborted] = [[], false];
    } else state = after(state, step);
  }
  return state;
}

function afterCommit({ lasting, settings }: State, before?: State): State {
  const kept = [...settings].flatMap(([name, set]): [string, TestStatement][] => {
    const lasts = set.meaning.setting?.isLocal ? before?.settings.get(name) : set;
    return lasts ? [[name, lasts]] : [];
  });
  return {
    lasting: lasting.filter(({ statement }) => statement.meaning.verb !== 'declare'),
    settings: new Map(kept),
  };
}

function after({ lasting, settings }: State, statement: TestStatement): State {
  const { verb, type, setting, subjects: named } = statement.meaning;
  if (setting) {
    const next = new Map(setting.name === 'all' ? [] : settings);
    if (setting.value === undefined) next.delete(setting.name);
    else next.set(setting.name, statement);
    return { lasting, settings: next };
  }
  if (PASSING.includes(type) || verb === 'release') return { lasting, settings };
  if (verb === 'drop' || verb === 'close') return { lasting: without(lasting, named), settings };
  // New syntax may write to anything that it names.
  const subjects = verb === 'unknown' ? wordsIn(statement.sql) : named;
  if (subjects.length === 0) return { lasting, settings };
  return { lasting: [...lasting, { statement, settings, subjects }], settings };
}

/** A table takes its indexes and partitions with it. */
function without(lasting: Lasting[], names: string[]): Lasting[] {
  const isGone = ({ subjects }: Lasting): boolean => subjects.some((name) => names.includes(name));
  const children = lasting
    .filter((each) => isGone(each) && TABLES.includes(each.statement.meaning.type))
    .flatMap(({ subjects }) => subjects.slice(0, 1))
    .filter((name) => !names.includes(name));
  const rest = lasting.filter((each) => !isGone(each));
  return children.length > 0 ? without(rest, children) : rest;
}
