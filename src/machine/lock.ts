import { once } from 'node:events';
import { mkdir, open, readFile, type FileHandle } from 'node:fs/promises';
import net from 'node:net';
import { userInfo } from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { hasCode } from '../model/errors';
import type { Emit } from '../model/events';
import { awaitLock, tryLock } from '../system/flock';
import { makeHome, type Home } from '../system/paths';

// An abstract socket belongs to no user or folder, and the kernel frees it when its holder dies.
// The name fills the address, because Node versions differ in how they pad a shorter one.
const ADDRESS = '\0patchbench-machine-'.padEnd(107, '-') + '-';

// That socket holds within one network namespace, and containers may share a cache.
const CACHE_LOCK = 'patchbench.lock';

/** Waits for the machine. A build disturbs another run's timing as much as a sample does, so both need it. */
export async function takeMachine(
  what: string,
  home: Home,
  signal: AbortSignal,
  emit: Emit,
): Promise<AsyncDisposable> {
  await makeHome(home);
  const holder = `${what} of ${userName()} (process ${process.pid})`;
  const onWait = (other: string, held: string): void =>
    emit({
      type: 'progress',
      activity: 'wait',
      message: `Waiting for ${other.slice(0, 300)}, which holds the ${held}`,
    });
  let address;
  while (!(address = await tryTakeAddress(holder))) {
    // Staying connected, rather than polling, keeps a waiter from disturbing the holder's timing.
    const socket = net.connect({ path: ADDRESS, signal });
    socket.once('data', (data) => onWait(data.toString(), 'machine')).on('error', () => undefined);
    await new Promise((resolve) => socket.on('close', resolve));
    await sleep(50, undefined, { signal });
  }
  return withCache(address, home, holder, async (file) => {
    onWait((await readFile(file, 'utf8')) || 'another run', 'cache');
    await awaitLock(file, home.cache, signal);
  });
}

/** As `takeMachine`, but throws `refusal` rather than wait. */
export async function takeFreeMachine(holder: string, home: Home, refusal: Error): Promise<AsyncDisposable> {
  await mkdir(home.cache, { recursive: true });
  const address = await tryTakeAddress(holder);
  if (!address) throw refusal;
  return withCache(address, home, holder, () => Promise.reject(refusal));
}

/** Adds the cache's lock to `address`. Both are released together, also if this fails. */
async function withCache(
  address: AsyncDisposable,
  home: Home,
  holder: string,
  ifTaken: (file: FileHandle) => Promise<void>,
): Promise<AsyncDisposable> {
  let file: FileHandle | undefined;
  async function release(): Promise<void> {
    await using _address = address;
    await file?.close();
  }
  try {
    file = await open(path.join(home.cache, CACHE_LOCK), 'a+');
    if (!(await tryLock(file, home.cache))) await ifTaken(file);
    await file.truncate();
    // On a full disk, "clean" must still get the lock.
    await file.write(holder).catch(() => undefined);
  } catch (error) {
    await release();
    throw error;
  }
  return { [Symbol.asyncDispose]: release };
}

/** Whoever finds it taken is told `holder`. */
async function tryTakeAddress(holder: string): Promise<AsyncDisposable | undefined> {
  const waiters = new Set<net.Socket>();
  const server = net.createServer((socket) => {
    waiters.add(socket);
    socket.on('close', () => waiters.delete(socket)).on('error', () => undefined);
    socket.write(holder);
  });
  try {
    await once(server.listen(ADDRESS), 'listening');
  } catch (error) {
    if (hasCode(error, 'EADDRINUSE')) return undefined;
    throw error;
  }
  return {
    async [Symbol.asyncDispose](): Promise<void> {
      if (!server.listening) return;
      server.close();
      for (const socket of waiters) socket.destroy();
      await once(server, 'close');
    },
  };
}

function userName(): string {
  try {
    return userInfo().username;
  } catch {
    // A container may run under a uid that has no account.
    return `user ${process.getuid?.()}`;
  }
}
