import { spawn } from 'node:child_process';
import { closeSync, openSync, rmSync } from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Fault, RunError } from '../model/errors';
import type { Settings } from '../model/settings';
import { confined, signalProcess } from '../system/processes';
import { childrenOf, readKernelFile } from '../system/procfs';
import { CRASH, faultOf, longestRunningStatement } from './faults';
import { environmentFor, type Installation } from './installation';
import { lastOf, serverLog, type ServerLog } from './server-log';
import { serverArgv } from './settings';
import { freeSharedMemory, killServerProcesses } from './strays';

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
  const logFile = path.join(options.socketFolder, 'server.log');
  rmSync(logFile, { force: true });
  const logFd = openSync(logFile, 'ax');
  const [program = '', ...args] = confined(
    [...(options.launcher ?? []), ...serverArgv(options, options.settings), '-D', options.dataFolder],
    'QUIT',
    options.account,
  );
  const child = spawn(program, args, {
    cwd: options.socketFolder,
    env: { ...environmentFor(options, options.preload), ...options.env },
    stdio: ['ignore', logFd, logFd, options.fd ?? 'ignore'],
    detached: true,
  });
  closeSync(logFd);
  let hasEnded = false;
  const ended = new Promise<void>((resolve) =>
    child.once('exit', () => resolve()).once('error', () => resolve()),
  );
  void ended.then(() => (hasEnded = true));
  const server: Server = { ...options, pid: child.pid ?? 0, log: serverLog(logFile) };

  let maps = '';
  let stopping: Promise<void> | undefined;
  async function stop(): Promise<void> {
    if (!hasEnded) child.kill('SIGQUIT');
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
      if (stopping) throw new RunError('the server did not start');
      await sleep(4);
    }
    maps = readKernelFile(`/proc/${server.pid}/maps`) ?? '';
    const result = await work(server);
    if (options.stopCleanly) {
      child.kill('SIGINT');
      await ended;
      if (child.exitCode !== 0) throw new RunError('the server did not shut down cleanly');
    }
    // After a crash elsewhere in the server, even a statement that finished cannot be trusted.
    if (child.signalCode || lastOf(server.log.lines(CRASH), 1).length > 0) {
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
    throw faultOf(error, server.log, hasDied, child.signalCode);
  } finally {
    signal.removeEventListener('abort', onAbort);
    await stopOnce();
  }
}

function isReady(dataFolder: string, pid: number): boolean {
  const lines = readKernelFile(path.join(dataFolder, 'postmaster.pid'))?.split('\n');
  return lines?.[0] === String(pid) && lines[7]?.trim() === 'ready';
}
