import { stat } from 'node:fs/promises';
import path from 'node:path';
import { pick } from 'es-toolkit';
import type { Blobs } from '../git/changes';
import { openRepository } from '../git/repository';
import { readTreeFacts } from '../git/tree-facts';
import { control } from '../model/controls';
import { describeIssues, InputError } from '../model/errors';
import { adviceOf } from '../model/io';
import { overrideOptions, type Options } from '../model/options';
import type { Failure } from '../model/outcome';
import { optionsSchema, type Case, type Plan } from '../model/plan';
import type { Request } from '../model/request';
import { checkSettable } from '../model/settings';
import { loadCatalogue, referenceTo } from '../workload/catalogue';
import { extrasFor } from '../workload/parse';
import { resolveEnds } from './bisection';
import { chooseDisk, hasDelay, realisticIo, resolveProfiles } from './disk-choice';
import { chooseExample } from './example';
import { addFeatures } from './features';
import { expandMatrix } from './matrix';
import { resolveSides } from './sides';
import { requireOptionsToApply, requireSettingsInForce } from './fitting-options';
import {
  chooseWorkloads,
  describeReading,
  hintedWorkloads,
  hintsSuffice,
  isTakenOnItsHint,
} from './workloads';

export interface Planned {
  plan: Plan;
  blobs: Blobs;
  /** Whether a search should choose the workloads. Until it has, the plan has those whose @reaches fits. */
  needsSearch: boolean;
  /** Of those, the ones that a search would not replace. */
  hinted: string[];
  /** What the search or the hunt met on a side alone. The run begins with these as its failures. */
  faults: Failure[];
}

/** Looks everything up, and builds nothing. The plan has no cases if no workload is known to fit. */
export async function planRun(request: Request, signal?: AbortSignal): Promise<Planned> {
  if (request.hunt && request.shard) {
    throw new InputError(
      'A hunt chooses its cases as it goes, so it has no shards. Leave one of the two out.',
    );
  }
  if (request.example) return planExample(request, signal);
  const conditions = checkOptions(overrideOptions(request.recipe?.conditions ?? {}, request.conditions));
  const workRoot = await checkWorkRoot(request.workRoot);
  // A bisection has many steps, and wants the case in which a difference shows best.
  const alsoForIo = workRoot || request.bisect ? undefined : await realisticIo(conditions);
  conditions.diskProfiles &&= await resolveProfiles(conditions, workRoot);
  await using repo = await openRepository(request.repo, signal);
  const { sides, blobs, notes, common, commits } = await (request.bisect ? resolveEnds : resolveSides)(repo, {
    ...request,
    conditions,
  });

  const catalogue = await loadCatalogue(repo.root);
  const reaching = hintedWorkloads(catalogue, sides, request.focus);
  const workloads = await chooseWorkloads(request, catalogue, reaching);
  const needsSearch =
    !request.workloads &&
    !request.recipe &&
    conditions.reach !== false &&
    !hintsSuffice(reaching, sides, request.focus);
  if (!request.workloads || request.found) {
    notes.push(...catalogue.problems.map(({ message }) => `A workload was passed over. ${message}`));
  }
  notes.push(...(request.found?.notes ?? []));
  if (!needsSearch) requireOptionsToApply(conditions, workloads);
  notes.push(...workloads.flatMap(describeReading));
  for (const name of ['CFLAGS', 'CPPFLAGS', 'LDFLAGS'].filter((each) => process.env[each])) {
    notes.push(
      `${name} in the environment is not used. Give -Dc_args=FLAGS with ${control('--meson-option')}.`,
    );
  }

  const treeFacts = await readTreeFacts(repo, sides[0].tree);
  // A recipe has the options that its run was built with.
  if (!request.recipe) {
    await addFeatures(conditions, { sides, blobs, notes }, treeFacts, extrasFor(workloads).hasPrograms);
  }

  const matrix = expandMatrix(
    workloads,
    conditions,
    {
      serverIoMethod: treeFacts.defaultIoMethod ?? 'sync',
      directIoFor(ioMethod) {
        const advice = sides.map((side) => adviceOf(side, ioMethod));
        return advice.includes('own') ? [false] : advice.includes('stream') ? [true, false] : [true];
      },
      canDelay: conditions.disk !== 'local' && !workRoot,
    },
    alsoForIo,
  );
  const isIo = (benchCase: Case): boolean =>
    !(alsoForIo && benchCase.diskProfile) &&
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
    throw new InputError(
      `The readahead can be set only on a delayed disk. Use ${control('--disk fuse')}, or leave it out.`,
    );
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
    common,
    sources: sourcesOf(request),
    workloads: workloads.map((each) =>
      pick(each, ['name', 'title', 'path', 'origin', 'text', 'files', 'metrics']),
    ),
    cases: matrix.filter((_, index) => !shard || index % shard.count === shard.index - 1),
    matrixSize: matrix.length,
    shard,
    conditions,
    disk,
    workRoot,
    reachingWorkloads: reaching.map(referenceTo),
    hunt: request.found?.hunt,
    isSeries: request.recipe ? undefined : !!request.eachCommit,
    commits,
    notes,
  };
  const hinted = reaching.filter(isTakenOnItsHint).map(referenceTo);
  return { plan, blobs, needsSearch, hinted, faults: request.found?.faults ?? [] };
}

/** The first of our patches that fits the base, or else a setting that every version has. */
async function planExample(request: Request, signal?: AbortSignal): Promise<Planned> {
  if (request.patches?.length || request.rev || request.recipe) {
    throw new InputError('The example is a patch of its own. Leave out any other patch, revision or recipe.');
  }
  const plain = { ...request, example: false };
  await using repo = await openRepository(request.repo, signal);
  const patch = await chooseExample(repo, request.base);
  if (patch) return await planRun({ ...plain, patches: [patch] }, signal);
  const setting: Request = {
    ...plain,
    workloads: request.workloads ?? ['bitmap_scan'],
    extraSides: [{ name: 'deeper', patches: [], settings: { effective_io_concurrency: '64' } }],
    conditions: overrideOptions({ directIo: [false] }, request.conditions),
  };
  const planned = await planRun(setting, signal);
  planned.plan.notes.push(
    'No example patch fits this tree, so the example is a setting: deeper prefetching.',
  );
  return planned;
}

function sourcesOf(request: Request): Plan['sources'] {
  if (request.recipe || request.bisect || request.noise || request.extraSides?.length) return undefined;
  const inFull = (files?: string[]): string[] | undefined => files?.map((file) => path.resolve(file));
  return {
    ...pick(request, ['rev', 'base', 'eachCommit', 'patchSettings']),
    patches: inFull(request.patches),
    commonPatches: inFull(request.commonPatches),
  };
}

function checkOptions(conditions: Options): Options {
  const checked = optionsSchema.safeParse(conditions);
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
