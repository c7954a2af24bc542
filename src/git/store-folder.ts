import { mkdtemp, open, type FileHandle } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { hasCode } from '../model/errors';
import { exists, listFolder, remove } from '../system/files';
import { lockOrClose } from '../system/flock';

/** A temporary folder that is locked while it is in use, so that one whose maker was killed can be removed. */
export async function makeStoreFolder(): Promise<{ folder: string } & AsyncDisposable> {
  const prefix = `patchbench-store-${process.getuid?.()}-`;
  for (const name of await listFolder(tmpdir())) {
    if (!name.startsWith(prefix)) continue;
    await using lock = await lockFolder(path.join(tmpdir(), name)).catch(() => undefined);
    if (lock) await remove(path.join(tmpdir(), name)).catch(() => undefined);
  }
  for (;;) {
    const folder = await mkdtemp(path.join(tmpdir(), prefix));
    // Runs are made only on Linux, though they can be imported anywhere.
    if (process.platform !== 'linux') return { folder, [Symbol.asyncDispose]: () => remove(folder) };
    const lock = await lockFolder(folder);
    // Until it was locked, another could take it for abandoned.
    if (lock && (await exists(folder))) {
      return { folder, [Symbol.asyncDispose]: () => remove(folder).finally(() => lock.close()) };
    }
    await lock?.close();
  }
}

/** Nothing if it is gone, or in use. */
async function lockFolder(folder: string): Promise<FileHandle | undefined> {
  const handle = await open(folder, 'r').catch((error: unknown) => {
    if (!hasCode(error, 'ENOENT')) throw error;
  });
  return handle ? lockOrClose(handle, folder) : undefined;
}
