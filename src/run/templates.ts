import path from 'node:path';
import * as z from 'zod';
import type { Case } from '../model/plan';
import { loadCluster } from '../postgres/load';
import type { Site } from '../postgres/site';
import { readSql } from '../postgres/sql';
import { findEntry, makeEntry } from '../system/cache';
import { folderBytes, hashOf, remove, requireSpace } from '../system/files';
import { packageVersion } from '../system/paths';
import { requireSuccess } from '../system/processes';
import type { Workload } from '../workload/parse';
import type { BuiltSide } from './builds';
import type { Host } from './host';
import type { Premises } from './premises';

/** A cluster as every sample starts from it. */
export interface Template {
  entry: string;
  folder: string;
  bytes: number;
}

export interface TemplateJob {
  runId: string;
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
  const settings = { ...workload.settings, ...loader.settings };
  const key = hashOf(
    packageVersion(),
    readSql('after-setup'),
    loader.build.value.key,
    workload.setup.trim(),
    settings,
    rows,
    checksums,
    workload.readsFiles && job.runId,
  );
  const entry =
    (await findEntry(host.home, 'data', key, z.number())) ??
    (await makeEntry(host.home, 'data', key, async (folder) => {
      host.emit({
        type: 'phase',
        phase: 'load',
        message: `Loading ${workload.name} (${benchCase.size}) with ${loader.name}`,
      });
      await requireSpace(
        premises.workFolder,
        2 ** 27 + (workload.setup.includes('rows') ? rows * BYTES_PER_ROW : 0),
        `loading ${workload.name}`,
      );
      const dataFolder = path.join(premises.workFolder, 'load');
      const cwd = workload.readsFiles && workload.path ? path.dirname(workload.path) : undefined;
      try {
        await loadCluster(
          job.site,
          { dataFolder, checksums, settings, rows, cwd, setup: workload.setup, fileName: workload.fileName },
          job.signal,
        );
        await requireSuccess(
          { argv: ['mv', dataFolder, path.join(folder, 'cluster')] },
          { signal: host.signal },
        );
      } finally {
        await remove(dataFolder);
      }
      return folderBytes(folder);
    }));
  return { entry: entry.folder, folder: path.join(entry.folder, 'cluster'), bytes: entry.value };
}
