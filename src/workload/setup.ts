/** The part of a workload that psql runs, and what its session must hand on to the measured one. */
import { readFileSync } from 'node:fs';
import { pick } from 'es-toolkit';
import { unique } from '../model/collections';
import type { Setup } from '../model/setup';
import { named, wordsIn } from '../sql/functions';
import { packageFile } from '../system/paths';
import { ARGUMENTS, lex, type Piece, type Statement } from './lexer';
import type { Fail, Section } from './sections';
import {
  hasWord,
  meaningOf,
  outsideUsesOf,
  refersTo,
  sqlOf,
  variablesIn,
  type Variables,
} from './statements';

const RUNS_SHELL = /^\\(!|ir?\s|include)|`|\||\bprogram\b/i;
const OUTSIDE_COMMAND = /^\\(ir?|include\w*|copy|lo_\w+|getenv|w|write|(o|out|gx?)\s+\S+)(\s|$)/;
const isNotable = named('load set database temp temporary');

/** `script` has the text of `pieces`, on the file's lines. `sections` run after it, in another session. */
export function readSetup(script: string, pieces: Piece[], sections: Section[], fail: Fail): Setup {
  const later = sections.flatMap((section) => section.pieces);
  const [statements, laterStatements] = [statementsAmong(pieces), statementsAmong(later)];
  const commands = (script.includes('\\') ? lex(script, 'setup') : []).filter(
    (piece) => piece.kind === 'meta',
  );
  const laterCommands = [
    ...later.flatMap((piece) => (piece.kind === 'meta' ? piece.text : [])),
    ...sections.flatMap(({ name, text }) => (name === 'shell' ? text : [])),
  ];
  const notable = statements.filter((statement) => hasWord(statement, isNotable));
  const lost =
    notable.some((each) => meaningOf(each).isTemporary) && lostTemporary(statements, laterStatements);
  if (lost) {
    throw fail(
      lost.line,
      `the temporary ${meaningOf(lost).subjects[0]} ends with @setup's session, and each sample has a new one. Create it in @before.`,
    );
  }
  const endless = commands.find(({ text }) => /^\\watch\b(?!.*\s(c|count|m|min_rows)=)/.test(text));
  if (endless) throw fail(endless.line, '\\watch needs a count, such as c=5, or it would never end.');

  const databases = notable.flatMap(databasesMadeBy);
  return {
    script,
    shellLines: commands
      .filter(({ text }) => RUNS_SHELL.test(text) && !/stdin/i.test(text))
      .map(({ line }) => line),
    usesOutside:
      commands.some(({ text }) => RUNS_SHELL.test(text) || OUTSIDE_COMMAND.test(text)) ||
      statements.some((statement) => outsideUsesOf(statement).length > 0),
    loads: notable.filter((each) => meaningOf(each).verb === 'load').map((each) => sqlOf(each, {})),
    ...(databases.length > 0 && { databases }),
    customSettings: unique(notable.flatMap((each) => meaningOf(each).setting?.name.match(/.+\..+/) ?? [])),
    wantedVariables: unique([
      'rows',
      ...laterStatements.flatMap(variablesIn),
      ...laterCommands.flatMap((text) => text.match(/(?<=:['"]?)\w+/g) ?? []),
    ]),
  };
}

/** CREATE DATABASE has no IF NOT EXISTS, so people also generate it for \gexec. */
function databasesMadeBy(statement: Statement): string[] {
  const { verb, type, subjects } = meaningOf(statement);
  if (verb !== 'select') return type === 'CreatedbStmt' ? subjects : [];
  const words = wordsIn(sqlOf(statement, {}));
  return words.filter((_, index) => words[index - 2] === 'create' && words[index - 1] === 'database');
}

/** What makes a temporary relation that is neither dropped nor made again, and is used later. */
function lostTemporary(statements: Statement[], later: Statement[]): Statement | undefined {
  const left = new Map<string, Statement>();
  for (const [index, statement] of [...statements, ...later].entries()) {
    const { verb, subjects, isTemporary } = meaningOf(statement);
    const [made = ''] = subjects;
    for (const name of verb === 'drop' ? subjects : verb === 'create' ? [made] : []) left.delete(name);
    if (isTemporary && index < statements.length) left.set(made, statement);
  }
  const uses = (statement: Statement, name: string): boolean => {
    const { type, relations } = meaningOf(statement);
    return (type === 'DoStmt' ? wordsIn(sqlOf(statement, {})) : relations).includes(name);
  };
  return [...left].find(([name]) => later.some((statement) => uses(statement, name)))?.[1];
}

/** Only those that it may read become part of it, so that cases which differ in the others share their data. */
export function setupWith(setup: Setup, all: Variables): Setup {
  const includes = /^[ \t]*\\(ir?|include\w*)\s/m.test(setup.script);
  const names = Object.keys(all).filter((name) => includes || refersTo(setup.script, name));
  if (names.length === 0) return setup;
  return {
    ...setup,
    script: names.reduce((script, name) => script.replace(assignmentsTo(name), ''), setup.script),
    variables: pick(all, names),
    wantedVariables: unique([...setup.wantedVariables, ...names]),
  };
}

/** Followed by the churn of every table that it has made. */
export function aged(setup: Setup): Setup {
  const churn = readFileSync(packageFile('src/postgres/sql/age.sql'), 'utf8');
  return { ...setup, script: `${setup.script}\n;\n${churn}` };
}

/** Finds the lines that \set it. */
export function assignmentsTo(variable: string): RegExp {
  return new RegExp(String.raw`^[ \t]*\\set\s+${variable}\b${ARGUMENTS}`, 'gm');
}

export function sharesOutside(pieces: Piece[]): boolean {
  return statementsAmong(pieces).some((statement) => outsideUsesOf(statement).includes('shared'));
}

function statementsAmong(pieces: Piece[]): Statement[] {
  return pieces.filter((piece) => piece.kind === 'statement');
}
