import { mkdir, readFile, writeFile } from 'node:fs/promises';
import path from 'node:path';
import * as z from 'zod';
import { RunError } from '../model/errors';
import { extrasKey } from '../model/extras';
import { type CacheEntry } from '../system/cache';
import { exists, hashOf, remove } from '../system/files';
import { readWithin, writeWithin } from '../system/guarded-files';
import { requireSuccess } from '../system/processes';
import { confine, widened } from '../system/sandbox';
import { hasTool, howToInstall } from '../system/tools';
import { compile, SOURCE_PREFIX, type Builder, type BuildSpec } from './build-folder';
import { installArtifacts } from './install';
import { ensureBuilt } from './lineages';
import { requireGcc, type Toolchain } from './toolchain';

/** `stem` is the object's path without its extension: the server writes its counts to that, plus .gcda. */
const objectsSchema = z.array(z.object({ file: z.string(), stem: z.string(), notes: z.int() }));
export type CoverageBuild = CacheEntry<z.infer<typeof objectsSchema>>;

export async function requireCoverage(toolchain: Toolchain): Promise<void> {
  requireGcc(toolchain);
  if (!(await hasTool('gcov'))) {
    throw new RunError(`gcov is missing. ${howToInstall(['gcov'])}`);
  }
}

/** A build in which only `files` count their lines. It is never timed. */
export async function ensureCoverageBuild(
  builder: Builder,
  tree: string,
  spec: BuildSpec,
  files: string[],
): Promise<CoverageBuild> {
  await requireCoverage(builder.toolchain);
  const key = hashOf(tree, spec.configuration.key, files, ...extrasKey(spec));
  return ensureBuilt(spec, [builder.home, 'coverage', key, objectsSchema], async (folder) => {
    const built = await compile(builder, { ...spec, instrument: files, isIncidental: true });
    installArtifacts(built, folder);
    await mkdir(path.join(folder, 'notes'));
    const objects: CoverageBuild['value'] = [];
    for (const { file, object } of built.compiled.filter((each) => files.includes(each.file))) {
      const stem = object.replace(/\.o$/, '');
      // There are no notes for a file of a program that we do not build.
      if (!(await exists(`${stem}.gcno`))) continue;
      const notes = readWithin([built.buildFolder], `${stem}.gcno`);
      await writeFile(path.join(folder, 'notes', `${objects.length}.gcno`), notes);
      objects.push({ file, stem, notes: objects.length });
    }
    return objects;
  });
}

const reportSchema = z.object({
  files: z.array(
    z.object({
      file: z.string(),
      lines: z.array(
        z.object({ line_number: z.int(), count: z.number(), function_name: z.string().optional() }),
      ),
      functions: z.array(z.object({ name: z.string(), execution_count: z.number() })),
    }),
  ),
});

export interface FileCounts {
  /** Executions by line number. */
  lines: Record<string, number>;
  /** Calls by function name. */
  functions: Record<string, number>;
  functionOfLine: Record<string, string | undefined>;
}

/** By source file. */
export type Counts = Record<string, FileCounts>;

/**
 * The counts that a server wrote under its GCOV_PREFIX, also for the lines of headers. They are then removed.
 * `prefix` is directly in the work area's outbox.
 */
export async function takeCounts(
  toolchain: Toolchain,
  build: CoverageBuild,
  prefix: string,
): Promise<Counts> {
  const [{ cc }, { sandbox }] = [requireGcc(toolchain), toolchain];
  const gcov = /gcc(-\d+)?$/.test(cc) ? cc.replace(/gcc(?=(-\d+)?$)/, 'gcov') : 'gcov';
  const coverage: Counts = {};
  const outbox = path.dirname(prefix);
  for (const { stem, notes } of build.value) {
    const target = path.join(prefix, stem);
    writeWithin(outbox, `${target}.gcno`, await readFile(path.join(build.folder, 'notes', `${notes}.gcno`)));
    // A module that was never loaded leaves no counts, which gcov rightly reads as zeros.
    const command = { argv: [gcov, '--json-format', '--stdout', `${target}.gcda`], cwd: outbox };
    const output = await requireSuccess(confine(command, { sandbox: widened(sandbox, { reads: [outbox] }) }));
    const report = reportSchema.parse(JSON.parse(/^\{.*\}/m.exec(output)?.[0] ?? 'null'));
    for (const source of report.files.filter(({ file }) => file.startsWith(SOURCE_PREFIX))) {
      const file = path.normalize(source.file.slice(SOURCE_PREFIX.length));
      const { lines, functions, functionOfLine } = (coverage[file] ??= {
        lines: {},
        functions: {},
        functionOfLine: {},
      });
      for (const { line_number: line, count, function_name: name } of source.lines) {
        // A function that was entered before the counting began can come out below zero.
        lines[line] = (lines[line] ?? 0) + Math.max(0, count);
        functionOfLine[line] = name;
      }
      for (const { name, execution_count: count } of source.functions) {
        functions[name] = (functions[name] ?? 0) + Math.max(0, count);
      }
    }
  }
  await remove(prefix);
  return coverage;
}
