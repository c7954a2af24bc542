import path from 'node:path';
import { diskState } from '../disk/disk';
import { startHelper, type RootAccess } from '../disk/helper-session';
import { BUILD_FOLDER, COUNTING_FOLDERS } from '../meson/build-folder';
import { removeLineages } from '../meson/lineages';
import { RunError } from '../model/errors';
import { killServerProcesses } from '../postgres/strays';
import { trimCache } from '../system/cache';
import { listFolder, remove } from '../system/files';
import type { Home } from '../system/paths';
import { takeFreeMachine } from './lock';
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
  { home, cacheCapBytes, ...access }: RootAccess & { home: Home; cacheCapBytes: number },
  also: { caches?: boolean; helper?: boolean } = {},
): Promise<string[]> {
  await using _machine = await takeFreeMachine(
    `"patchbench clean" (process ${process.pid})`,
    home,
    new RunError(
      'A run is using the machine, and will clean up after itself. Stop it or wait, then try again.',
    ),
  );
  const removed = await sweep(home);
  const hadDisk = (await diskState()).present;
  if (hadDisk || also.helper) {
    await using _helper = await startHelper(also.helper ? 'uninstall' : 'clean', access);
    removed.push(...(hadDisk ? ['the delayed disk'] : []), ...(also.helper ? ['the installed helper'] : []));
  }
  await trimCache(home, also.caches ? 0 : cacheCapBytes);
  if (also.caches) {
    await removeUncapped(home);
    removed.push('cached builds and data');
  }
  return removed;
}

/** What we and ccache put in each of these folders. */
const OUR_NAMES = {
  ccache: /^[0-9a-f]$/,
  tools: /-[0-9a-f]{16}(\.[0-9a-f-]{36}\.partial)?$/,
};

/** The cache's folder may be one that the user has things in too, and those stay. */
export async function removeUncapped({ cache }: Home): Promise<void> {
  for (const name of [BUILD_FOLDER, ...Object.values(COUNTING_FOLDERS)]) {
    await removeLineages(path.join(cache, name));
  }
  for (const [folder, ours] of Object.entries(OUR_NAMES)) {
    for (const name of await listFolder(path.join(cache, folder))) {
      if (ours.test(name)) await remove(path.join(cache, folder, name));
    }
  }
}
