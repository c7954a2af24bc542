import { spawn } from 'node:child_process';
import { closeSync, openSync } from 'node:fs';
import type { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { PKEXEC, spawnAsRoot, type RootProcess } from '../disk/helper-session';
import { isRoot } from '../system/account';
import { isOnPath } from '../system/tools';

/** Through sudo, or polkit where there is no sudo. Either asks on our terminal, if we have one. */
export async function elevate(argv: string[]): Promise<RootProcess> {
  if (isRoot() || (await isOnPath('sudo')) || !(await isOnPath('pkexec'))) {
    const unattended = process.env.SUDO_ASKPASS ? '--askpass' : '--non-interactive';
    return spawnAsRoot(['sudo', ...(hasTerminal() ? [] : [unattended]), '--'], argv);
  }
  if (!hasTerminal()) return spawnAsRoot(PKEXEC, argv);
  const stopAgent = await startPolkitAgent();
  const root = spawnAsRoot(PKEXEC, argv);
  return { ...root, ended: root.ended.finally(stopAgent) };
}

/** pkexec has a prompt of its own, but in several versions of polkit that refuses the right password. */
async function startPolkitAgent(): Promise<() => void> {
  const agent = spawn(
    'setpriv',
    ['--pdeathsig=TERM', '--', 'pkttyagent', `--process=${process.pid}`, '--notify-fd=3'],
    { stdio: ['ignore', 'ignore', 'ignore', 'pipe'] },
  ).on('error', () => undefined);
  // It closes the pipe once it is registered. If it fails, pkexec says that there is no agent.
  await text(agent.stdio[3] as Readable);
  return () => void agent.kill();
}

function hasTerminal(): boolean {
  try {
    closeSync(openSync('/dev/tty', 'r'));
    return true;
  } catch {
    return false;
  }
}
