/** The part of this machine that every sandbox shows: the system, and the tools that build PostgreSQL. */
import { randomUUID } from 'node:crypto';
import { lstatSync, readdirSync, readFileSync, readlinkSync, realpathSync } from 'node:fs';
import { chmod, mkdir, rename, writeFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import path from 'node:path';
import which from 'which';
import { unique } from '../model/collections';
import { InputError, RunError } from '../model/errors';
import { serverAccount } from './account';
import { hashOf, isWithin } from './files';
import type { Home } from './paths';
import { lastLines, runCommand, type Account } from './processes';
import { readKernelFile } from './procfs';
import { confine, mountOf, type Sandbox } from './sandbox';
import { hasTool, howToInstall } from './tools';

const SYSTEM = '/usr /bin /sbin /lib /lib32 /lib64 /etc /opt /sys /nix/store /gnu/store'.split(' ');
const PROGRAMS =
  'cc gcc c++ as ld ld.lld gcov clang llvm-config meson ninja ccache bison flex m4 perl python3 pkg-config valgrind';
/** Of a tool's installation, such as ~/.local or a conda environment. */
const TOOL_PARTS = /^(bin|shims|lib.*|include|share|versions|plugins|Cellar|opt|pyvenv\.cfg|.+-linux-.+)$/;
const SEARCH_PATHS =
  'LD_LIBRARY_PATH LIBRARY_PATH CPATH C_INCLUDE_PATH PKG_CONFIG_PATH PERL5LIB PYTHONPATH'.split(' ');

/** Throws, with the cause and its remedy, where there can be none. `hidden` stays so even under /usr or /opt. */
export async function openSandbox(home: Home, hidden: string[] = []): Promise<Sandbox> {
  if (!(await hasTool('bwrap'))) throw new RunError(`bubblewrap is missing. ${howToInstall(['bwrap'])}`);
  const account = await serverAccount();
  const masked = existing([...homeFolders(), home.cache, home.runs, ...hidden]).filter((folder) =>
    SYSTEM.some((each) => each !== folder && isWithin(each, folder)),
  );
  const sandbox: Sandbox = {
    account,
    masked,
    system: [
      ...SYSTEM.flatMap((folder) =>
        lstatSync(folder, { throwIfNoEntry: false })?.isSymbolicLink()
          ? ['--symlink', readlinkSync(folder), folder]
          : mountOf(folder),
      ),
      ...masked.flatMap((folder) => ['--tmpfs', folder]),
      ...['--ro-bind', await passwordFile(home, account), '/etc/passwd'],
    ],
    env: {
      ...Object.fromEntries(SEARCH_PATHS.map((name) => [name, process.env[name]])),
      // A relative one would find programs in a folder that the patch can write. Any of the others may be hidden.
      PATH: unique([...foldersIn('PATH'), '/usr/bin', '/bin']).join(':'),
      // Python finds a meson that pip installed by it.
      HOME: homedir(),
    },
    reads: [...toolFolders(), ...sharedFolders()].filter((folder) => !isInSystem({ masked }, folder)),
    writes: [],
  };
  const { ok, output } = await runCommand(confine({ argv: ['true'] }, { sandbox }));
  if (ok) return sandbox;
  throw new RunError(
    `bubblewrap does not work here (${lastLines(output, 1)}). It must be 0.5 or later, and be allowed to make namespaces, which a container, AppArmor or user.max_user_namespaces may forbid.`,
  );
}

export function isInSystem({ masked }: Pick<Sandbox, 'masked'>, file: string): boolean {
  return SYSTEM.some((each) => isWithin(each, file)) && !masked.some((each) => isWithin(each, file));
}

/** Ours, and those of the machine's other people. */
export function homeFolders(): string[] {
  const accounts = (readKernelFile('/etc/passwd') ?? '').split('\n').map((line) => line.split(':'));
  const others = accounts.filter(([, , uid]) => Number(uid) >= 1000).map((fields) => fields[5] ?? '');
  return existing([homedir(), '/root', '/home', ...others]).filter((folder) => folder !== '/');
}

/** What the user lets every sandbox read. */
export function sharedFolders(): string[] {
  const named = (process.env.PATCHBENCH_SANDBOX_READ ?? '').split(':').filter(Boolean);
  const wrong = named.find((each) => !path.isAbsolute(each) || existing([each]).length === 0);
  if (!wrong) return [...named.map((each) => path.resolve(each)), ...existing(named)];
  throw new InputError(
    `PATCHBENCH_SANDBOX_READ has "${wrong}". List the full paths of files or folders that exist, with colons between.`,
  );
}

function toolFolders(): string[] {
  const compilers = [process.env.CC, process.env.CXX].flatMap((words) => words?.split(/\s+/) ?? []);
  const found = [...PROGRAMS.split(' '), ...compilers].flatMap(
    (name) => (name && which.sync(name, { nothrow: true })) || [],
  );
  const programs = unique([...found, ...existing(found)]).filter((file) => path.isAbsolute(file));
  const searched = SEARCH_PATHS.flatMap(foldersIn);
  const prefixes = [...programs, ...searched].flatMap(
    (file) => /^(.+)\/((bin|shims)\/[^/]+|(lib\w*|share)\/([^/]+\/)?pkgconfig\/?)$/.exec(file)?.[1] ?? [],
  );
  const parts = existingNames(unique(prefixes)).flatMap((prefix) =>
    readdirSync(prefix)
      // There, `share` has the user's own data, keyrings among it.
      .filter((name) => TOOL_PARTS.test(name) && !(name === 'share' && isWithin(prefix, userData())))
      .map((name) => path.join(prefix, name)),
  );
  const loose = programs.filter((file) => !parts.some((part) => isWithin(part, file)));
  return [...parts, ...loose, ...searched].filter((folder) => !isWithin(folder, homedir()));
}

function userData(): string {
  return path.join(homedir(), '.local', 'share');
}

function foldersIn(variable: string): string[] {
  return (process.env[variable] ?? '').split(':').filter((folder) => path.isAbsolute(folder));
}

/** By their real paths. */
export function existing(files: string[]): string[] {
  return unique(
    files.flatMap((file) => {
      try {
        return file ? realpathSync(file) : [];
      } catch {
        return [];
      }
    }),
  );
}

function existingNames(files: string[]): string[] {
  return files.filter((file) => existing([file]).length > 0);
}

/** initdb needs a name for its account, and a directory service is out of reach inside. */
async function passwordFile(home: Home, account: Account | undefined): Promise<string> {
  const { uid, gid } = account ?? { uid: process.getuid?.(), gid: process.getgid?.() };
  const file = path.join(home.cache, 'tools', `passwd-${hashOf(uid, gid).slice(0, 16)}`);
  if (existing([file]).length > 0 && readFileSync(file).length > 0) return file;
  await mkdir(path.dirname(file), { recursive: true });
  const partial = `${file}.${randomUUID()}.partial`;
  await writeFile(partial, `patchbench:x:${uid}:${gid}::/tmp:/bin/sh\n`);
  await chmod(partial, 0o644);
  await rename(partial, file);
  return file;
}
