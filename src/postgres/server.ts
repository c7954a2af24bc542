import { spawn, type ChildProcess, type StdioOptions } from 'node:child_process';
import { closeSync, openSync, rmSync } from 'node:fs';
import { constants } from 'node:os';
import path from 'node:path';
import type { Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { Fault, RunError } from '../model/errors';
import type { Settings } from '../model/settings';
import { makeFolderFor } from '../system/account';
import { readIfWithin } from '../system/guarded-files';
import { signalProcess } from '../system/processes';
import { childrenOf } from '../system/procfs';
import { commandPid, confine, innerPid } from '../system/sandbox';
import { CRASH, faultOf, longestRunningStatement } from './faults';
import { environmentFor, sandboxOf, scriptFolderOf, type Installation } from './installation';
import { lastOf, serverLog, type ServerLog } from './server-log';
import { serverArgv } from './settings';
import { freeSharedMemory, killServerProcesses, sharedMemoryOf } from './strays';

export interface ServerOptions extends Installation {
  dataFolder: string;
  settings: Settings;
  env?: Record<string, string>;
  /** A command that runs the server, in its own process. */
  launcher?: string[];
  preload?: string;
  /** Becomes the server's descriptor 3. */
  fd?: number;
  /** With a checkpoint and exit handlers. Otherwise the data is left to be restored. */
  stopCleanly?: boolean;
}

export interface Server extends Installation {
  /** The postmaster's, as we know it. */
  pid: number;
  log: ServerLog;
}

const STOP_TIMEOUT_MS = 7000;

/** Runs `work` against a fresh server, which is gone when this returns. An abort stops the server at once. */
export async function withServer<T>(
  options: ServerOptions,
  signal: AbortSignal,
  work: (server: Server) => Promise<T>,
): Promise<T> {
  signal.throwIfAborted();
  await makeFolderFor(options.account, scriptFolderOf(options.dataFolder));
  // Not in the socket's folder, where the server could put a link in its place.
  const logFile = `${options.socketFolder}.log`;
  const child = spawnServer(options, logFile);
  let hasEnded = false;
  const ended = new Promise<void>((resolve) =>
    child.once('exit', () => resolve()).once('error', () => resolve()),
  );
  void ended.then(() => (hasEnded = true));
  const server: Server = { ...options, pid: 0, log: serverLog(logFile) };
  function tell(name: NodeJS.Signals): void {
    if (hasEnded) return;
    if (server.pid) return signalProcess(server.pid, name);
    // A postmaster that is not known yet has nothing to put in order. A sandbox that is half made would wait
    // for its maker for ever, and is deaf to any other signal.
    signalProcess(child.pid && -child.pid, options.sandbox ? 'SIGKILL' : name);
  }

  let maps = '';
  let stopping: Promise<void> | undefined;
  async function stop(): Promise<void> {
    tell('SIGQUIT');
    // The postmaster itself gives a deaf backend five seconds. There is nothing to save, so we give it less.
    const hurry = setTimeout(
      () => childrenOf(server.pid).forEach((pid) => signalProcess(pid, 'SIGKILL')),
      1000,
    );
    const giveUp = setTimeout(() => child.kill('SIGKILL'), STOP_TIMEOUT_MS);
    await ended;
    [hurry, giveUp].forEach(clearTimeout);
    if (!child.signalCode) return;
    await killServerProcesses([options.dataFolder]);
    await freeSharedMemory(maps);
  }
  const stopOnce = (): Promise<void> => (stopping ??= stop());
  let hungOn: Promise<string | undefined> | undefined;
  function onAbort(): void {
    if (signal.reason instanceof Fault) hungOn = longestRunningStatement(server);
    void Promise.resolve(hungOn).then(stopOnce);
  }
  signal.addEventListener('abort', onAbort);
  // A busy backend would not notice that its postmaster was killed.
  void ended.then(stopOnce);

  try {
    while (!isReady(options.dataFolder, server.pid)) {
      if (stopping || signal.aborted) throw new RunError('the server did not start');
      await sleep(4);
      server.pid ||= (child.pid && commandPid(child.pid, options.sandbox)) ?? 0;
    }
    maps = sharedMemoryOf(server.pid);
    const result = await work(server);
    if (options.stopCleanly) {
      tell('SIGINT');
      await ended;
      if (child.exitCode !== 0) throw new RunError('the server did not shut down cleanly');
    }
    // After a crash elsewhere in the server, even a statement that finished cannot be trusted.
    if (killerOf(child) || lastOf(server.log.lines(CRASH), 1).length > 0) {
      throw new RunError('the server crashed');
    }
    return result;
  } catch (error) {
    // The postmaster needs a moment to log why a backend died.
    if (!signal.aborted) await Promise.race([ended, sleep(300)]);
    const hasDied = hasEnded;
    const statement = await hungOn;
    await stopOnce();
    if (signal.reason instanceof Fault) throw new Fault(signal.reason.message, 'hang', statement);
    signal.throwIfAborted();
    throw faultOf(error, server.log, hasDied, killerOf(child));
  } finally {
    signal.removeEventListener('abort', onAbort);
    await stopOnce();
  }
}

function spawnServer(options: ServerOptions, logFile: string): ChildProcess {
  rmSync(logFile, { force: true });
  const logFd = openSync(logFile, 'ax');
  const { argv, cwd, env } = confine(
    {
      argv: [...(options.launcher ?? []), ...serverArgv(options, options.settings), '-D', options.dataFolder],
      cwd: options.socketFolder,
      env: { ...environmentFor(options, options.preload), ...options.env },
    },
    { sandbox: sandboxOf(options), account: options.account, deathSignal: 'QUIT', hasLifeline: true },
  );
  const stdio: StdioOptions = [
    'ignore',
    logFd,
    logFd,
    options.fd ?? 'ignore',
    options.sandbox ? 'pipe' : 'ignore',
  ];
  const child = spawn(argv[0] ?? '', argv.slice(1), { cwd, env, stdio, detached: true });
  closeSync(logFd);
  (child.stdio[4] as Readable | undefined)?.resume();
  return child;
}

/** A sandbox tells of its command's signal as a shell does. */
function killerOf({ signalCode, exitCode }: ChildProcess): string | null {
  const named = Object.entries(constants.signals).find(([, number]) => number + 128 === exitCode);
  return signalCode ?? named?.[0] ?? null;
}

function isReady(dataFolder: string, pid: number): boolean {
  const lines = readIfWithin([dataFolder], path.join(dataFolder, 'postmaster.pid'))?.toString().split('\n');
  return lines?.[0] === String(innerPid(pid)) && lines[7]?.trim() === 'ready';
}
