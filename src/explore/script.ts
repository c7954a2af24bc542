/** A candidate: statements that make their own data, and those among them whose cost is in question. */
import { attempt, mapKeys, pickBy } from 'es-toolkit';
import { wordsIn } from '../sql/functions';
import type { Meaning } from '../sql/meaning';
import { lex, type Statement } from '../workload/lexer';
import { meaningOf, refersTo, sqlOf, type Variables } from '../workload/statements';
import { remembering } from './remembering';
import type { Settings } from '../model/settings';

export interface Step {
  /** With references to psql's variables. */
  sql: string;
  /** The psql command that sends it, in place of a semicolon. */
  ending?: 'gexec' | 'gset';
  copyData?: string;
  /** The variable that says how often it is sent, with `COUNTER` from 0. Neighbours with the same one take turns. */
  times?: string;
}

/** What the user has asked of every case of the run. */
export interface Given {
  /** Those that the patched side's server is started with. */
  settings: Settings;
  variables: Variables;
}

export interface Script {
  /** The workload, test or function that it descends from. */
  origin: string;
  /** Those that are whole numbers are its sizes. */
  variables: Variables;
  /** Other values that its author thought worth trying. */
  shapes?: Record<string, string[]>;
  /** The sizes that are not to grow. */
  largest?: Record<string, number>;
  given?: Given;
  /** While this is all that it times, every correct server is known to give the same rows. */
  definedSql?: string;
  setup: Step[];
  /** These and the timed ones run in a new session. */
  before: Step[];
  timed: Step[];
}

export const SECTIONS = ['setup', 'before', 'timed'] as const;
export type Section = (typeof SECTIONS)[number];

/** It reads as a number by itself, and as part of a name after a letter. */
export const COUNTER = '1987654321';

export const statementOf = remembering(
  (sql: string): Statement =>
    attempt(() => lex(sql, 'candidate'))[1]?.find((piece) => piece.kind === 'statement') ?? {
      kind: 'statement',
      line: 1,
      start: 0,
      parts: [sql],
    },
);

export function meaningOfStep({ sql, ending }: Step): Meaning {
  return meaningOf(ending === 'gexec' ? { ...statementOf(sql), isGenerator: true } : statementOf(sql));
}

export function filled(sql: string, variables: Variables): string {
  return sqlOf(statementOf(sql), variables);
}

export function stepsOf(script: Script): Step[] {
  return SECTIONS.flatMap((section) => script[section]);
}

export function steps(...texts: string[]): Step[] {
  return texts.map((sql) => ({ sql }));
}

export function repeated(times: string, some: Step[]): Step[] {
  return some.map((step) => ({ ...step, times }));
}

export function mentions({ sql }: Step, name: string): boolean {
  return wordsIn(sql).includes(name);
}

/** A timed step that only reads is executed once beforehand, as it is in a sample. */
export function onlyReads({ timed }: Script): boolean {
  return timed.every((step) => !step.times && meaningOfStep(step).writes !== 'yes');
}

/** For a query that is repeated, one execution beforehand. It sets hint bits, whose WAL would seem to be the query's. */
export function warmUpOf({ timed }: Script): Step[] {
  const isSameRead = (step: Step): boolean =>
    !!step.times &&
    !step.sql.includes(COUNTER) &&
    meaningOfStep(step).writes !== 'yes' &&
    !!meaningOfStep(step).hasPlan;
  return timed.every(isSameRead) ? timed.map(({ sql }) => ({ sql })) : [];
}

export function sizesOf({ variables }: Script): [name: string, value: number][] {
  return Object.entries(variables).flatMap(([name, value]) =>
    /^\d+$/.test(value) ? [[name, Number(value)]] : [],
  );
}

export function withSize(script: Script, name: string, value: number): Script {
  return { ...script, variables: { ...script.variables, [name]: String(Math.round(value)) } };
}

/** Gives the script with one more size, and the name that this got. */
export function withNewSize(script: Script, wanted: string, value: number): [Script, string] {
  const name = freeName(script, wanted);
  return [withSize(script, name, value), name];
}

/** For a variable, a table or a column. */
export function freeName(script: Script, wanted: string): string {
  const taken = new Set([
    ...Object.keys(script.variables),
    ...stepsOf(script).flatMap(({ sql }) => wordsIn(sql)),
  ]);
  const isFree = (name: string): boolean => !taken.has(name) && !taken.has(name + COUNTER);
  let name = wanted;
  for (let number = 2; !isFree(name); number++) name = wanted + number;
  return name;
}

export function replacing(script: Script, step: Step, ...others: Step[]): Script {
  const within = (some: Step[]): Step[] => some.flatMap((each) => (each === step ? others : each));
  return {
    ...script,
    setup: within(script.setup),
    before: within(script.before),
    timed: within(script.timed),
  };
}

export function withoutSteps(script: Script, some: Step[]): Script {
  return some.reduce((soFar, step) => replacing(soFar, step), script);
}

export function appending(script: Script, section: Section, ...more: Step[]): Script {
  return { ...script, [section]: [...script[section], ...more] };
}

/** Without the variables that nothing refers to, and the steps that only make those. */
export function tidied(script: Script): Script {
  const all = stepsOf(script);
  const isUsed = (name: string): boolean =>
    all.some(({ sql, times }) => times === name || refersTo(sql, name));
  const idle = all.find(
    ({ ending, sql }) =>
      ending === 'gset' &&
      !wordsIn(sql).some((word) => /^\w+$/.test(word) && !script.variables[word] && isUsed(word)),
  );
  if (idle) return tidied(replacing(script, idle));
  return { ...script, variables: pickBy(script.variables, (_, name) => isUsed(name)) as Variables };
}

/** The statements by themselves, and each transaction as one. */
export function unitsOf(some: Step[]): Step[][] {
  const units: Step[][] = [];
  let isOpen = false;
  for (const step of some) {
    const { verb } = meaningOfStep(step);
    const last = units.at(-1);
    if (last && (isOpen || (step.times && step.times === last.at(-1)?.times))) last.push(step);
    else units.push([step]);
    isOpen = verb === 'begin' || (isOpen && verb !== 'commit' && verb !== 'rollback');
  }
  return units;
}

/** What a session keeps for itself, and a new one must be told again. */
export function isOfSession(step: Step): boolean {
  const { verb, setting } = meaningOfStep(step);
  return verb === 'prepare' || verb === 'load' || (verb === 'set' && !setting?.isLocal);
}

/** With one unit of its setup as the timed part, and nothing after that. */
export function endingAt(script: Script, unit: Step[]): Script {
  const setup = script.setup.slice(0, script.setup.indexOf(unit[0] as Step));
  return tidied({
    ...script,
    setup,
    before: setup.filter(isOfSession).map((step) => ({ ...step })),
    timed: unit,
  });
}

export function keyOf(script: Script): string {
  return JSON.stringify([script.variables, script.setup, script.before, script.timed]);
}

/** Scripts with the same key can share their data. */
export function dataKeyOf(script: Script): string {
  return keyOf(tidied({ ...script, before: [], timed: [] })) + JSON.stringify(script.setup);
}

/** It then sets nothing that the run has a value of its own for. */
export function under(given: Given, script: Script): Script {
  const sets = stepsOf(script).filter((step) =>
    Object.hasOwn(given.settings, meaningOfStep(step).setting?.name ?? ''),
  );
  return { ...withoutSteps(script, sets), given };
}

/** Without the numbers that told its variables from others, which have gone since. */
export function withPlainNames(script: Script): Script {
  const names = Object.keys(script.variables);
  const name = names.find((each) => /\d$/.test(each) && !names.includes(each.replace(/\d+$/, '')));
  if (!name) return script;
  const plain = name.replace(/\d+$/, '');
  const reference = new RegExp(`(?<!:)(:'?)${name}\\b`, 'g');
  const renamed = (some: Step[]): Step[] =>
    some.map((step) => ({
      ...step,
      sql: step.sql.replace(reference, `$1${plain}`),
      times: step.times === name ? plain : step.times,
    }));
  return withPlainNames({
    ...script,
    variables: mapKeys(script.variables, (_, each) => (each === name ? plain : each)),
    setup: renamed(script.setup),
    before: renamed(script.before),
    timed: renamed(script.timed),
  });
}
