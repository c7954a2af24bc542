/** A side and its base on counting builds, which exploring and comparing plans both start from. */
import { filesToCount } from '../measure/changed-lines';
import type { Rig, ServerSpec } from '../measure/server-spec';
import { ensureWorkCountingBuild } from '../meson/work-counting';
import type { Case, Change } from '../model/plan';
import { PLANNER_CODE } from '../model/query-plans';
import type { Settings } from '../model/settings';
import type { BuiltSide } from '../prepare/builds';
import type { Means } from '../search/survey';
import { NO_DATA, openTrials } from '../search/trials';
import type { Workload } from '../workload/parse';
import { changedCodeOf } from './changed-code';
import type { Handler } from './hand-over';
import { isExpectedOutput } from './intent';
import { openLab, type Both, type Lab } from './lab';
import { openWorkCounter } from './work-counter';

export interface Pair extends Means {
  base: BuiltSide;
  side: BuiltSide;
  changes: Change[];
  /** For both sides' servers. */
  settings: Settings;
  /** For each load of data. */
  timeoutSeconds?: number;
}

export interface Counting {
  rig: Rig;
  judging: Pick<Handler, 'code' | 'changesResults'>;
  /** On a workload's data, or on none. The base loads it for both, unless the side may store it otherwise. */
  specsFor(workload?: Workload, benchCase?: Case): Promise<Both<ServerSpec>>;
  labOn(specs: Both<ServerSpec>): Lab;
}

export async function withCounting<T>(pair: Pair, work: (counting: Counting) => Promise<T>): Promise<T> {
  const { builder, signal, base, side, changes } = pair;
  const files = filesToCount(changes);
  const oldFiles = files.map((file) => changes.find(({ path }) => path === file)?.oldPath ?? file);
  const baseBuild = await ensureWorkCountingBuild(builder, base.tree, base.spec, oldFiles);
  const build = await ensureWorkCountingBuild(builder, side.tree, side.spec, files);
  const code = changedCodeOf(changes, [baseBuild, build]);
  await using trials = await openTrials(builder, signal, pair.timeoutSeconds);
  const { rig } = trials;
  using baseCounter = await openWorkCounter(rig.workArea, baseBuild.value, 'work-of-base', code.functions);
  using counter = await openWorkCounter(rig.workArea, build.value, 'work-of-side', code.functions);

  // A patch to the planner changes the plans that the tests expect, and has no right to change any rows.
  const changesResults =
    side.changes.some(isExpectedOutput) && !changes.every(({ path }) => PLANNER_CODE.test(path));
  return await work({
    rig,
    judging: { code, changesResults },
    async specsFor(workload = NO_DATA, benchCase) {
      async function specOf(own: BuiltSide, folder: string): Promise<ServerSpec> {
        const loadedBy = own.ownData || workload === NO_DATA ? own : base;
        const spec = await trials.specFor(workload, own, { build: folder, benchCase, loadedBy });
        return {
          ...spec,
          on: {
            ...spec.on,
            settings: { ...spec.on.settings, ...(benchCase ? {} : pair.settings), ...own.settings },
          },
        };
      }
      return [await specOf(base, baseBuild.folder), await specOf(side, build.folder)];
    },
    labOn: (specs) => openLab(rig, specs, [baseCounter, counter]),
  });
}
