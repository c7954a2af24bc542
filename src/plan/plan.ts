import { stat } from 'node:fs/promises';
import path from 'node:path';
import type { Blobs } from '../git/changes';
import { openRepository } from '../git/repository';
import { readTraits } from '../git/tree-facts';
import { groupBy, unique } from '../model/collections';
import { describeIssues, InputError } from '../model/errors';
import { adviceOf } from '../model/io';
import {
  checkSettable,
  conditionsSchema,
  overrideConditions,
  type Conditions,
  type DiskChoice,
} from '../model/options';
import type { Case, Plan } from '../model/plan';
import type { Request } from '../model/request';
import { chooseFeatures } from '../prepare/absent-code';
import {
  chooseWorkload,
  loadCatalogue,
  referenceTo,
  workloadsReaching,
  type Catalogue,
} from '../workload/catalogue';
import { parseWorkload, type Workload } from '../workload/parse';
import { chooseExample } from './example';
import { expandMatrix } from './matrix';
import { resolveSides } from './sides';

export interface Planned {
  plan: Plan;
  blobs: Blobs;
}

/** Looks everything up, and builds nothing. The plan has no cases if no workload is known to fit. */
export async function planRun(request: Request): Promise<Planned> {
  if (request.example) return planExample(request);
  const conditions = checkConditions(
    overrideConditions(request.recipe?.conditions ?? {}, request.conditions),
  );
  const workRoot = await checkWorkRoot(request.workRoot);
  await using repo = await openRepository(request.repo);
  const { sides, blobs, notes } = await resolveSides(repo, { ...request, conditions });

  const catalogue = await loadCatalogue(repo.root);
  const reaching = workloadsReaching(catalogue, changedFunctions(sides));
  const workloads = await chooseWorkloads(request, catalogue, reaching);
  if (!request.workloads) {
    notes.push(...catalogue.problems.map((problem) => `A workload was passed over. ${problem}`));
  }
  if (conditions.clients && !workloads.some(({ pgbench }) => pgbench)) {
    throw new InputError(
      '--clients applies only to pgbench workloads, such as pgbench_select. Add one, or leave it out.',
    );
  }
  for (const name of ['CFLAGS', 'CPPFLAGS', 'LDFLAGS'].filter((each) => process.env[each])) {
    notes.push(`${name} in the environment is not used. Give flags with --meson-option -Dc_args=FLAGS.`);
  }

  const traits = await readTraits(repo, sides[0].tree);
  // A recipe has the options that its run was built with.
  if (!request.recipe) {
    const features = await chooseFeatures(sides, blobs, traits.meson.options, conditions.mesonOptions ?? []);
    if (features.options.length > 0)
      conditions.mesonOptions = [...(conditions.mesonOptions ?? []), ...features.options];
    notes.push(...features.notes);
  }

  const matrix = expandMatrix(workloads, conditions, {
    ioMethod: traits.defaultIoMethod ?? 'sync',
    directIo(ioMethod) {
      const advice = sides.map((side) => adviceOf(side, ioMethod));
      return advice.includes('own') ? [false] : advice.includes('stream') ? [true, false] : [true];
    },
    canDelay: conditions.disk !== 'local' && !workRoot,
  });
  const isIo = (benchCase: Case): boolean =>
    workloads.some(({ name, kind }) => name === benchCase.workload && kind === 'io');
  if (!conditions.directIo && matrix.some((benchCase) => isIo(benchCase) && !benchCase.directIo)) {
    notes.push(
      'Buffered I/O is measured, because direct I/O turns off the prefetching that the patch has to do with.',
    );
  }
  for (const workload of workloads) requireSettingsInForce(workload, matrix, sides);
  // Decided on the whole matrix, so that all shards use the same kind of disk.
  const disk = workRoot ? 'local' : chooseDisk(conditions, matrix);
  if (disk === 'local' && conditions.readaheadKb !== undefined) {
    throw new InputError('--readahead can be set only on a delayed disk. Add --disk fuse, or leave it out.');
  }
  if (conditions.disk === 'local' && !workRoot && matrix.some(hasDelay)) {
    notes.push(
      'The local disk adds no delay, so the delays asked for are only compared with its own latency.',
    );
  }
  const { shard } = request;
  const plan: Plan = {
    repo: repo.root,
    sides,
    workloads: workloads.map(({ name, title, path, text }) => ({ name, title, path, text })),
    cases: matrix.filter((_, index) => !shard || index % shard.count === shard.index - 1),
    matrixSize: matrix.length,
    shard,
    conditions,
    disk,
    workRoot,
    reachingWorkloads: reaching.map(referenceTo),
    notes,
  };
  return { plan, blobs };
}

/** The first of our patches that fits the base, or else a setting that every version has. */
async function planExample(request: Request): Promise<Planned> {
  if (request.patches?.length || request.rev || request.recipe) {
    throw new InputError('The example is a patch of its own. Leave out the patches, --rev and --recipe.');
  }
  const plain = { ...request, example: false };
  await using repo = await openRepository(request.repo);
  const patch = await chooseExample(repo, request.base);
  if (patch) return await planRun({ ...plain, patches: [patch] });
  const planned = await planRun({
    ...plain,
    workloads: request.workloads ?? ['bitmap_scan'],
    extraSides: [{ name: 'deeper', patches: [], settings: { effective_io_concurrency: '64' } }],
    conditions: overrideConditions({ directIo: [false] }, request.conditions),
  });
  planned.plan.notes.push(
    'No example patch fits this tree, so the example is a setting: deeper prefetching.',
  );
  return planned;
}

/** A SET in the workload would win over the setting that a case or side is labelled with. */
function requireSettingsInForce(workload: Workload, matrix: Case[], sides: Plan['sides']): void {
  const labels = [...matrix.filter((each) => each.workload === workload.name), ...sides].map(
    ({ settings }) => settings,
  );
  for (const { name, value, line } of workload.assignments) {
    const label = labels.find((settings) => (settings[name] ?? value).toLowerCase() !== value.toLowerCase());
    if (!label) continue;
    throw new InputError(
      `${workload.fileName}:${line}: this sets ${name} to ${value}, so the ${name}=${label[name]} that was asked for would have no effect. Remove one of the two.`,
    );
  }
}

function changedFunctions(sides: Plan['sides']): string[] {
  return unique(
    sides.flatMap(({ changes }) =>
      changes.flatMap(({ hunks }) => hunks.flatMap(({ functions }) => functions)),
    ),
  );
}

export function requireWorkloads(plan: Plan): void {
  if (plan.workloads.length > 0) return;
  const functions = changedFunctions(plan.sides);
  const cause = plan.sides.every(({ changes }) => changes.length === 0)
    ? 'No file differs from the base, so no workload can be chosen for you.'
    : `No workload is known to reach ${functions.slice(0, 5).join(', ') || 'what changed'}.`;
  throw new InputError(
    `${cause} Name one with --workload: a .sql file, or one that "patchbench workloads" lists.`,
  );
}

function chooseDisk({ disk = 'auto' }: Conditions, matrix: Case[]): DiskChoice {
  const delays = matrix.flatMap(({ readDelayMs, writeDelayMs }) => [readDelayMs, writeDelayMs]);
  if (disk === 'dm-delay' && !delays.every(Number.isInteger)) {
    throw new InputError('dm-delay takes whole milliseconds only. Round the delays, or use --disk fuse.');
  }
  return disk === 'auto' && !matrix.some(hasDelay) ? 'local' : disk;
}

function hasDelay({ readDelayMs, writeDelayMs }: Case): boolean {
  return readDelayMs > 0 || writeDelayMs > 0;
}

async function chooseWorkloads(
  request: Request,
  catalogue: Catalogue,
  reaching: Workload[],
): Promise<Workload[]> {
  const ofRecipe = request.recipe?.workloads.map(parseWorkload);
  const choose = async (wanted: string): Promise<Workload> =>
    ofRecipe?.find(({ name }) => name === wanted) ?? chooseWorkload(catalogue, wanted);
  const workloads = request.workloads
    ? await Promise.all(unique(request.workloads).map(choose))
    : (ofRecipe ?? reaching);
  for (const [name, twins] of groupBy(workloads, (workload) => workload.name)) {
    if (twins.length > 1) {
      throw new InputError(
        `Two workloads are named ${name}: ${twins.map(({ fileName }) => fileName).join(' and ')}. Rename one.`,
      );
    }
  }
  return workloads;
}

function checkConditions(conditions: Conditions): Conditions {
  const checked = conditionsSchema.safeParse(conditions);
  if (!checked.success) {
    throw new InputError(`These conditions cannot be used: ${describeIssues(checked.error)}.`);
  }
  for (const name of Object.keys(conditions.settings ?? {})) checkSettable(name, 'all sides');
  return checked.data;
}

async function checkWorkRoot(workRoot: string | undefined): Promise<string | undefined> {
  if (!workRoot) return undefined;
  if ((await stat(workRoot).catch(() => undefined))?.isDirectory()) return path.resolve(workRoot);
  throw new InputError(
    `WORKROOT is ${workRoot}, which is not a folder. Mount the disk there, or unset WORKROOT.`,
  );
}
