import path from 'node:path';
import type { Premises } from '../machine/work-area';
import type { Case } from '../model/plan';
import { sessionStateSchema, type SessionState } from '../model/setup';
import type { Site } from '../postgres/installation';
import { loadCluster } from '../postgres/load';
import { readSql } from '../postgres/sql';
import type { Host } from '../run/services';
import { findEntry, makeEntry } from '../system/cache';
import { hashOf, remove, requireSpace } from '../system/files';
import { packageVersion } from '../system/paths';
import { requireSuccess } from '../system/processes';
import type { Workload } from '../workload/parse';
import type { BuiltSide } from './builds';

/** A cluster as every sample starts from it. */
export interface Template {
  entry: string;
  folder: string;
  bytes: number;
  session: SessionState;
}

export interface TemplateJob {
  /** A second load of the same, to see whether the setup gives the same data each time. */
  isSecond?: boolean;
  loader: BuiltSide;
  site: Site;
  workload: Workload;
  benchCase: Case;
  signal: AbortSignal;
}

// A rough allowance, with the WAL of the load. A load that needs more fails with the server's own message.
const BYTES_PER_ROW = 150;

export async function ensureTemplate(job: TemplateJob, premises: Premises, host: Host): Promise<Template> {
  const { loader, workload, benchCase } = job;
  const { rows, checksums } = benchCase;
  const { setup } = workload;
  const settings = { ...workload.settings, ...loader.settings };
  const key = hashOf(
    packageVersion(),
    readSql('after-setup'),
    loader.build.value.key,
    { ...setup, script: setup.script.trim(), shellLines: undefined },
    settings,
    rows,
    checksums,
    job.isSecond,
    setup.usesOutside && workload.name,
  );
  const entry =
    (setup.usesOutside ? undefined : await findEntry(host.home, 'data', key, sessionStateSchema)) ??
    (await makeEntry(host.home, 'data', key, async (folder) => {
      host.emit({
        type: 'phase',
        phase: 'load',
        message: `Loading ${workload.name} (${benchCase.size}) with ${loader.name}`,
      });
      await requireSpace(
        premises.workFolder,
        2 ** 27 + (setup.script.includes('rows') ? rows * BYTES_PER_ROW : 0),
        `loading ${workload.name}`,
      );
      const dataFolder = path.join(premises.workFolder, 'load');
      const cwd = setup.usesOutside && workload.path ? path.dirname(workload.path) : undefined;
      try {
        const session = await loadCluster(
          job.site,
          { dataFolder, checksums, settings, rows, cwd, setup, fileName: workload.fileName },
          job.signal,
        );
        await requireSuccess(
          { argv: ['mv', dataFolder, path.join(folder, 'cluster')] },
          { signal: host.signal },
        );
        return session;
      } finally {
        await remove(dataFolder);
      }
    }));
  return {
    entry: entry.folder,
    folder: path.join(entry.folder, 'cluster'),
    bytes: entry.bytes,
    session: entry.value,
  };
}
