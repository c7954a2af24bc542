import { mkdir } from 'node:fs/promises';
import { userInfo } from 'node:os';
import { lockMachine } from '../machine/lock';
import type { Host } from './services';

/** Waits for the machine. A build disturbs another run's timing as much as a sample does, so both need it. */
export async function takeMachine(what: string, host: Host): Promise<AsyncDisposable> {
  await mkdir(host.home.cache, { recursive: true });
  return lockMachine(`${what} of ${userName()} (process ${process.pid})`, host.signal, (holder) =>
    host.emit({ type: 'phase', phase: 'wait', message: `Waiting for ${holder}, which holds the machine` }),
  );
}

function userName(): string {
  try {
    return userInfo().username;
  } catch {
    // A container may run under a uid that has no account.
    return `user ${process.getuid?.()}`;
  }
}
