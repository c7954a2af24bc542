import { parseAssignment } from '../model/conditions';
import { InputError, messageOf } from '../model/errors';
import type { Settings, WorkloadFile } from '../model/plan';
import { lex, type Piece, type Statement } from './lexer';

export interface Pgbench {
  /** For each client. */
  transactions: number;
  protocol: string;
  builtin?: string;
  script?: string;
}

export interface Workload extends WorkloadFile {
  /** How messages name the file. */
  fileName: string;
  reaches: string[];
  kind: 'io' | 'cpu';
  settings: Settings;
  repeat?: number;
  /** For psql, with empty lines in front so that its line numbers are the file's. */
  setup: string;
  /** The setup reads other files, so its result cannot be cached by its text. */
  readsFiles: boolean;
  before: Statement[];
  measure: Statement[];
  check: Statement[];
  pgbench?: Pgbench;
}

type Marker = Extract<Piece, { kind: 'marker' }>;
interface Section {
  marker: Marker;
  pieces: Piece[];
  text: string;
}

const SECTIONS = ['setup', 'before', 'measure', 'pgbench', 'check'];
const HEADERS = ['title', 'reaches', 'kind', 'set', 'repeat'];
const BUILTINS = ['tpcb-like', 'simple-update', 'select-only'];
const PROTOCOLS = ['simple', 'extended', 'prepared'];

export function parseWorkload(file: Omit<WorkloadFile, 'title'>): Workload {
  const fileName = file.path ?? `${file.name}.sql`;
  const text = file.text.replace(/^\uFEFF/, '').replace(/\r\n?/g, '\n');
  const fail = (line: number, problem: string): InputError =>
    new InputError(`${fileName}:${line}: ${problem}`);
  const { headers, sections } = splitSections(text, lex(text, fileName), fail);

  const statementsOf = (name: string): Statement[] =>
    (sections.get(name)?.pieces ?? []).map((piece) => {
      if (piece.kind === 'statement') return piece;
      throw fail(piece.line, `psql's backslash commands work only in @setup. Write plain SQL in @${name}.`);
    });
  const [setup, pgbench] = [sections.get('setup'), sections.get('pgbench')];
  const workload: Workload = {
    ...file,
    text,
    fileName,
    title: file.name,
    reaches: [],
    kind: 'io',
    settings: {},
    setup: setup ? '\n'.repeat(setup.marker.line) + setup.text : '',
    readsFiles: (setup?.pieces ?? []).some(readsFiles),
    before: statementsOf('before'),
    measure: statementsOf('measure'),
    check: statementsOf('check'),
  };
  const within = <T>(marker: Marker, read: () => T): T => {
    try {
      return read();
    } catch (error) {
      throw fail(marker.line, messageOf(error));
    }
  };
  for (const marker of headers) within(marker, () => applyHeader(workload, marker));
  if (pgbench) {
    if (sections.has('measure')) {
      throw fail(pgbench.marker.line, '@pgbench takes the place of @measure. Remove one.');
    }
    if (workload.repeat) {
      throw fail(pgbench.marker.line, '@repeat does not apply to @pgbench. Raise transactions= instead.');
    }
    workload.pgbench = within(pgbench.marker, () => readPgbench(pgbench));
  } else if (workload.measure.length === 0) {
    throw fail(
      sections.get('measure')?.marker.line ?? 1,
      'nothing to time. Put a statement under a "-- @measure" line.',
    );
  }
  return workload;
}

export function sqlOf(statement: Statement, rows: number): string {
  return statement.parts.join(String(rows)).trimEnd();
}

function splitSections(
  text: string,
  pieces: Piece[],
  fail: (line: number, problem: string) => InputError,
): { headers: Marker[]; sections: Map<string, Section> } {
  const lines = text.split('\n');
  const headers: Marker[] = [];
  const sections = new Map<string, Section>();
  let current: Section | undefined;
  for (const piece of pieces) {
    if (piece.kind !== 'marker') {
      if (!current) {
        throw fail(piece.line, 'this SQL is in no section. Put "-- @setup" or "-- @measure" above it.');
      }
      current.pieces.push(piece);
    } else if (HEADERS.includes(piece.name)) {
      headers.push(piece);
    } else if (!SECTIONS.includes(piece.name)) {
      throw fail(
        piece.line,
        `@${piece.name} is not a marker. Use one of @${[...HEADERS, ...SECTIONS].join(', @')}.`,
      );
    } else if (sections.has(piece.name)) {
      throw fail(piece.line, `a second @${piece.name}. Join the two sections.`);
    } else {
      if (current) current.text = lines.slice(current.marker.line, piece.line - 1).join('\n');
      sections.set(
        piece.name,
        (current = { marker: piece, pieces: [], text: lines.slice(piece.line).join('\n') }),
      );
    }
  }
  return { headers, sections };
}

function applyHeader(workload: Workload, { name, argument }: Marker): void {
  if (name === 'title') workload.title = argument || workload.title;
  if (name === 'reaches') workload.reaches.push(...argument.split(/[\s,()]+/).filter(Boolean));
  if (name === 'repeat') workload.repeat = wholeNumber(argument, '@repeat');
  if (name === 'set') {
    const [setting, value] = parseAssignment(argument, 'all sides');
    workload.settings[setting] = value.replace(/^'(.*)'$/, '$1');
  }
  if (name === 'kind') {
    const kind = argument.toLowerCase();
    if (kind !== 'io' && kind !== 'cpu') throw new Error(`@kind is io or cpu, not "${argument}".`);
    workload.kind = kind;
  }
}

function readPgbench({ marker, pieces, text }: Section): Pgbench {
  const pgbench: Pgbench = {
    transactions: 1000,
    protocol: 'simple',
    script: pieces.length > 0 ? text : undefined,
  };
  for (const option of marker.argument.toLowerCase().split(/\s+/).filter(Boolean)) {
    const [name, value = ''] = option.split('=');
    if (name === 'transactions') pgbench.transactions = wholeNumber(value, name);
    else if (name === 'builtin' && BUILTINS.includes(value)) pgbench.builtin = value;
    else if (name === 'protocol' && PROTOCOLS.includes(value)) pgbench.protocol = value;
    else {
      throw new Error(
        `"${option}" is not known. @pgbench takes transactions=N, builtin=NAME and protocol=MODE.`,
      );
    }
  }
  if (!pgbench.builtin === !pgbench.script) {
    throw new Error('@pgbench needs either builtin=NAME or a script below it.');
  }
  return pgbench;
}

function wholeNumber(text: string, what: string): number {
  if (!/^[1-9]\d{0,8}$/.test(text)) {
    throw new Error(`${what} takes a whole number above zero, not "${text}".`);
  }
  return Number(text);
}

function readsFiles(piece: Piece): boolean {
  if (piece.kind === 'meta') return /^\\(i|ir|include\w*|copy|!|lo_import|getenv)(\s|$)|`/.test(piece.text);
  return piece.kind === 'statement' && /^copy .*from (?!stdin)/.test(piece.outline);
}
