import { constants, lstatSync, readdirSync } from 'node:fs';
import { lchown, mkdir, open, readlink, symlink } from 'node:fs/promises';
import path from 'node:path';
import { RunError } from '../model/errors';
import type { Account } from '../system/account';
import { remove } from '../system/files';

export interface Mirror {
  folder: string;
  /** Makes the folder equal to its template, touching only what differs. */
  restore(signal: AbortSignal): Promise<void>;
}

interface Item {
  kind: 'folder' | 'file' | 'link';
  size: number;
  isPristine: boolean;
}

// Restored files get this time, so that any later write shows, however coarse the clock.
const PRISTINE_SECONDS = 1_000_000_000;
const CHUNK_BYTES = 4 * 2 ** 20;
const WORKERS = 4;

export function mirrorOf(template: string, folder: string, owner?: Account): Mirror {
  const wanted = survey(template);
  const buffers = Array.from({ length: WORKERS }, () => Buffer.allocUnsafe(CHUNK_BYTES));
  const own = (target: string): Promise<void> =>
    owner ? lchown(target, owner.uid, owner.gid) : Promise.resolve();

  async function restore(signal: AbortSignal): Promise<void> {
    await mkdir(folder, { recursive: true, mode: 0o700 });
    await own(folder);
    const present = survey(folder);
    for (const [name, item] of present) {
      if (wanted.get(name)?.kind === item.kind && item.kind !== 'link') continue;
      await remove(path.join(folder, name));
      present.delete(name);
    }
    const stale: [string, number][] = [];
    for (const [name, { kind, size }] of wanted) {
      const [found, target] = [present.get(name), path.join(folder, name)];
      if (kind === 'file') {
        if (!found?.isPristine || found.size !== size) stale.push([name, size]);
      } else if (!found) {
        await (kind === 'folder'
          ? mkdir(target, 0o700)
          : symlink(await readlink(path.join(template, name)), target));
        await own(target);
      }
    }
    // Large files go one at a time, so that each is laid out in one piece.
    const small = stale.filter(([, size]) => size <= CHUNK_BYTES);
    const queues = [stale.filter(([, size]) => size > CHUNK_BYTES), small, small, small];
    const outcomes = await Promise.allSettled(
      buffers.map(async (buffer, worker) => {
        for (let next; (next = queues[worker]?.pop());) {
          await rewrite(path.join(template, next[0]), path.join(folder, next[0]), next[1], buffer, signal);
          await own(path.join(folder, next[0]));
        }
      }),
    );
    for (const outcome of outcomes) if (outcome.status === 'rejected') throw outcome.reason;
  }
  return { folder, restore };
}

/** Overwrites in place, so that the file keeps its blocks and every sample reads the same layout. */
async function rewrite(
  source: string,
  target: string,
  size: number,
  buffer: Buffer,
  signal: AbortSignal,
): Promise<void> {
  await using from = await open(source, 'r');
  await using to = await open(target, constants.O_WRONLY | constants.O_CREAT | constants.O_NOFOLLOW, 0o600);
  for (let position = 0; position < size;) {
    signal.throwIfAborted();
    const { bytesRead } = await from.read(buffer, 0, buffer.length, position);
    if (bytesRead === 0) throw new RunError(`${source} shrank while it was being copied.`);
    position += (await to.write(buffer, 0, bytesRead, position)).bytesWritten;
  }
  await to.truncate(size);
  await to.utimes(PRISTINE_SECONDS, PRISTINE_SECONDS);
}

/** Everything under a folder, parents first, without following links. */
function survey(root: string, under = '', items = new Map<string, Item>()): Map<string, Item> {
  for (const entry of readdirSync(path.join(root, under))) {
    const name = path.join(under, entry);
    const status = lstatSync(path.join(root, name));
    const kind = status.isDirectory() ? 'folder' : status.isFile() ? 'file' : 'link';
    items.set(name, { kind, size: status.size, isPristine: status.mtimeMs === PRISTINE_SECONDS * 1000 });
    if (kind === 'folder') survey(root, name, items);
  }
  return items;
}
