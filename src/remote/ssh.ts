/** The user's own OpenSSH, with their configuration. */
import type { Readable } from 'node:stream';
import { execa } from 'execa';
import { InputError, RunError } from '../model/errors';
import { formatCommand } from '../model/format';
import { splitList } from '../model/values';
import { lastLines } from '../system/processes';

/** ssh's own status. Any other is the command's. */
const UNREACHED = 255;
/** Without these, a connection that has silently gone would be waited on for hours. */
const OPTIONS = [
  '-T',
  '-o',
  'ServerAliveInterval=15',
  '-o',
  'ServerAliveCountMax=3',
  '-o',
  'ConnectTimeout=30',
];

/** The connection failed, or was lost. The host may be none the worse. */
export class Unreached extends RunError {}

export function hostList(text: string, earlier: string[] = []): string[] {
  const hosts = [...earlier, ...splitList(text)];
  const odd = hosts.find((host, index) => !/^[^-\s][^\s]*$/.test(host) || hosts.indexOf(host) < index);
  if (odd === undefined) return hosts;
  throw new InputError(`"${odd}" is given twice, or is no host. Name each as you would to ssh.`);
}

export interface SshOptions {
  signal: AbortSignal;
  input?: string | Readable;
  /** Then the output is not kept. */
  onLine?: (line: string) => Promise<void>;
}

/** Runs a script under the host's sh, whatever the login shell is, and gives its standard output. */
export async function ssh(
  host: string,
  script: string,
  { signal, input = '', onLine }: SshOptions,
): Promise<string> {
  signal.throwIfAborted();
  // Not detached, since it may have to ask on the terminal.
  const child = execa('ssh', [...OPTIONS, '--', host, formatCommand(['sh', '-c', script])], {
    input,
    cancelSignal: signal,
    reject: false,
    buffer: { stdout: !onLine },
  });
  try {
    if (onLine) for await (const line of child.iterable({ preserveNewlines: true })) await onLine(line);
  } catch (error) {
    child.kill();
    throw error;
  }
  const { failed, exitCode = UNREACHED, stdout, stderr, code } = await child;
  signal.throwIfAborted();
  if (!failed) return String(stdout);
  if (code === 'ENOENT') throw new RunError('ssh is missing. Install the OpenSSH client.');
  const cause = lastLines(String(stderr), 40)
    .replace(/^patchbench: /m, '')
    .trim();
  if (exitCode !== UNREACHED) throw new (exitCode === 2 ? InputError : RunError)(`On ${host}: ${cause}`);
  throw new Unreached(
    `${host} cannot be reached: ${lastLines(cause, 1).replace(/\.$/, '') || 'the connection was lost'}. See that "ssh ${host}" works.`,
  );
}
