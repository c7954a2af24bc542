import { chmod, copyFile } from 'node:fs/promises';
import path from 'node:path';
import { RunError } from '../model/errors';
import { lastFact } from '../model/facts';
import type { Run } from '../model/run';
import { giveTo, letRead } from '../system/account';
import { packageFile } from '../system/paths';
import { requireSuccess, runCommand, type Command } from '../system/processes';
import { confine, widened, type Sandbox } from '../system/sandbox';
import { hasTool, howToInstall, installCommand } from '../system/tools';

const [WRAPPER, CXX_WRAPPER] = ['patchbench-cc', 'patchbench-c++'];

interface Compiler {
  /** May be several words. */
  cc: string;
  compiler: string;
  /** Why its functions cannot be linked in another order, if they cannot. */
  fixedLayout?: string;
}

export interface Toolchain extends Compiler {
  /** It compiles the code that counts, which is never timed. It is the same compiler, unless that is clang. */
  gcc?: Compiler;
  hasCcache: boolean;
  hasLiburing: boolean;
  /** Where it runs, and what it builds too. It shows the finished builds. */
  sandbox?: Sandbox;
}

const SECTIONS = '-ffunction-sections -fdata-sections';
export const USE_LLD = '-fuse-ld=lld';

/** A run that has builds already goes on as it began. */
export async function findToolchain(run: Pick<Run, 'plan' | 'facts'>): Promise<Toolchain> {
  const cc = (process.env.CC || 'cc').replace(/^\S*ccache\s+/, '');
  const own = await findCompiler(cc, run);
  if (!own) throw new RunError(`The compiler "${cc}" does not run. Correct CC, or unset it.`);
  // The name is part of the caches' keys, and with cc they are those of a run that does not set CC.
  const all = isClang(own) ? await Promise.all(['cc', 'gcc'].map((each) => findCompiler(each, run))) : [own];
  return {
    ...own,
    gcc: all.find((each) => each && !isClang(each)),
    hasCcache: await hasTool('ccache'),
    hasLiburing: await hasTool('liburing'),
  };
}

export function isClang({ compiler }: Compiler): boolean {
  return /clang/i.test(compiler);
}

export function requireGcc({ gcc }: Toolchain): Compiler {
  if (gcc) return gcc;
  throw new RunError(
    `gcc is missing, which compiles the code that counts, while clang compiles all that is timed. ${howToInstall(['gcc'])}`,
  );
}

async function findCompiler(cc: string, run: Pick<Run, 'plan' | 'facts'>): Promise<Compiler | undefined> {
  const words = cc.split(/\s+/);
  const [{ ok, output }, lld] = await Promise.all([
    runCommand({ argv: [...words, '--version'], env: { LC_ALL: 'C' } }),
    runCommand({ argv: [...words, USE_LLD, '-Wl,--version'] }),
  ]);
  if (!ok) return undefined;
  const asked = [cc, ...(run.plan.conditions.mesonOptions ?? [])].join(' ');
  const fixedLayout = [
    /-flto|b_lto=true|-fuse-ld=/.test(asked) && 'LTO or a linker was asked for',
    !lld.ok && `lld is missing: ${installCommand(['ld.lld']) ?? 'install it'}`,
    lastFact(run, 'build')?.build.compiler.endsWith(USE_LLD) === false && 'the run was begun without lld',
  ].find((reason) => reason !== false);
  const named = [output.split('\n')[0], ...words.slice(1), ...(fixedLayout ? [] : [SECTIONS, USE_LLD])];
  return { cc, compiler: named.join(' '), fixedLayout };
}

/** Runs a tool on what a patch's build made, or with flags that it chose. Gives the output, or throws. */
export async function runTool(
  { sandbox }: Pick<Toolchain, 'sandbox'>,
  command: Command,
  { reads = [], writes = [] }: { reads?: string[]; writes?: string[] } = {},
): Promise<string> {
  if (reads.length > 0) await letRead(sandbox?.account, ...reads);
  if (writes.length > 0) await giveTo(sandbox?.account, ...writes);
  return requireSuccess(confine(command, { sandbox: widened(sandbox, { reads, writes }) }));
}

/** Puts our compiler wrapper in the shared folder. Gives the environment in which meson and ninja use it. */
export async function prepareCompiler(
  toolchain: Toolchain,
  folder: string,
  ccache: string,
): Promise<Command['env']> {
  const bin = path.join(folder, 'bin');
  for (const name of [WRAPPER, CXX_WRAPPER]) {
    await copyFile(packageFile('src/meson', WRAPPER), path.join(bin, name));
    await chmod(path.join(bin, name), 0o755);
  }
  for (const name of ['flush-counts.h', 'lock-counts.h', 'counting-stubs.c']) {
    await copyFile(packageFile('src/meson', name), path.join(bin, name));
  }
  return {
    PATH: `${bin}:${(toolchain.sandbox ?? process).env.PATH}`,
    // ccache hashes all four, and they differ between a terminal and an editor.
    LC_ALL: 'C',
    LANG: 'C.UTF-8',
    LC_CTYPE: undefined,
    LC_MESSAGES: undefined,
    CC: WRAPPER,
    CXX: CXX_WRAPPER,
    PATCHBENCH_CC: toolchain.fixedLayout ? toolchain.cc : `${toolchain.cc} ${SECTIONS}`,
    PATCHBENCH_LINK: toolchain.fixedLayout ? '' : USE_LLD,
    PATCHBENCH_GCC: isClang(toolchain) ? (toolchain.gcc?.cc ?? '') : '',
    PATCHBENCH_CXX: process.env.CXX || 'c++',
    PATCHBENCH_CCACHE: toolchain.hasCcache ? '1' : '',
    PATCHBENCH_COVER: '',
    PATCHBENCH_COUNT: '',
    // Meson would take these in, and no recipe would know.
    CFLAGS: undefined,
    CPPFLAGS: undefined,
    LDFLAGS: undefined,
    NINJA_STATUS: '[%f/%t] ',
    CCACHE_DIR: ccache,
    CCACHE_MAXSIZE: '3G',
    CCACHE_DISABLE: process.env.CCACHE_DISABLE,
    CCACHE_BASEDIR: folder,
    CCACHE_NOHASHDIR: '1',
    // On a miss, ccache would otherwise preprocess the file before the compiler does so again.
    CCACHE_DEPEND: '1',
    // Nothing edits the source during a build, so a header that was just written is safe to trust.
    CCACHE_SLOPPINESS: 'include_file_mtime,include_file_ctime',
  };
}
