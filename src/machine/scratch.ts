import { randomBytes } from 'node:crypto';
import { chmod, chown, lstat, mkdir, readlink, symlink } from 'node:fs/promises';
import path from 'node:path';
import { listFolder, remove } from '../system/files';
import type { Home } from '../system/paths';
import type { Account } from '../system/processes';

export interface Scratch extends AsyncDisposable {
  folder: string;
  /** Instead of disposal, for a folder whose whole disk is about to go. */
  forget(): Promise<void>;
}

const SCRATCH_NAME = /^patchbench-[0-9a-f]{10}$/;

/**
 * A temporary folder under `parent`, owned by `account`. It is entered in a ledger before it is made,
 * so that `sweepScratch` finds it if we are killed.
 */
export async function makeScratch(home: Home, parent: string, account?: Account): Promise<Scratch> {
  const name = `patchbench-${randomBytes(5).toString('hex')}`;
  const folder = path.join(parent, name);
  const record = path.join(ledgerOf(home), name);
  await mkdir(ledgerOf(home), { recursive: true });
  await symlink(folder, record);
  await mkdir(folder);
  await chmod(folder, 0o700);
  if (account) await chown(folder, account.uid, account.gid);
  return {
    folder,
    forget: () => remove(record),
    async [Symbol.asyncDispose](): Promise<void> {
      // If this fails, on a broken disk for one, the ledger keeps it for the next sweep.
      await remove(folder).then(
        () => remove(record),
        () => undefined,
      );
    },
  };
}

/** The scratch folders of runs that were killed. Meaningful only under the machine lock. */
export async function abandonedScratch(home: Home): Promise<string[]> {
  const folders: string[] = [];
  for (const name of await listFolder(ledgerOf(home))) {
    const folder = await readlink(path.join(ledgerOf(home), name)).catch(() => '');
    const entry = await lstat(folder).catch(() => undefined);
    if (entry?.isDirectory() && SCRATCH_NAME.test(path.basename(folder))) folders.push(folder);
  }
  return folders;
}

export async function sweepScratch(home: Home): Promise<void> {
  await Promise.all((await abandonedScratch(home)).map(remove));
  const records = (await listFolder(ledgerOf(home))).filter((name) => SCRATCH_NAME.test(name));
  await Promise.all(records.map((name) => remove(path.join(ledgerOf(home), name))));
}

function ledgerOf(home: Home): string {
  return path.join(home.cache, 'scratch');
}
