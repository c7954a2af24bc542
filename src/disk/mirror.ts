import fs from 'node:fs';
import path from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { RunError } from '../model/errors';
import { survey } from '../system/files';
import type { Account } from '../system/processes';

export interface Mirror {
  folder: string;
  /**
   * Makes the folder equal to its original, touching only what differs. `spares` are further files, by name and
   * size, that must have their blocks on the disk and may hold anything.
   */
  restore(signal: AbortSignal, spares?: Map<string, number>): Promise<void>;
}

interface Item {
  kind: 'folder' | 'file' | 'link';
  size: number;
  isPristine: boolean;
}

// Restored files get this time, so that any later write shows, however coarse the clock.
const PRISTINE_SECONDS = 1_000_000_000;
const CHUNK_BYTES = 4 * 2 ** 20;

/** Its calls are synchronous, because a cluster is over a thousand small files and the thread pool triples their cost. */
export function mirrorOf(original: string, folder: string, owner?: Account): Mirror {
  const wanted = itemsOf(original);
  const buffer = Buffer.allocUnsafe(CHUNK_BYTES);
  const own = (target: string): void => owner && fs.lchownSync(target, owner.uid, owner.gid);

  async function restore(signal: AbortSignal, spares = new Map<string, number>()): Promise<void> {
    fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
    own(folder);
    const present = itemsOf(folder);
    for (const [name, item] of present) {
      if (wanted.get(name)?.kind === item.kind && item.kind !== 'link') continue;
      if (item.kind === 'file' && item.size === spares.get(name)) continue;
      fs.rmSync(path.join(folder, name), { recursive: true, force: true });
      present.delete(name);
    }
    for (const [name, { kind, size }] of wanted) {
      const found = present.get(name);
      if (found && (kind === 'folder' || (found.isPristine && found.size === size))) continue;
      const [source, target] = [path.join(original, name), path.join(folder, name)];
      if (kind === 'file') await rewrite(source, target, size, buffer, signal);
      else if (kind === 'folder') fs.mkdirSync(target, 0o700);
      else fs.symlinkSync(fs.readlinkSync(source), target);
      own(target);
    }
    for (const [name, size] of spares) {
      if (present.has(name)) continue;
      await rewrite('/dev/zero', path.join(folder, name), size, buffer, signal);
      own(path.join(folder, name));
    }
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
  using from = openFile(source, fs.constants.O_RDONLY);
  using to = openFile(target, fs.constants.O_WRONLY | fs.constants.O_CREAT | fs.constants.O_NOFOLLOW);
  for (let position = 0; position < size;) {
    // An abort can arrive only while the event loop turns.
    if (position > 0) await setImmediate();
    signal.throwIfAborted();
    const length = fs.readSync(from.fd, buffer, 0, Math.min(buffer.length, size - position), position);
    if (length === 0) throw new RunError(`${source} shrank while it was being copied.`);
    position += fs.writeSync(to.fd, buffer, 0, length, position);
  }
  fs.ftruncateSync(to.fd, size);
  fs.futimesSync(to.fd, PRISTINE_SECONDS, PRISTINE_SECONDS);
}

function openFile(file: string, flags: number): Disposable & { fd: number } {
  const fd = fs.openSync(file, flags, 0o600);
  return { fd, [Symbol.dispose]: () => fs.closeSync(fd) };
}

function itemsOf(folder: string): Map<string, Item> {
  return new Map(
    [...survey(folder)].map(([name, status]) => {
      const kind = status.isDirectory() ? 'folder' : status.isFile() ? 'file' : 'link';
      return [name, { kind, size: status.size, isPristine: status.mtimeMs === PRISTINE_SECONDS * 1000 }];
    }),
  );
}
