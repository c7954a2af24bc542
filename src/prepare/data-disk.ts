import { realpath } from 'node:fs/promises';
import path from 'node:path';
import type { Prober } from '../disk/characterise';
import { createDelayedDisk, plainDisk, type Disk } from '../disk/disk';
import { STATE_ROOT, type HelperSession } from '../disk/helper-session';
import { mirrorOf, type Mirror } from '../disk/mirror';
import { makeScratch } from '../machine/scratch';
import type { WorkArea } from '../machine/work-area';
import { sum } from '../model/collections';
import { InputError } from '../model/errors';
import { lastFact } from '../model/facts';
import { valueOrDefault } from '../model/options';
import type { Journal } from '../store/journal';
import { canReach } from '../system/account';
import { hashOf, remove, requireSpace } from '../system/files';
import { compileOwn } from '../system/own-c';
import type { Home } from '../system/paths';
import { requireSuccess } from '../system/processes';
import { datasetsOf, type PreparedCase } from './cases';
import type { Dataset } from './datasets';

/** The disk under test, and the clusters on it. */
export interface DataDisk extends AsyncDisposable {
  disk: Disk;
  folder: string;
  pageCache(action: 'drop' | 'load', folder: string): Promise<unknown>;
  /** Servers that are up at once each need a copy. */
  clusterFor(dataset: Dataset, copy?: number): Mirror;
  /** Copies these datasets onto the disk, so that no first copy parts the samples of a round, and removes all others. */
  holdOnly(datasets: Dataset[], signal: AbortSignal): Promise<void>;
}

const HEADROOM_BYTES = 2 ** 28;

export async function provisionDisk(
  cases: PreparedCase[],
  helper: HelperSession | undefined,
  workArea: WorkArea,
  prober: Prober,
  journal: Journal,
): Promise<DataDisk> {
  const dataBytes = Math.max(...cases.map((each) => sum(datasetsOf(each).map(({ bytes }) => bytes))));
  const disk = helper
    ? await delayedDisk(helper, cases, dataBytes, prober, journal)
    : await givenDisk(journal.run.plan.workRoot, workArea);
  await requireSpace(helper ? STATE_ROOT : disk.folder, dataBytes + HEADROOM_BYTES, 'the data');
  return openDataDisk(disk, workArea, prober.home, helper !== undefined);
}

export async function openDataDisk(
  disk: Disk,
  workArea: WorkArea,
  home: Home,
  isDelayed = false,
): Promise<DataDisk> {
  // Node has no posix_fadvise, and dd would need a process for each of a thousand files.
  const pageCacheTool = await compileOwn(home, 'src/disk/page-cache.c', 'program');
  const scratch = await makeScratch(home, disk.folder, workArea.account);
  const clusters = new Map<string, Record<number, Mirror>>();
  function clusterFor({ entry, folder }: Dataset, copy = 0): Mirror {
    const copies = clusters.get(entry) ?? {};
    clusters.set(entry, copies);
    const place = path.join(scratch.folder, `${path.basename(entry)}-${copy}`);
    return (copies[copy] ??= mirrorOf(folder, place, workArea.account));
  }
  return {
    disk,
    folder: scratch.folder,
    pageCache: (action, folder) => requireSuccess({ argv: [pageCacheTool, action, folder] }),
    clusterFor,
    async holdOnly(datasets, signal) {
      for (const [entry, copies] of clusters) {
        if (datasets.some((dataset) => dataset.entry === entry)) continue;
        await Promise.all(Object.values(copies).map(({ folder }) => remove(folder)));
        clusters.delete(entry);
      }
      for (const dataset of datasets) await clusterFor(dataset).restore(signal);
    },
    // A delayed disk goes as a whole, with all that is on it.
    [Symbol.asyncDispose]: () => (isDelayed ? scratch.forget() : scratch[Symbol.asyncDispose]()),
  };
}

async function givenDisk(workRoot: string | undefined, { folder, account }: WorkArea): Promise<Disk> {
  if (!workRoot) return plainDisk('local', folder);
  if (await canReach(workRoot, account)) return plainDisk('workroot', await realpath(workRoot));
  throw new InputError(
    `The server's account cannot get into WORKROOT, ${workRoot}. Allow it (chmod o+x on each folder of the path), or set PATCHBENCH_USER.`,
  );
}

async function delayedDisk(
  helper: HelperSession,
  cases: PreparedCase[],
  dataBytes: number,
  prober: Prober,
  journal: Journal,
): Promise<Disk> {
  const { plan } = journal.run;
  const choice = [lastFact(journal.run, 'disk')?.disk.backend, plan.disk].find(
    (each) => each === 'fuse' || each === 'dm-delay',
  );
  const delays = new Map(
    cases.map(({ benchCase }) => [hashOf(benchCase.readDelayMs, benchCase.writeDelayMs), benchCase]),
  );
  // The image is sparse, so room for WAL, new indexes and temporary files costs nothing until it is used.
  const sizeBytes = dataBytes * 5 + 16 * 2 ** 30;
  const { disk, note } = await createDelayedDisk(
    helper,
    choice ?? 'auto',
    sizeBytes,
    [...delays.values()],
    prober,
  );
  await helper.send(`readahead ${valueOrDefault(plan.conditions, 'readaheadKb')}`);
  if (note) await journal.save({ type: 'note', message: note });
  return disk;
}
