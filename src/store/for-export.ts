/** A run as it may be posted: without what it tells of the machine's name, folders and other files. */
import path from 'node:path';
import { escapeRegExp } from 'es-toolkit';
import { factsOf } from '../model/facts';
import type { Run } from '../model/run';
import { hashOf } from '../system/files';

/** What was measured, which must stay as it is to be merged, repeated and judged. */
const MEASURED = new Set(
  'diff text files subject conditions cases variables patchSettings plans samples changes best columns series'.split(
    ' ',
  ),
);
const PROSE = new Set(['message', 'error', 'notes', 'reason']);
const LABEL = /^machine-[0-9a-f]{6}$/;
/** Also after a compiler's -I or -L. */
const ABSOLUTE_PATH = /(?<=^|[\s"'`(=,:[<>‘]|(?<!\w)-[IL])\/(?:[^\s/"'`,:;()<>*]+\/)+[^\s/"'`,:;()<>]*/g;
const SAME_EVERYWHERE = /^\/(bin|dev|etc|lib|lib64|proc|sbin|sys|usr)\//;
/** Notes that name files which are no part of what was measured. The first group is kept. */
const NAMING_FILES = [
  /^(Untracked, and .*?): .*/s,
  /^(Left out \((?:no diff|unreadable|not numbered|a \.txt file)\)): .*/s,
];

/** `folders` are others of this machine that its messages may name. */
export function forExport<T extends Run>(run: T, folders: readonly string[] = []): T {
  const { repo, workRoot, workloads, sources = {} } = run.plan;
  const files = [
    ...workloads.flatMap((workload) => workload.path ?? []),
    ...(sources.patches ?? []),
    ...(sources.commonPatches ?? []),
  ];
  // These are known whole, even if they have spaces, or end in the user's name.
  const known = [repo, workRoot ?? '', ...folders, ...files.map((file) => path.dirname(file))]
    .filter((folder) => path.isAbsolute(folder) && folder !== '/' && !SAME_EVERYWHERE.test(`${folder}/`))
    .filter((folder) => !folder.startsWith(`${repo}/`))
    .sort((a, b) => b.length - a.length);
  const knownFolder = new RegExp(`(?<![\\w.])(${anyOf(known)})(/|(?![\\w-]|\\.\\w))`, 'g');
  // A host that is called by a plain word, such as "postgres", cannot be told from that word.
  const hosts = factsOf(run, 'machine').flatMap(({ machine }) => machine.host.match(/.*[\d.-].*/) ?? []);
  const knownHost = new RegExp(`(?<![\\w-])(${anyOf(hosts)})(?![\\w-])`, 'g');
  function nameOf(file: string): string {
    const within = path.relative(repo, path.resolve(repo, file));
    return within.startsWith('../') ? path.basename(file) : within;
  }

  function rewrite(text: string, key: string): string {
    if (key === 'host') return labelOfHost(text);
    if (key === 'process') return '';
    if (key === 'repo') return '.';
    if (key === 'workRoot') return '...';
    if (['path', 'patches', 'commonPatches'].includes(key)) return files.includes(text) ? nameOf(text) : text;
    const prose = PROSE.has(key) ? withoutFileNames(text).replace(knownHost, labelOfHost) : text;
    return prose
      .replace(knownFolder, (_, folder: string, slash: string) => (folder === repo ? '.' : '...') + slash)
      .replace(ABSOLUTE_PATH, (file) => (SAME_EVERYWHERE.test(file) ? file : `.../${path.basename(file)}`));
  }
  const exported = mapTexts(run, rewrite);
  // A side's settings are the user's words, unlike those that a server reports.
  return { ...exported, plan: { ...exported.plan, sides: run.plan.sides } };
}

/** The same in every export from a machine, so that the shards of a run tell which of them shared one. */
export function labelOfHost(host: string): string {
  return LABEL.test(host) ? host : `machine-${hashOf(host).slice(0, 6)}`;
}

/** An export that comes back to the machine that made it can be resumed there. */
export function withOwnHost(run: Run, host: string): Run {
  return mapTexts(run, (text, key) => (key === 'host' && text === labelOfHost(host) ? host : text));
}

function withoutFileNames(note: string): string {
  return NAMING_FILES.reduce((text, pattern) => text.replace(pattern, '$1: some files.'), note).replace(
    /^(A workload was passed over\.) .*/s,
    '$1',
  );
}

function anyOf(texts: string[]): string {
  return texts.length > 0 ? texts.map(escapeRegExp).join('|') : '(?!)';
}

/** Goes through every field, so that one which is added later is not exported by oversight. */
function mapTexts<T>(value: T, rewrite: (text: string, key: string) => string, key = ''): T {
  if (typeof value === 'string') return rewrite(value, key) as T;
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.map((item: unknown) => mapTexts(item, rewrite, key)) as T;
  return Object.fromEntries(
    Object.entries(value).map(([name, item]) => [
      name,
      MEASURED.has(name) ? item : mapTexts(item, rewrite, name),
    ]),
  ) as T;
}
