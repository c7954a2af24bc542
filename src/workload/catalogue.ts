import { readdir, stat } from 'node:fs/promises';
import path from 'node:path';
import { control } from '../model/controls';
import { InputError, messageOf } from '../model/errors';
import type { WorkloadSource } from '../model/plan';
import { readUserText } from '../system/files';
import { grepFiles } from '../system/git-grep';
import { packageFile } from '../system/paths';
import { readAttachments } from './attachments';
import { TIMED } from './markers';
import { parseWorkload, type Workload } from './parse';

export interface Catalogue {
  /** Those that are built in have an area. */
  workloads: (Workload & { area?: string })[];
  /** Workload files in the checkout that cannot be used, and why. */
  problems: { name: string; message: string }[];
}

/**
 * The built-in workloads, and those in the checkout: .sql files with a marker of something timed.
 * With `words`, a built-in one is parsed only if its name or its text has one of them.
 */
export async function loadCatalogue(repoRoot?: string, words?: string[]): Promise<Catalogue> {
  const folder = packageFile('src/workload/builtin');
  const workloads: Catalogue['workloads'] = [];
  const problems: Catalogue['problems'] = [];
  const files = (await readdir(folder, { recursive: true })).filter((name) => name.endsWith('.sql'));
  const sources = await Promise.all(files.sort().map((file) => readSource(path.join(folder, file))));
  const wanted = new Set(words);
  for (const [index, source] of sources.entries()) {
    if (words && ![source.name, ...source.text.split(/\W+/)].some((word) => wanted.has(word))) continue;
    workloads.push({ ...parseWorkload(source), area: path.dirname(files[index] ?? '') });
  }
  for (const file of repoRoot ? await findWorkloadFiles(repoRoot) : []) {
    try {
      workloads.push(await loadWorkloadFile(file));
    } catch (error) {
      problems.push({ name: nameOf(file), message: messageOf(error) });
    }
  }
  // Or else a new built-in workload would take its name from a user's file.
  const own = [...workloads.filter((each) => each.path), ...problems].map(({ name }) => name);
  return { workloads: workloads.filter((each) => each.path ?? !own.includes(each.name)), problems };
}

export async function loadWorkloadFile(file: string): Promise<Workload> {
  return parseWorkload({ ...(await readSource(file)), path: path.resolve(file) });
}

async function readSource(file: string): Promise<WorkloadSource> {
  const text = await readUserText(file);
  return { name: nameOf(file), text, files: await readAttachments(file, text) };
}

/** By name, by the path of a file, or as it is given. */
export async function chooseWorkload(
  { workloads, problems }: Catalogue,
  wanted: string | WorkloadSource,
): Promise<Workload> {
  if (typeof wanted !== 'string') return parseWorkload(wanted);
  if (/\.sql$|\//i.test(wanted)) return loadWorkloadFile(wanted);
  const [found, twin] = workloads.filter(({ name }) => name === wanted);
  if (found && twin) {
    throw new InputError(
      `"${wanted}" could be ${found.path} or ${twin.path}. Give the path, or rename the file.`,
    );
  }
  if (found) return found;
  if ((await stat(wanted).catch(() => undefined))?.isFile()) return loadWorkloadFile(wanted);
  throw new InputError(
    problems.find(({ name }) => name === wanted)?.message ??
      `There is no workload "${wanted}". Give a file, or a name that ${control('"patchbench workloads"')} lists.`,
  );
}

export function workloadsReaching({ workloads }: Catalogue, functions: readonly string[]): Workload[] {
  return workloads.filter(({ reaches }) => reaches.some((name) => functions.includes(name)));
}

/** Those that run a program from the folder of one of these files. */
export function workloadsRunning({ workloads }: Catalogue, files: readonly string[]): Workload[] {
  const programs = files.flatMap((file) => /^src\/bin\/(\w+)\//.exec(file)?.[1] ?? []);
  const sourceOf = (script: string): string => script.replace(/\bpg_(restore|dumpall)\b/g, 'pg_dump');
  return workloads.filter(({ queries }) =>
    queries.some(
      ({ timed }) =>
        timed.kind === 'shell' &&
        programs.some((name) => new RegExp(`\\b${name}\\b`).test(sourceOf(timed.script))),
    ),
  );
}

/** What `chooseWorkload` takes. */
export function referenceTo(workload: Pick<Workload, 'name' | 'path'>): string {
  return workload.path ?? workload.name;
}

function nameOf(file: string): string {
  return path
    .basename(file)
    .replace(/\.sql$/i, '')
    .replace(/^\.|[\\\p{Cc}]/gu, '_');
}

async function findWorkloadFiles(repoRoot: string): Promise<string[]> {
  const marker = `--[[:space:]]*@(${TIMED.join('|')})`;
  const files = await grepFiles(repoRoot, ['-iE', '-e', marker], ':(icase)*.sql');
  return files.map((file) => path.join(repoRoot, file));
}

/** The start of a new workload for a function that none reaches. */
export function workloadTemplate(functionName: string): string {
  return `-- @title   A job that runs ${functionName}()
-- @reaches ${functionName}
-- @kind    io

-- @setup
-- Runs once, through psql, with :rows set from the size.
CREATE TABLE t AS
  SELECT g AS id, repeat('x', 100) AS filler
  FROM generate_series(1, :rows) g;
VACUUM (FREEZE, ANALYZE) t;

-- @measure
-- Replace this with a statement that calls ${functionName}().
SELECT count(*) FROM t;

-- @check
-- These rows must be the same on every side.
SELECT count(*), sum(id) FROM t;
`;
}
