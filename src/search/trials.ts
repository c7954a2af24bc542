/** Single, undelayed executions of a workload on little data, by which a search learns what it runs. */
import path from 'node:path';
import { plainDisk } from '../disk/disk';
import { openWorkArea } from '../machine/work-area';
import type { Rig, ServerSpec } from '../measure/server-spec';
import type { Builder } from '../meson/build-folder';
import type { Case } from '../model/plan';
import { expandMatrix } from '../plan/matrix';
import type { BuiltSide } from '../prepare/builds';
import { settingsFor } from '../prepare/cases';
import { openDataDisk } from '../prepare/data-disk';
import { ensureDataset, type Dataset } from '../prepare/datasets';
import { withinTimeout } from '../system/processes';
import { isPgbench, parseWorkload, workloadFor, type Workload } from '../workload/parse';
import { seemsReadOnly } from '../workload/statements';

export const TRIAL_SIZE = 'small';
const TIMEOUT_SECONDS = 120;
/** A load includes initdb. */
const LEAST_LOAD_SECONDS = 20;
/** Of each process's own memory. A trial needs a small part of it, so only a runaway meets it. */
const MEMORY_LIMIT = ['prlimit', `--data=${2 ** 30}`];

/** The tests' many errors are not logged, but a crash is. */
const TEST_SETTINGS = { log_min_messages: 'log', statement_timeout: '3s' };

/** A cluster with nothing in it, for the tree's own tests. */
export const NO_DATA = parseWorkload({ name: 'tests', text: '-- @kind cpu\n-- @measure\nSELECT 1;' });

export interface Trials extends AsyncDisposable {
  rig: Rig;
  /** Holds until the next is asked for, unless its data is `loadedBy` a side. */
  specFor(workload: Workload, side: BuiltSide, how?: Trial): Promise<ServerSpec>;
}

interface Trial {
  /** It is run in place of the side's own. */
  build?: string;
  size?: string;
  benchCase?: Case;
  /** The data then goes to the cache. */
  loadedBy?: BuiltSide;
}

export async function openTrials(
  builder: Builder,
  signal: AbortSignal,
  timeoutSeconds = TIMEOUT_SECONDS,
): Promise<Trials> {
  const { home } = builder;
  const workArea = await openWorkArea(builder);
  const dataDisk = await openDataDisk(plainDisk('local', workArea.folder), workArea, home).catch(
    async (error: unknown) => {
      await workArea[Symbol.asyncDispose]();
      throw error;
    },
  );
  const loader = { home, workArea, timeoutSeconds, emit: () => undefined };
  return {
    // Setting the page cache syncs the data, and makes no difference to what is run.
    rig: {
      dataDisk: { ...dataDisk, pageCache: () => Promise.resolve() },
      workArea,
      timeoutSeconds,
      signal,
    },
    async specFor(
      file,
      side,
      { build = side.build.folder, size, loadedBy, benchCase = trialCase(file, side, size) } = {},
    ) {
      const workload = workloadFor(file, benchCase);
      const scratch = file === NO_DATA || loadedBy ? undefined : path.join(workArea.folder, 'dataset');
      const load = (): Promise<Dataset> =>
        withinTimeout(Math.max(timeoutSeconds, LEAST_LOAD_SECONDS), signal, (inner) =>
          ensureDataset({ ...loader, signal: inner, scratch }, loadedBy ?? side, workload, benchCase),
        );
      await dataDisk.holdOnly([], signal);
      const settings = {
        ...settingsFor(benchCase, side),
        fsync: 'off',
        ...(file === NO_DATA && TEST_SETTINGS),
      };
      const on = { side, installation: await workArea.install(build), settings, dataset: await load(), load };
      const base = { ...on, installation: await workArea.install(side.build.folder) };
      // What only a first execution does is not in a sample either.
      const isRepeated =
        benchCase.cache === 'warm' &&
        !isPgbench(workload) &&
        (workload.repeat ?? workload.measure.every(seemsReadOnly));
      return {
        prepared: { benchCase, workload, base, others: [] },
        on,
        start: { launcher: MEMORY_LIMIT },
        repeats: Math.min(workload.repeat ?? 1, 5),
        warmUp: isRepeated ? 'executed' : undefined,
      };
    },
    async [Symbol.asyncDispose]() {
      await dataDisk[Symbol.asyncDispose]();
      await workArea[Symbol.asyncDispose]();
    },
  };
}

export function trialCase(file: Workload, { hasIoMethod }: BuiltSide, size = TRIAL_SIZE): Case {
  const [benchCase] = expandMatrix(
    [file],
    { sizes: [size] },
    { serverIoMethod: hasIoMethod ? 'worker' : 'sync', canDelay: false, directIoFor: () => [false] },
  );
  return benchCase as Case;
}
