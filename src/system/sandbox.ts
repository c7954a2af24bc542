/** Runs a patch's code, or a workload's commands, under bubblewrap. docs/sandbox.md says what that promises. */
import path from 'node:path';
import { unique } from '../model/collections';
import { control } from '../model/controls';
import { isWithin } from './files';
import type { Account, Command } from './processes';
import { childrenOf, readKernelFile } from './procfs';

/**
 * What a command can see. Each path is at the same place as outside. The parent of one must not be writable in
 * any sandbox, or else a link could be put in its place before it is mounted.
 */
export interface Sandbox {
  /** For root, who is never itself inside. */
  account?: Account;
  /** bubblewrap's arguments for the system's own folders. */
  system: string[];
  /** What is hidden within those. */
  masked: string[];
  /** All that is kept of our environment. */
  env: Record<string, string | undefined>;
  reads: string[];
  writes: string[];
  /** The folder that is /tmp inside. Without one, /tmp lasts as long as the command. */
  tmp?: string;
}

export function widened(
  sandbox: Sandbox | undefined,
  { reads = [], writes = [] }: Partial<Pick<Sandbox, 'reads' | 'writes'>>,
): Sandbox | undefined {
  return (
    sandbox && { ...sandbox, reads: [...sandbox.reads, ...reads], writes: [...sandbox.writes, ...writes] }
  );
}

export interface Confinement {
  sandbox?: Sandbox;
  /** These two apply where there is no sandbox. */
  account?: Account;
  deathSignal?: 'TERM' | 'QUIT';
  /** For a command that would never end by itself: its descriptor 4 is a pipe that closes when we die. */
  hasLifeline?: boolean;
}

/**
 * The command ends when we die, however we die, and neither it nor its children can gain privileges, not even
 * through a sudo that asks for no password.
 */
export function confine(command: Command, confinement: Confinement): Command {
  const { sandbox, account, deathSignal = 'TERM', hasLifeline } = confinement;
  const shown = command.argv;
  if (sandbox) return { ...inSandbox(command, sandbox, hasLifeline ? ON_LIFELINE : FIRST_PROCESS), shown };
  return { ...command, shown, argv: [...setpriv(account, `--pdeathsig=${deathSignal}`), ...command.argv] };
}

function setpriv(account: Account | undefined, ...more: string[]): string[] {
  const identity = account ? [`--reuid=${account.uid}`, `--regid=${account.gid}`, '--clear-groups'] : [];
  return ['setpriv', ...identity, '--no-new-privs', ...more, '--'];
}

// With bubblewrap's own first process, it would exit while the others still lived. With this, they are gone first.
const FIRST_PROCESS = '"$@"; exit';
// bubblewrap asks to be told of our death only after its mounts, and is never told of one that came before.
const ON_LIFELINE = 'trap exit TERM; "$@" 4>&- & own=$!; { read -r _ <&4; kill 1; } & wait $own';
// Last of all, since PATH and LD_LIBRARY_PATH lead to the patch's own files. `env` cannot run a path with a = in it.
const WITH_ENVIRONMENT = [
  '/bin/sh',
  '-c',
  'until [ "$1" = -- ]; do export "$1"; shift; done; shift; exec "$@"',
  'sandbox',
];

function inSandbox({ argv, cwd = '/', env }: Command, sandbox: Sandbox, first: string): Command {
  const { account } = sandbox;
  const variables = Object.entries({ ...sandbox.env, ...env }).filter(([, value]) => value !== undefined);
  return {
    argv: [
      'bwrap',
      ...['--unshare-net', '--unshare-pid', '--unshare-ipc', '--unshare-uts'],
      ...['--die-with-parent', '--as-pid-1', '--cap-drop', 'ALL'],
      // Root mounts, since the account may be unable to reach our folders, and then steps down.
      ...(account ? ['--cap-add', 'CAP_SETUID', '--cap-add', 'CAP_SETGID'] : []),
      ...(account ? ['--cap-add', 'CAP_DAC_READ_SEARCH'] : ['--unshare-user']),
      ...mountsOf(sandbox),
      '--',
      ...['/bin/sh', '-c', first, 'sandbox'],
      ...(account ? setpriv(account, '--inh-caps=-all') : []),
      ...WITH_ENVIRONMENT,
      ...variables.map(([name, value]) => `${name}=${value}`),
      '--',
      ...argv,
    ],
    // bubblewrap stays in the folder that it is started in.
    cwd,
    env: { PATH: sandbox.env.PATH },
    isEnvWhole: true,
  };
}

function mountsOf({ system, reads, writes, tmp }: Sandbox): string[] {
  const paths = unique([...reads, ...writes]).sort((a, b) => a.length - b.length);
  // A mount point cannot be renamed, but a folder that leads to one could.
  const leading = unique(paths.flatMap((each) => /^\/tmp\/[^/]+(?=\/)/.exec(each)?.[0] ?? []));
  return [
    ...system,
    ...['--proc', '/proc', '--dev', '/dev', '--perms', '1777', '--tmpfs', '/dev/shm'],
    ...(tmp ? ['--bind', tmp, '/tmp'] : ['--perms', '1777', '--tmpfs', '/tmp']),
    ...leading.filter((each) => !paths.includes(each)).flatMap((each) => ['--tmpfs', each]),
    ...paths.flatMap((each) => mountOf(each, writes.includes(each))),
    ...['--remount-ro', '/'],
  ];
}

export function mountOf(file: string, isWritable = false): string[] {
  // The folders that a mount makes by itself are closed to the account.
  return ['--dir', path.dirname(file), isWritable ? '--bind' : '--ro-bind-try', file, file];
}

/** Where a path that is named inside is outside. */
export function outsidePath({ reads, writes, tmp }: Sandbox, file: string): string {
  const isMounted = [...reads, ...writes].some((each) => isWithin(each, file));
  return tmp && !isMounted && isWithin('/tmp', file) ? path.join(tmp, path.relative('/tmp', file)) : file;
}

/** Of the command itself, given that of the process that we started for it. Nothing while it is yet to begin. */
export function commandPid(started: number, sandbox: Sandbox | undefined): number | undefined {
  return sandbox ? childrenOf(started).flatMap(childrenOf)[0] : started;
}

/** The id by which a process knows itself, which in a sandbox is not the one by which we know it. */
export function innerPid(pid: number): number | undefined {
  const inner = /^NSpid:.*\s(\d+)$/m.exec(readKernelFile(`/proc/${pid}/status`) ?? '')?.[1];
  return inner === undefined ? undefined : Number(inner);
}

/** Our id for the child that knows itself as `inner`. The youngest are asked first. */
export function outerPid(parent: number, inner: number): number | undefined {
  return childrenOf(parent).findLast((pid) => innerPid(pid) === inner);
}

const DENIED =
  /No such file or directory|Read-only file system|Permission denied|not found|Network is unreachable|not (resolve|translate) host/i;

/** A failure's message, with the remedy if the sandbox may be the cause. */
export function withSandboxHint(message: string, sandbox: Sandbox | undefined): string {
  if (!sandbox || !DENIED.test(message)) return message;
  return `${message}\nThis ran in the sandbox, which has no network, hides most files, and lets a workload write only to its current folder and /tmp. Name folders that it may read in PATCHBENCH_SANDBOX_READ or, if you trust the patch and the workload, use ${control('--no-sandbox')}.`;
}
