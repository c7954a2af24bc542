import type { Readable } from 'node:stream';
import { execa } from 'execa';
import { control } from '../model/controls';
import { Fault, RunError } from '../model/errors';
import { formatDuration } from '../model/format';

export interface Account {
  uid: number;
  gid: number;
}

export interface Command {
  argv: readonly string[];
  cwd?: string;
  env?: Record<string, string | undefined>;
  /** `env` takes the place of our own environment, and does not add to it. */
  isEnvWhole?: boolean;
  /** For people: `argv` without what confines it. */
  shown?: readonly string[];
}

export interface Outcome {
  ok: boolean;
  /** Standard output and error, interleaved. */
  output: string;
}

export interface RunOptions {
  signal?: AbortSignal;
  input?: string | Readable;
  onOutput?: (text: string) => void;
  /** For a workload's program, which may print without end: only the last megabytes are kept. */
  keepsTail?: boolean;
}

const TAIL_LENGTH = 4 * 2 ** 20;

/** Runs a command to its end. On an abort it ends the command's whole process group, and throws. */
export async function runCommand(command: Command, options: RunOptions = {}): Promise<Outcome> {
  options.signal?.throwIfAborted();
  const [program = '', ...args] = command.argv;
  const child = execa(program, args, {
    cwd: command.cwd,
    env: command.env,
    extendEnv: !command.isEnvWhole,
    input: options.input ?? '',
    detached: true,
    all: true,
    buffer: false,
    reject: false,
  });
  const pieces: string[] = [];
  let length = 0;
  child.all.setEncoding('utf8').on('data', (text: string) => {
    options.onOutput?.(text);
    pieces.push(text);
    length += text.length;
    while (options.keepsTail && length > TAIL_LENGTH) length -= pieces.shift()?.length ?? 0;
  });
  let escalation: NodeJS.Timeout | undefined;
  const stop = (): void => {
    signalProcess(child.pid && -child.pid, 'SIGTERM');
    escalation = setTimeout(() => signalProcess(child.pid && -child.pid, 'SIGKILL'), 3000);
  };
  options.signal?.addEventListener('abort', stop);
  const result = await child;
  options.signal?.removeEventListener('abort', stop);
  clearTimeout(escalation);
  options.signal?.throwIfAborted();
  const output = pieces.join('').replace(/\r?\n$/, '');
  return { ok: !result.failed, output: output || (result.failed ? (result.shortMessage ?? '') : '') };
}

export async function requireSuccess(command: Command, options?: RunOptions): Promise<string> {
  const { ok, output } = await runCommand(command, options);
  if (ok) return output;
  throw new RunError(`${(command.shown ?? command.argv).join(' ')} failed:\n${lastLines(output, 10)}`);
}

/** Signals a process that we started, which may be gone by now. */
export function signalProcess(pid: number | undefined, signal: NodeJS.Signals | number): void {
  try {
    if (pid) process.kill(pid, signal);
  } catch {
    // It has ended by itself.
  }
}

export function lastLines(text: string, count: number): string {
  return text.trimEnd().split('\n').slice(-count).join('\n');
}

/** A longer one would fire at once. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

export async function withinTimeout<T>(
  seconds: number,
  outer: AbortSignal,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  outer.throwIfAborted();
  const inner = new AbortController();
  const message = `timed out after ${formatDuration(seconds)}. If it is slow rather than hung, raise ${control('--timeout')}.`;
  const timer = setTimeout(
    () => inner.abort(new Fault(message, 'hang')),
    Math.min(seconds * 1000, LONGEST_TIMER_MS),
  );
  const forward = (): void => inner.abort(outer.reason);
  outer.addEventListener('abort', forward);
  try {
    return await work(inner.signal);
  } finally {
    clearTimeout(timer);
    outer.removeEventListener('abort', forward);
  }
}
