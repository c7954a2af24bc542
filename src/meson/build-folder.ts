import { lutimes, mkdir, realpath, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import * as z from 'zod';
import { unique } from '../model/collections';
import { RunError } from '../model/errors';
import type { Extras, Module } from '../model/extras';
import { giveTo, letRead } from '../system/account';
import { readCached, remove, writeDurably } from '../system/files';
import { readWithin, writeWithin } from '../system/guarded-files';
import type { Home } from '../system/paths';
import { lastLines, type Command, type Outcome } from '../system/processes';
import { readKernelFile } from '../system/procfs';
import { confine, widened, withSandboxHint, type Sandbox } from '../system/sandbox';
import { sparingCatalogVersion } from './catalog-version';
import { PREFIX, type Configuration } from './configuration';
import { listArtifacts, type Artifact } from './install';
import { bringToPlace, type Lineage } from './lineages';
import { prepareCompiler, requireGcc, type Toolchain } from './toolchain';

/** File names in a step's output start with this, followed by the path within the repository. */
export const SOURCE_PREFIX = '../source/';

/** In the cache. Its name is compiled into every build, so another would give other binaries. */
export const BUILD_FOLDER = 'workshop';
/** The builds that count share no object with the others, so each kind has a folder of its own. */
export const COUNTING_FOLDERS = { calls: 'call-counting', work: 'work-counting' };

export interface BuildStep extends Command {
  title: string;
  sideName?: string;
  /** It compiles a workload's C file, which its output names in full. */
  isOfModule?: boolean;
  /** Not the build that the user is waiting to see. */
  isIncidental?: boolean;
}

/** A VS Code task in the editor, a child process in the terminal. Throws on an abort. */
export type RunStep = (step: BuildStep) => Promise<Outcome>;

export interface Builder {
  home: Home;
  toolchain: Toolchain;
  runStep: RunStep;
  /** Whether a side's code may be a stranger's. */
  isForeign(sideName: string): boolean;
  /** The checkout, which a workload may not read. */
  repo: string;
}

export interface BuildSpec extends Partial<Extras>, Lineage {
  sideName: string;
  configuration: Configuration;
  checkOut(folder: string): Promise<void>;
  /** Files to compile for coverage. */
  instrument?: string[];
  /** Those files count locks instead. */
  countsLocks?: boolean;
  /** The server alone, in the folder of the builds that count this. */
  counts?: keyof typeof COUNTING_FOLDERS;
  /** Not the build that the user is waiting to see. */
  isIncidental?: boolean;
  /** The most compilers at a time, where it may not have all cores. */
  jobs?: number;
}

export interface CompiledFile {
  file: string;
  object: string;
  flags: string;
  preprocessorFlags: string[];
}

export interface Compiled {
  buildFolder: string;
  artifacts: Artifact[];
  compiled: CompiledFile[];
  /** For further commands in the build folder. */
  sandbox?: Sandbox;
}

const stateSchema = z.object({
  configured: z.string().optional(),
  /** Their objects must not get into the next build. */
  instrumented: z.array(z.string()),
  /** Set during a build. If the machine has restarted since, any file may be torn. */
  busyInBoot: z.string().optional(),
});
type State = z.infer<typeof stateSchema>;

/**
 * Builds a tree in the one source and build folder that all sides share, so that each is an incremental
 * build of the last and all are compiled with the same paths. What it returns holds until the next call.
 */
export async function compile(builder: Builder, spec: BuildSpec): Promise<Compiled> {
  const toolchain = { ...builder.toolchain, ...(spec.counts && requireGcc(builder.toolchain)) };
  const boot = readKernelFile('/proc/sys/kernel/random/boot_id');
  const place = path.join(builder.home.cache, spec.counts ? COUNTING_FOLDERS[spec.counts] : BUILD_FOLDER);
  const ccachePlace = await bringToPlace(builder.home, place, spec);
  const stored = await readCached(path.join(place, 'state.json'), stateSchema);
  const isSound = stored !== undefined && (stored.busyInBoot ?? boot) === boot;
  for (const name of isSound ? [] : ['state.json', 'build', 'source', 'source.index']) {
    await remove(path.join(place, name));
  }
  for (const each of [path.join(place, 'bin'), ccachePlace]) await mkdir(each, { recursive: true });

  const [folder, ccache] = [await realpath(place), await realpath(ccachePlace)];
  const [source, build] = [path.join(folder, 'source'), path.join(folder, 'build')];
  const instrument = spec.instrument ?? [];
  let state: State = isSound ? stored : { instrumented: [] };
  const record = (change: Partial<State>): Promise<void> =>
    writeDurably(path.join(folder, 'state.json'), JSON.stringify((state = { ...state, ...change })));
  const env = await prepareCompiler(toolchain, folder, ccache);
  const sandbox = widened(toolchain.sandbox, { reads: [folder], writes: [build, ccache] });
  const purpose = spec.countsLocks
    ? ' to count locks'
    : instrument.length > 0 || spec.counts
      ? ' for coverage'
      : '';
  const run = async (verb: string, argv: string[], more: Partial<BuildStep> = {}): Promise<void> => {
    const title = `${verb} ${spec.sideName}${purpose}`;
    const outcome = await builder.runStep({
      title,
      sideName: spec.sideName,
      isIncidental: spec.isIncidental || verb === 'Check',
      ...more,
      ...confine({ argv, cwd: more.cwd ?? folder, env: { ...env, ...more.env } }, { sandbox }),
    });
    if (!outcome.ok) throw await explainFailure(spec.sideName, outcome.output, builder);
  };

  const recompile = unique([...state.instrumented, ...instrument]);
  await record({ busyInBoot: boot, instrumented: recompile });
  await sparingCatalogVersion(source, () => spec.checkOut(source));
  for (const file of recompile) {
    await lutimes(path.join(source, file), new Date(), new Date()).catch(() => undefined);
  }

  // Meson writes absolute paths, so a cache that was moved needs a new build folder.
  const configured = `${spec.configuration.key} ${folder}`;
  if (state.configured !== configured) {
    await record({ configured: undefined });
    await remove(build);
    await mkdir(build);
  }
  const coverList = path.join(folder, 'instrument.txt');
  await writeFile(coverList, instrument.map((file) => `${SOURCE_PREFIX}${file}\n`).join(''));
  await Promise.all([giveTo(sandbox?.account, build, ccache), letRead(sandbox?.account, folder)]);
  if (state.configured !== configured) {
    const places = ['build', 'source', `--prefix=${PREFIX}`, '--libdir=lib'];
    await run('Configure', ['meson', 'setup', ...places, ...spec.configuration.options]);
    await record({ configured });
  } else {
    // A changed meson.build may change the list of targets.
    await run('Check', ['ninja', '-C', 'build', 'build.ninja']);
  }

  const artifacts = listArtifacts(build, spec.hasPrograms).filter(
    ({ destination }) => !spec.counts || !/^bin\/(?!postgres$)/.test(destination),
  );
  const targets = artifacts.flatMap(({ target }) => target ?? []);
  await run('Build', ['ninja', '-C', 'build', ...(spec.jobs ? [`-j${spec.jobs}`] : []), ...targets], {
    env: {
      PATCHBENCH_COVER: instrument.length > 0 ? coverList : '',
      PATCHBENCH_COUNT: spec.countsLocks ? 'locks' : (spec.counts ?? ''),
    },
  });
  await record({ busyInBoot: undefined, instrumented: instrument });
  const compiled = listCompiled(build);
  for (const module of spec.modules ?? []) {
    const { argv, artifact } = prepareModule(module, build, compiled, toolchain);
    await run(`Build ${path.basename(module.file)} against`, argv, { cwd: build, isOfModule: true });
    artifacts.push(artifact);
  }
  return { buildFolder: build, artifacts, compiled, sandbox };
}

/** It is compiled as the tree's own modules are. */
function prepareModule(
  { name, file, source }: Module,
  build: string,
  compiled: CompiledFile[],
  { cc }: Toolchain,
): { argv: string[]; artifact: Artifact } {
  const { flags = '', preprocessorFlags = [] } =
    compiled.find((each) => each.file.startsWith('contrib/pg_prewarm/')) ?? {};
  writeWithin(build, path.join(build, 'module.c'), `#line 1 ${JSON.stringify(file)}\n${source}`);
  const own = ['-Wall', '-Werror=implicit-function-declaration', '-shared', '-o', `${name}.so`, 'module.c'];
  return {
    argv: [...cc.split(/\s+/), ...flags.split(' '), ...preprocessorFlags, ...own],
    artifact: { source: path.join(build, `${name}.so`), destination: `lib/${name}.so` },
  };
}

function listCompiled(build: string): CompiledFile[] {
  const commands = z
    .array(z.object({ file: z.string(), output: z.string(), command: z.string() }))
    .parse(JSON.parse(readWithin([build], path.join(build, 'compile_commands.json')).toString()));
  return commands
    .filter(({ file }) => file.startsWith(SOURCE_PREFIX))
    .map(({ file, output, command }) => ({
      file: file.slice(SOURCE_PREFIX.length),
      object: path.join(build, output),
      flags: command
        .split(' ')
        .filter((word) => /^-(?![IWMco]|fdiagnostics)/.test(word))
        .join(' '),
      preprocessorFlags: command.split(' ').filter((word) => /^-([IDUOm]|std=|isystem.|pthread)/.test(word)),
    }));
}

async function explainFailure(
  sideName: string,
  output: string,
  { home, toolchain }: Builder,
): Promise<RunError> {
  const text = stripVTControlCharacters(output).replaceAll(SOURCE_PREFIX, '');
  const log = path.join(home.cache, 'failed-build.log');
  await writeFile(log, text);
  const isError = (line: string): boolean =>
    line.length < 500 && /\berror:|undefined reference|No space left/i.test(line);
  const errors = unique(text.split('\n').filter(isError));
  const excerpt = errors.length > 0 ? errors.slice(0, 6).join('\n') : lastLines(text, 6);
  return new RunError(
    `"${sideName}" does not build:\n${withSandboxHint(excerpt, toolchain.sandbox)}\nMend it and run again. The whole output is in ${log}.`,
  );
}
