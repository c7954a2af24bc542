import path from 'node:path';
import { diskState } from '../disk/disk';
import { startHelper } from '../disk/helper-session';
import { RunError } from '../model/errors';
import { killServerProcesses } from '../postgres/strays';
import type { Host } from '../run/services';
import { trimCache } from '../system/cache';
import { remove } from '../system/files';
import type { Home } from '../system/paths';
import { tryLockMachine } from './lock';
import { abandonedScratch, sweepScratch } from './scratch';

/** Removes the servers and folders that a killed run left. Needs the machine lock. */
export async function sweep(home: Home): Promise<string[]> {
  const folders = await abandonedScratch(home);
  if (folders.length > 0) await killServerProcesses(folders);
  await sweepScratch(home);
  return folders;
}

/** Says what it removed. Stored runs are never touched. */
export async function clean(
  host: Host,
  also: { caches?: boolean; helper?: boolean } = {},
): Promise<string[]> {
  await using lock = await tryLockMachine(`"patchbench clean" (process ${process.pid})`);
  if (!lock) {
    throw new RunError(
      'A run is using the machine, and will clean up after itself. Stop it or wait, then try again.',
    );
  }
  const removed = await sweep(host.home);
  const hadDisk = (await diskState()).present;
  if (hadDisk || also.helper) {
    await using _helper = await startHelper(also.helper ? 'uninstall' : 'clean', host);
    removed.push(...(hadDisk ? ['the delayed disk'] : []), ...(also.helper ? ['the installed helper'] : []));
  }
  await trimCache(host.home, also.caches ? 0 : host.cacheCapBytes);
  if (also.caches) {
    for (const name of ['workshop', 'ccache', 'tools']) await remove(path.join(host.home.cache, name));
    removed.push('cached builds and data');
  }
  return removed;
}
