import { mkdir } from 'node:fs/promises';
import path from 'node:path';
import { pick } from 'es-toolkit';
import type { WorkArea } from '../machine/work-area';
import type { Emit } from '../model/events';
import { BASE } from '../model/facts';
import { formatSettings } from '../model/format';
import type { Case } from '../model/plan';
import { sessionStateSchema, type SessionState } from '../model/setup';
import { dataKeyOf } from '../plan/loads';
import { readSql } from '../postgres/connection';
import { loadCluster, makeCluster, type LoadSpec } from '../postgres/load';
import { PROBE_SOURCE } from '../postgres/probe';
import { findEntry, makeEntry } from '../system/cache';
import { hashOf, remove, requireSpace } from '../system/files';
import { type Home } from '../system/paths';
import { requireSuccess, withinTimeout } from '../system/processes';
import type { Workload } from '../workload/parse';
import type { BuiltSide } from './builds';

/** A cluster as every sample starts from it. */
export interface Dataset {
  entry: string;
  folder: string;
  bytes: number;
  session: SessionState;
}

/** Where datasets are made and kept. */
export interface Loader {
  home: Home;
  workArea: WorkArea;
  timeoutSeconds: number;
  isTimeoutGiven?: boolean;
  signal: AbortSignal;
  emit: Emit;
  /** For data that is used once: a folder that holds only the latest load, in place of the cache. */
  scratch?: string;
  /** Which of a run's loads this is, such as "11 of 2000". */
  place?: string;
}

/** Raised when we load a cluster differently. */
const FORMAT = 1;
// A rough allowance, with the WAL of the load. A load that needs more fails with the server's own message.
const BYTES_PER_ROW = 150;

/** A second load is never the first's cache entry, so it shows whether the setup gives the same data each time. */
export async function ensureDataset(
  { home, workArea, timeoutSeconds, isTimeoutGiven, signal, emit, scratch, place }: Loader,
  side: BuiltSide,
  workload: Workload,
  benchCase: Case,
  isSecond?: boolean,
): Promise<Dataset> {
  const { rows, checksums } = benchCase;
  const { setup, name, fileName, database } = workload;
  const settings = { ...workload.settings, ...side.settings };
  const ours = [FORMAT, readSql('after-setup')];
  const script = [
    { ...setup, script: setup.script.trim(), shellLines: undefined },
    setup.usesOutside && name,
    ...(database ? [database] : []),
    // What a stranger's server has loaded is not for a server outside the sandbox.
    ...(side.spec.isForeign ? ['foreign'] : []),
  ];
  const key = hashOf(ours, script, side.build.value.key, settings, dataKeyOf(benchCase), isSecond);
  // Also for data that is cached, since a sample may read the workload's files.
  await workArea.admit(workload, Object.values(benchCase.variables ?? {}));
  async function load(folder: string): Promise<SessionState> {
    const what = [
      benchCase.size,
      ...(benchCase.age === 'aged' ? ['aged'] : []),
      ...formatSettings(pick(benchCase.variables ?? {}, Object.keys(setup.variables ?? {}))),
    ];
    const message = `Loading ${name} (${what.join(', ')}) with ${side.name}${place ? `, ${place}` : ''}`;
    emit({ type: 'progress', activity: 'load', message });
    await requireSpace(
      workArea.folder,
      2 ** 27 + (setup.script.includes('rows') ? rows * BYTES_PER_ROW : 0),
      `loading ${name}`,
    );
    const installation = await workArea.install(side.build.folder);
    const dataFolder = path.join(workArea.folder, 'load');
    const spec: LoadSpec = {
      ...{ dataFolder, checksums, settings, rows, setup, fileName, database },
      cwd: setup.usesOutside ? await workArea.folderOf(workload) : undefined,
      probeLibrary: await workArea.library(PROBE_SOURCE),
      reaper: await workArea.program('src/measure/run-script.c'),
      onSlow: (at) => emit({ type: 'progress', activity: 'load', message: `${message}, now at ${at}` }),
    };
    const step = <T>(
      isLimited: boolean,
      work: (...args: Parameters<typeof makeCluster>) => Promise<T>,
    ): Promise<T> =>
      isLimited
        ? withinTimeout(timeoutSeconds, signal, (inner) => work(installation, spec, inner))
        : work(installation, spec, signal);
    try {
      // A patched build may hang. The base may take its time, unless the user has limited the workload's.
      const isPatched = side.name !== BASE;
      await step(isPatched, makeCluster);
      const session = await step(isPatched || !!isTimeoutGiven, loadCluster);
      await requireSuccess({ argv: ['mv', dataFolder, path.join(folder, 'cluster')] }, { signal });
      return session;
    } finally {
      await remove(dataFolder);
    }
  }
  const cached = setup.usesOutside ? undefined : await findEntry(home, 'data', key, sessionStateSchema);
  if (scratch && !cached) {
    const entry = path.join(scratch, key);
    await remove(scratch);
    await mkdir(entry, { recursive: true });
    return { entry, folder: path.join(entry, 'cluster'), bytes: 0, session: await load(entry) };
  }
  const { folder, bytes, value } = cached ?? (await makeEntry(home, 'data', key, load));
  return { entry: folder, folder: path.join(folder, 'cluster'), bytes, session: value };
}
