import { cpus } from 'node:os';
import which from 'which';
import { sum, unique } from '../model/collections';
import { control } from '../model/controls';
import { RunError } from '../model/errors';
import { isRoot } from './account';
import { lastLines, runCommand } from './processes';
import { readKernelFile } from './procfs';

/** By the names in os-release. */
const INSTALLERS = {
  ubuntu: 'apt-get install',
  debian: 'apt-get install',
  fedora: 'dnf install',
  arch: 'pacman -S --needed',
  suse: 'zypper install',
};
type Family = keyof typeof INSTALLERS;
type Packages = Partial<Record<Family | 'all', string>>;

export type Purpose = 'build' | 'sandbox' | 'delayed disk' | 'optional';

export interface Tool {
  name: string;
  purpose: Purpose;
  why: string;
  /** Where it is not in a package of its own name. */
  packages: Packages;
  /** Found by pkg-config rather than on the PATH. */
  isLibrary?: boolean;
}

function tool(name: string, purpose: Purpose, why: string, packages: Packages = {}): Tool {
  return { name, purpose, why, packages };
}

const UTIL_LINUX = { all: 'util-linux' };

export const TOOLS: Tool[] = [
  tool('git', 'build', 'reads the trees'),
  tool('cc', 'build', 'compiles PostgreSQL', { all: 'gcc', debian: 'build-essential', arch: 'base-devel' }),
  tool('meson', 'build', 'configures PostgreSQL'),
  tool('ninja', 'build', 'builds PostgreSQL', { all: 'ninja-build', arch: 'ninja', suse: 'ninja' }),
  tool('bison', 'build', 'builds PostgreSQL'),
  tool('flex', 'build', 'builds PostgreSQL'),
  tool('perl', 'build', 'builds PostgreSQL, with its core modules'),
  tool('pkg-config', 'build', 'finds libraries', {
    all: 'pkgconf-pkg-config',
    debian: 'pkg-config',
    arch: 'pkgconf',
  }),
  tool('setpriv', 'build', 'confines builds and servers', UTIL_LINUX),
  tool('flock', 'build', 'keeps a run to one writer', UTIL_LINUX),
  tool('taskset', 'build', 'pins the sides to a core', UTIL_LINUX),
  tool('bwrap', 'sandbox', "contains a stranger's patch", { all: 'bubblewrap' }),
  tool('losetup', 'delayed disk', 'attaches the image', { ...UTIL_LINUX, debian: 'mount' }),
  tool('mkfs.ext4', 'delayed disk', 'formats the image', { all: 'e2fsprogs' }),
  {
    ...tool('fuse3', 'optional', 'the FUSE delayed disk', {
      all: 'fuse3-devel',
      debian: 'libfuse3-dev',
      arch: 'fuse3',
    }),
    isLibrary: true,
  },
  tool('dmsetup', 'optional', 'the dm-delay disk', { all: 'device-mapper', debian: 'dmsetup' }),
  {
    ...tool('liburing', 'optional', 'the io_uring I/O method', {
      all: 'liburing-devel',
      debian: 'liburing-dev',
      arch: 'liburing',
    }),
    isLibrary: true,
  },
  tool('ccache', 'optional', 'quick rebuilds'),
  tool('gcc', 'optional', 'the builds that count, also where clang compiles those that are timed'),
  tool('gcov', 'optional', 'checking that a workload reaches the patch', { all: 'gcc' }),
  tool('ld.lld', 'optional', 'intervals that cover code layout, and quick links', { all: 'lld' }),
  tool('valgrind', 'optional', 'counting instructions'),
  tool('perf', 'optional', 'profiles', { debian: 'linux-perf', ubuntu: 'linux-tools-$(uname -r)' }),
];

export async function isOnPath(program: string, more: string[] = []): Promise<boolean> {
  return (await which(program, { path: [process.env.PATH, ...more].join(':'), nothrow: true })) !== null;
}

export async function hasLibrary(name: string): Promise<boolean> {
  return (await runCommand({ argv: ['pkg-config', '--exists', name] })).ok;
}

export async function hasTool(name: string): Promise<boolean> {
  const found = TOOLS.find((each) => each.name === name);
  if (found?.isLibrary) return hasLibrary(name);
  // Debian's perl-base and Fedora's perl-interpreter give the program without these.
  if (name === 'perl') {
    return (await runCommand({ argv: ['perl', '-MFindBin', '-MFile::Compare', '-e1'] })).ok;
  }
  // The helper looks in the system's folders, which are not on every user's PATH.
  const isHelpers = found?.purpose === 'delayed disk' || name === 'dmsetup';
  return isOnPath(name, isHelpers ? ['/usr/sbin', '/sbin'] : []);
}

/** Nothing on a distribution whose packages we do not know. */
export function installCommand(
  names: readonly string[],
  osRelease = readKernelFile('/etc/os-release') ?? '',
): string | undefined {
  const ids = [...osRelease.matchAll(/^ID(?:_LIKE)?=(.*)/gm)].flatMap(([, list = '']) => list.split(/[ "']/));
  const families = (Object.keys(INSTALLERS) as Family[]).filter((family) => ids.includes(family));
  if (!families[0]) return undefined;
  const list = TOOLS.filter(({ name }) => names.includes(name)).map(
    ({ name, packages }) => families.map((family) => packages[family]).find(Boolean) ?? packages.all ?? name,
  );
  return `${isRoot() ? '' : 'sudo '}${INSTALLERS[families[0]]} ${unique(list).join(' ')}`;
}

export function howToInstall(names: readonly string[]): string {
  const command = installCommand(names);
  return command ? `Install with: ${command}` : "Install from your distribution's packages.";
}

export const LINUX_ONLY = 'Patchbench measures on Linux only. Connect to a Linux machine with Remote-SSH.';

export async function requireTools(...purposes: Purpose[]): Promise<void> {
  if (process.platform !== 'linux') throw new RunError(LINUX_ONLY);
  const missing: string[] = [];
  for (const { name, purpose } of TOOLS) {
    if (purposes.includes(purpose) && !(await hasTool(name))) missing.push(name);
  }
  if (missing.length === 0) return;
  throw new RunError(`Missing: ${missing.join(', ')}. ${howToInstall(missing)}`);
}

/** What `perf record` takes, but for the rate and the processes. */
export function recordOptions(): string[] {
  // A software clock works in virtual machines, which mostly have no hardware counters.
  const options = ['-e', 'cpu-clock', '--call-graph=dwarf,16384', '--no-buildid', '--no-buildid-cache'];
  // Each CPU's buffer is locked memory, of which a normal user has the kernel's allowance and their own limit.
  const limit = /^Max locked memory +(\d+)/m.exec(readKernelFile('/proc/self/limits') ?? '')?.[1];
  const allowedKb = Number(readKernelFile('/proc/sys/kernel/perf_event_mlock_kb') ?? 516);
  const kb = isRoot() || !limit ? Infinity : allowedKb + Number(limit) / 1024 / cpus().length;
  return [...options, `-m${2 ** Math.floor(Math.log2(Math.min(2048, Math.max(4, kb - 4))))}K`];
}

export const ALLOW_PERF = 'Allow it with: sudo sysctl kernel.perf_event_paranoid=1';

/** Throws, with the remedy, if a profile cannot be recorded. */
export async function requirePerf(): Promise<void> {
  if (!(await hasTool('perf'))) {
    throw new RunError(`${control('--profile')} needs perf. ${howToInstall(['perf'])}`);
  }
  // `perf stat` is allowed in places where this is not.
  const argv = ['perf', 'record', ...recordOptions(), '-o', '/dev/null', 'true'];
  const { ok, output } = await runCommand({ argv });
  if (ok) return;
  const level = readKernelFile('/proc/sys/kernel/perf_event_paranoid');
  throw new RunError(
    /paranoid|permi/i.test(output)
      ? `${control('--profile')} needs permission to use perf, and kernel.perf_event_paranoid is ${level}. ${ALLOW_PERF}`
      : `${control('--profile')} needs a perf that works with this kernel:\n${lastLines(output, 4)}`,
  );
}

// With two kinds of core, perf would scale the count of each to the whole run.
export const INSTRUCTION_EVENT = ['-x,', '--no-scale', '-e', 'instructions:u'];

/** From `perf stat`, which has a line for each kind of core. Nothing where there are no such counters. */
export function instructionsIn(output: string): number | undefined {
  const counts = [...output.matchAll(/^(\d+),.*instructions/gm)].map(([, count]) => Number(count));
  return sum(counts) || undefined;
}

/** Throws, with the remedy, if there is neither. */
export async function findInstructionCounters(): Promise<Record<'hasHardware' | 'hasValgrind', boolean>> {
  const { output } = await runCommand({ argv: ['perf', 'stat', ...INSTRUCTION_EVENT, 'true'] });
  const [hasHardware, hasValgrind] = [instructionsIn(output) !== undefined, await hasTool('valgrind')];
  if (hasHardware || hasValgrind) return { hasHardware, hasValgrind };
  throw new RunError(
    `Counting instructions needs valgrind here, since perf offers no hardware counters. ${howToInstall(['valgrind'])}`,
  );
}
