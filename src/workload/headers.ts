/** The markers that are one line, and hold for the whole file. */
import { createHash } from 'node:crypto';
import { clientCount } from '../model/axes';
import { messageOf } from '../model/errors';
import { MODULE_PREFIX, type Module } from '../model/extras';
import type { WorkloadSource } from '../model/plan';
import { parseAssignment, type Settings } from '../model/settings';
import { size, splitList, sustainedTime, variableList } from '../model/values';
import type { Fail, Header, Outline } from './sections';
import { refersTo } from './statements';

export interface Headers {
  title: string;
  reaches: string[];
  kind: 'io' | 'cpu';
  settings: Settings;
  repeat?: number;
  /** Unless the run is given sizes. */
  size?: string;
  /** These three likewise. */
  clients?: number[];
  durationSeconds?: number;
  isAged?: boolean;
  /** The file and line of the test that it was made from. */
  origin?: string;
  /** Its axes, unless the run gives other values. */
  variables: Record<string, string[]>;
  /** For a hunt: other values of the variables that it sets above @setup. */
  shapes: Record<string, string[]>;
  module?: Module;
  hasStandby?: boolean;
  /** Whether a step that seems to read is executed beforehand, even if that writes hint bits. */
  settles?: boolean;
  /** Of the measured sessions, if it is not ours. */
  database?: string;
}

export function readHeaders(file: WorkloadSource, { headers, preamble }: Outline, fail: Fail): Headers {
  const read: Headers = {
    title: file.name,
    reaches: [],
    kind: 'io',
    settings: {},
    variables: {},
    shapes: {},
  };
  const readers: Record<string, (argument: string) => unknown> = {
    title: (text) => (read.title = text || read.title),
    reaches: (text) => read.reaches.push(...text.split(/[\s,()]+/).filter(Boolean)),
    repeat: (text) => (read.repeat = positiveInteger(text, '@repeat')),
    size: (text) => (read.size = size.read(text)),
    clients: (text) => (read.clients = splitList(text).map(clientCount.read)),
    duration: (text) => (read.durationSeconds = sustainedTime.read(text)),
    aged: () => (read.isAged = true),
    from: (text) => (read.origin = text),
    settle: () => (read.settles = true),
    standby: () => (read.hasStandby = true),
    database(text) {
      if (!/^\w{1,63}$/.test(text)) {
        throw new Error('@database takes a name of letters, digits and underscores.');
      }
      read.database = text;
    },
    vary(text) {
      const [name, values] = variableList(text);
      if (Object.hasOwn(read.variables, name)) throw new Error(`${name} is varied twice. Join the lists.`);
      if (!usesVariable(file, name)) {
        throw new Error(`nothing refers to :${name}, so it would change nothing.`);
      }
      read.variables[name] = values;
    },
    hunt(text) {
      const [, variable = '', values = ''] = /^(\w+)\s*=\s*(\S.*)/.exec(text) ?? [];
      if (!variable) throw new Error('write @hunt NAME=LIST, such as @hunt width=2,2000.');
      if (!preamble.some((command) => command.text.split(/\s+/, 2).join(' ') === `\\set ${variable}`)) {
        throw new Error(`${variable} has no usual value. Put "\\set ${variable} VALUE" above @setup.`);
      }
      read.shapes[variable] = splitList(values);
    },
    module(text) {
      if (read.module) throw new Error('a second @module. Join the two C files.');
      const source = Object.hasOwn(file.files ?? {}, text) ? file.files?.[text] : undefined;
      if (!text.endsWith('.c') || source === undefined) {
        throw new Error(
          `there is no C file "${text}" of at most 1 MB. Give its path from this file's folder.`,
        );
      }
      const name = MODULE_PREFIX + createHash('sha256').update(source).digest('hex').slice(0, 12);
      read.module = { name, file: text, source };
    },
    set(text) {
      const [setting, value] = parseAssignment(text, 'all sides');
      read.settings[setting] = value.replace(/^'(.*)'$/, '$1');
    },
    kind(text) {
      const kind = text.toLowerCase();
      if (kind !== 'io' && kind !== 'cpu') throw new Error(`@kind is io or cpu, not "${text}".`);
      read.kind = kind;
    },
  };
  for (const header of headers) atMarker(header, fail, () => readers[header.name]?.(header.argument));
  return read;
}

export function usesVariable({ text, files = {} }: WorkloadSource, name: string): boolean {
  return [text, ...Object.values(files)].some((each) => refersTo(each, name));
}

/** Puts the marker's line in front of what `read` throws. */
export function atMarker<T>({ line }: Header, fail: Fail, read: () => T): T {
  try {
    return read();
  } catch (error) {
    throw fail(line, messageOf(error));
  }
}

export function positiveInteger(text: string, what: string): number {
  if (!/^[1-9]\d{0,8}$/.test(text)) {
    throw new Error(`${what} takes a whole number above zero, not "${text}".`);
  }
  return Number(text);
}
