import { realpath } from 'node:fs/promises';
import path from 'node:path';
import { createDelayedDisk, plainDisk, type Disk } from '../disk/disk';
import { STATE_ROOT, type HelperSession } from '../disk/helper-session';
import { mirrorOf, type Mirror } from '../disk/mirror';
import { makeScratch } from '../machine/scratch';
import type { Premises } from '../machine/work-area';
import { sum, unique } from '../model/collections';
import { DEFAULT_READAHEAD_KB } from '../model/constants';
import { InputError } from '../model/errors';
import { lastFact } from '../model/facts';
import type { Host } from '../run/services';
import type { Journal } from '../store/store';
import { canReach } from '../system/account';
import { remove, requireSpace } from '../system/files';
import type { Heat } from './cases';
import type { Template } from './datasets';

/** The disk under test, and the clusters on it. */
export interface DataDisk extends AsyncDisposable {
  disk: Disk;
  folder: string;
  clusterFor(template: Template): Mirror;
  /** Removes the clusters that this heat does not use. */
  makeRoomFor(heat: Heat): Promise<void>;
}

const HEADROOM_BYTES = 2 ** 28;

export async function provisionDisk(
  heats: Heat[],
  helper: HelperSession | undefined,
  premises: Premises,
  journal: Journal,
  host: Host,
): Promise<DataDisk> {
  host.emit({ type: 'phase', phase: 'provision', message: 'Preparing the disk' });
  const dataBytes = Math.max(...heats.map((heat) => sum(templatesOf(heat).map(({ bytes }) => bytes))));
  const disk = await chooseDisk(heats, dataBytes, helper, premises, journal);
  await requireSpace(helper ? STATE_ROOT : disk.folder, dataBytes + HEADROOM_BYTES, 'the data');
  const scratch = await makeScratch(host.home, disk.folder, premises.account);
  const clusters = new Map<string, Mirror>();
  return {
    disk,
    folder: scratch.folder,
    clusterFor(template) {
      const cluster =
        clusters.get(template.entry) ??
        mirrorOf(template.folder, path.join(scratch.folder, path.basename(template.entry)), premises.account);
      clusters.set(template.entry, cluster);
      return cluster;
    },
    async makeRoomFor(heat) {
      for (const [entry, cluster] of clusters) {
        if (templatesOf(heat).some((template) => template.entry === entry)) continue;
        await remove(cluster.folder);
        clusters.delete(entry);
      }
    },
    // A delayed disk goes as a whole, with all that is on it.
    [Symbol.asyncDispose]: () => (helper ? scratch.forget() : scratch[Symbol.asyncDispose]()),
  };
}

export function templatesOf({ base, others }: Heat): Template[] {
  return [...new Map([base, ...others].map(({ template }) => [template.entry, template])).values()];
}

async function chooseDisk(
  heats: Heat[],
  dataBytes: number,
  helper: HelperSession | undefined,
  premises: Premises,
  journal: Journal,
): Promise<Disk> {
  const { workRoot, disk: choice } = journal.run.plan;
  if (workRoot) {
    if (await canReach(workRoot, premises.account)) return plainDisk('workroot', await realpath(workRoot));
    throw new InputError(
      `The server's account cannot get into WORKROOT, ${workRoot}. Allow it (chmod o+x on each folder of the path), or set PATCHBENCH_USER.`,
    );
  }
  if (!helper || choice === 'local') return plainDisk('local', premises.workFolder);

  const earlier = lastFact(journal.run, 'disk')?.disk.backend;
  const delays = unique(heats.map(({ benchCase }) => `${benchCase.readDelayMs} ${benchCase.writeDelayMs}`))
    .map((pair) => pair.split(' ').map(Number))
    .map(([readDelayMs = 0, writeDelayMs = 0]) => ({ readDelayMs, writeDelayMs }));
  // The image is sparse, so room for WAL, new indexes and temporary files costs nothing until it is used.
  const sizeBytes = dataBytes * 5 + 16 * 2 ** 30;
  const { disk, note } = await createDelayedDisk(
    helper,
    earlier === 'fuse' || earlier === 'dm-delay' ? earlier : choice,
    sizeBytes,
    delays,
  );
  await helper.send(`readahead ${journal.run.plan.conditions.readaheadKb ?? DEFAULT_READAHEAD_KB}`);
  if (note) await journal.save({ type: 'note', message: note });
  return disk;
}
