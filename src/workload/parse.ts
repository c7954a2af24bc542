import { dirname, resolve } from 'node:path';
import { sum } from '../model/collections';
import { InputError } from '../model/errors';
import type { Extras } from '../model/extras';
import { isReservedMetric, METRIC_NAME } from '../model/metrics';
import type { Case, WorkloadFile, WorkloadSource } from '../model/plan';
import { readHeaders, type Headers } from './headers';
import { lex, type Statement } from './lexer';
import { withoutPrompts } from './pasted';
import { isPosted, readPosted } from './posted';
import { readQueries, type Query, type TimedSection } from './queries';
import { placeOfQuery } from './query-names';
import { refuseOtherServers, refuseShellScript, unsetVariables } from './refusals';
import { markedText, splitSections, type Fail, type Section } from './sections';
import { aged, setupWith } from './setup';
import { readStatements } from './statements';

/** As a Query it is its first one, until `workloadFor` chooses. */
export interface Workload extends WorkloadFile, Headers, Query {
  /** How messages name the file. */
  fileName: string;
  queries: Query[];
  check: Statement[];
  proof: Statement[];
  /** Each ends in a query for one number. */
  metricQueries: { name: string; statements: Statement[] }[];
  /** Those that the run must give, each with a line that refers to it. */
  unsetVariables: Map<string, number>;
  /** For a script without sections: how it was read, and the same as a marked file. */
  reading?: { summary: string; marked: string };
}

/** Beside those of @background, for ours and for pgbench's. */
const SPARE_CONNECTIONS = 100;
const PROGRAM = /\b(pg_[a-z]+|(create|drop|vacuum|reindex|cluster)(db|user))\b/;

export function parseWorkload({ name, path, files, text: raw }: WorkloadSource): Workload {
  const fileName = path ?? `${name}.sql`;
  refuseShellScript(raw, fileName);
  const file = { name, path, files, text: withoutPrompts(raw.replace(/\r\n?/g, '\n')) };
  const fail: Fail = (line, problem) => new InputError(`${fileName}:${line}: ${problem}`);
  const pieces = lex(file.text, fileName);
  refuseShellScript(file.text, fileName, pieces);
  refuseOtherServers(file, pieces, fileName);
  const posted = isPosted(pieces, fail) ? readPosted(file, pieces, fail) : undefined;
  const outline = posted ?? splitSections(file.text, pieces, fail);
  const headers = readHeaders(file, outline, fail);
  const queries = readQueries(outline, headers, fail);

  const named = (wanted: string): Section[] => outline.sections.filter((each) => each.name === wanted);
  function statementsOf(wanted: string, ...extras: '\\!'[]): Statement[] {
    const [section, second] = named(wanted);
    if (second) throw fail(second.line, `a second @${wanted}. Join the two sections.`);
    return readStatements(section?.pieces ?? [], fail, ...extras);
  }
  const sessions = Math.max(
    ...queries.map(({ backgrounds }) => sum(backgrounds.map((each) => each.sessions))),
  );
  if (sessions > 10) headers.settings.max_connections ??= String(sessions + SPARE_CONNECTIONS);
  return {
    ...file,
    ...headers,
    ...queries[0],
    ...readMetrics(named('metric'), fail),
    fileName,
    queries,
    check: statementsOf('check', '\\!'),
    proof: statementsOf('proof'),
    unsetVariables: unsetVariables([...outline.preamble, ...outline.sections.flatMap((each) => each.pieces)]),
    reading: posted && { summary: posted.summary, marked: markedText(posted) },
  };
}

function readMetrics(sections: Section[], fail: Fail): Pick<Workload, 'metrics' | 'metricQueries'> {
  const metrics = new Map<string, 'lower' | 'higher'>();
  const metricQueries = sections.map(({ argument, line, pieces }) => {
    const [name = '', better, ...rest] = argument.toLowerCase().split(/\s+/);
    if (!METRIC_NAME.test(name) || (better !== 'lower' && better !== 'higher') || rest.length > 0) {
      throw fail(line, 'write @metric NAME lower or @metric NAME higher, for whichever is better.');
    }
    if (isReservedMetric(name) || metrics.has(name)) {
      throw fail(line, `there is a metric ${name} already. Rename it.`);
    }
    const statements = readStatements(pieces, fail);
    if (statements.length === 0) throw fail(line, 'put a query for one number below it.');
    metrics.set(name, better);
    return { name, statements };
  });
  return { metricQueries, metrics: metrics.size > 0 ? Object.fromEntries(metrics) : undefined };
}

export function queryNamed({ queries, reading }: Workload, name?: string): Query | undefined {
  const numbered = reading && name && queries.length > 1 ? queries[placeOfQuery(name)] : undefined;
  return queries.find(({ query }) => query === name) ?? numbered;
}

/** As one case runs it: its query, with its variables. */
export function workloadFor(workload: Workload, { query, variables, age }: Case): Workload {
  const chosen = { ...workload, ...queryNamed(workload, query) };
  const setup = setupWith(chosen.setup, { ...variables, ...moduleVariable(workload) });
  return { ...chosen, setup: age === 'aged' ? aged(setup) : setup };
}

export function moduleVariable({ module }: Workload): Record<string, string> {
  return module ? { module: `$libdir/${module.name}` } : {};
}

/** Whether one server and our own sessions are all that it takes. A search tries only these. */
export function isPlain({ module, hasStandby, durationSeconds, queries }: Workload): boolean {
  return (
    !module &&
    !durationSeconds &&
    !hasStandby &&
    queries.every(
      (each) => !runsPrograms(each) && each.timed.kind !== 'replay' && each.backgrounds.length === 0,
    )
  );
}

/** Whether it is a fixed job in fixed sessions of one server, so that its instructions can be counted. */
export function isCountable({ hasStandby, durationSeconds, queries }: Workload): boolean {
  const isFixed = (timed: TimedSection): boolean =>
    timed.kind === 'pgbench' ? !(timed.seconds ?? timed.rate ?? timed.reconnects) : timed.kind === 'measure';
  return (
    !hasStandby &&
    !durationSeconds &&
    queries.every((each) => isFixed(each.timed) && !each.backgrounds.some(({ loop }) => loop))
  );
}

export function isPgbench({ timed }: Query): boolean {
  return timed.kind === 'pgbench';
}

/** What a build must have for these workloads, beyond the server and its usual clients. */
export function extrasFor(workloads: Workload[]): Extras {
  return {
    hasPrograms: workloads.some(
      ({ queries, check }) =>
        queries.some(runsPrograms) || check.some(({ shell }) => PROGRAM.test(shell ?? '')),
    ),
    modules: workloads.flatMap(({ module, path: file }) =>
      module ? { ...module, file: file ? resolve(dirname(file), module.file) : module.file } : [],
    ),
  };
}

function runsPrograms({ timed, before, setup }: Query): boolean {
  const lines = setup.script.split('\n');
  return (
    timed.kind === 'shell' ||
    before.some((statement) => statement.shell) ||
    setup.shellLines.some((line) => PROGRAM.test(lines[line - 1] ?? ''))
  );
}

/** Made of a test by a search, and not yet saved as a file of the user's own. */
export function isFromTest({ origin, path }: Pick<Workload, 'origin' | 'path'>): boolean {
  return origin !== undefined && path === undefined;
}
