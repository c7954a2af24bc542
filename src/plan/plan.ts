import { stat } from 'node:fs/promises';
import path from 'node:path';
import { isString, pick } from 'es-toolkit';
import { codeChanges } from '../c-source/hunks';
import type { Blobs } from '../git/changes';
import { openRepository } from '../git/repository';
import { readTreeFacts } from '../git/tree-facts';
import { control } from '../model/controls';
import { describeIssues, InputError } from '../model/errors';
import { overrideOptions, type Options } from '../model/options';
import { optionsSchema, type Plan } from '../model/plan';
import { PLANNER_CODE } from '../model/query-plans';
import type { Request } from '../model/request';
import { checkSettable } from '../model/settings';
import { loadCatalogue, referenceTo } from '../workload/catalogue';
import { extrasFor } from '../workload/parse';
import { resolveEnds } from './bisection';
import { planCases, type Outline } from './cases';
import { isBaseFetched, resolveEntry, withEntry } from './commitfest';
import { resolveProfiles } from './disk-choice';
import { chooseExample } from './example';
import { addFeatures } from './features';
import { requireOptionsToApply } from './fitting-options';
import { resolveSides } from './sides';
import { changedFunctions, chooseWorkloads, hintedWorkloads, hintsToFollow, hintsSuffice } from './workloads';

export interface Planned {
  plan: Plan;
  blobs: Blobs;
}

/** Reads git and the user's files, once, and builds nothing. The plan has no cases if no workload is known to fit. */
export async function planRun(given: Request, signal?: AbortSignal): Promise<Planned> {
  const request = await withEntry(given, signal);
  const { recipe, focus, shard, isPicked } = request;
  if (request.hunt && shard) {
    throw new InputError(
      'A hunt chooses its cases as it goes, so it has no shards. Leave one of the two out.',
    );
  }
  if (request.plans && shard) {
    throw new InputError('A comparison of plans chooses its cases as it goes, so it has no shards.');
  }
  if (request.conditions.durationsSeconds && (request.hunt || request.plans)) {
    throw new InputError(
      `Scripts that are found cannot be sustained. Leave out ${control('--duration')}, or make it a run of its own.`,
    );
  }
  if (request.example) return planExample(request, signal);
  const conditions = checkOptions(overrideOptions(recipe?.conditions ?? {}, request.conditions));
  const workRoot = await checkWorkRoot(request.workRoot);
  conditions.diskProfiles &&= await resolveProfiles(conditions, workRoot);
  await using repo = await openRepository(request.repo, signal);
  const resolved = await (typeof request.commitfest === 'object'
    ? resolveEntry(repo, { ...request, conditions }, request.commitfest)
    : (request.bisect ? resolveEnds : resolveSides)(repo, { ...request, conditions }));
  const { sides, blobs, notes, common, commits } = resolved;

  const ofRecipe = recipe?.workloads ?? [];
  const named =
    request.workloads?.map((each) => ofRecipe.find(({ name }) => name === each) ?? each) ?? ofRecipe;
  const words = [...named.filter(isString), ...changedFunctions(sides), ...(focus ? [focus] : []), 'shell'];
  const catalogue = await loadCatalogue(repo.root, words);
  const reaching = hintedWorkloads(catalogue, sides, focus);
  const hinted = hintsToFollow(reaching, sides, conditions);
  const isOfLoads = !!conditions.durationsSeconds && named.length === 0 && !request.plans && !request.bisect;
  const workloads =
    named.length > 0 ? await chooseWorkloads(catalogue, named) : request.plans || isOfLoads ? [] : hinted;
  if (isOfLoads && shard) {
    throw new InputError(`Each shard might choose other loads. Name them with ${control('--workload')}.`);
  }
  const needsSearch =
    (isPicked && !conditions.durationsSeconds) ||
    (named.length === 0 &&
      !request.plans &&
      !isOfLoads &&
      conditions.reach !== false &&
      !hintsSuffice(hinted, sides, focus));
  if (named.length === 0 || isPicked) {
    notes.push(...catalogue.problems.map(({ message }) => `A workload was passed over. ${message}`));
  }
  if ((!needsSearch && !isOfLoads) || isPicked) requireOptionsToApply(conditions, workloads);
  for (const name of ['CFLAGS', 'CPPFLAGS', 'LDFLAGS'].filter((each) => process.env[each])) {
    notes.push(
      `${name} in the environment is not used. Give -Dc_args=FLAGS with ${control('--meson-option')}.`,
    );
  }
  // A recipe has the options that its run was built with.
  if (!recipe) {
    const treeFacts = await readTreeFacts(repo, sides[0].tree);
    await addFeatures(conditions, resolved, treeFacts, extrasFor(workloads).hasPrograms);
  }

  const explores = request.hunt
    ? 'hunt'
    : needsSearch && conditions.explore !== false && !shard
      ? 'review'
      : undefined;
  const isOfPlanner = sides.flatMap(codeChanges).some((change) => PLANNER_CODE.test(change.path));
  const outline: Outline = {
    ...{ repo: repo.root, sides, common, commits, shard, conditions, workRoot, notes },
    sources: sourcesOf(request),
    isBaseFetched: (await isBaseFetched(repo, resolved)) || undefined,
    reachingWorkloads: reaching.map(referenceTo),
    search: needsSearch ? { focus, isPicked } : undefined,
    sustains: isOfLoads ? 'alone' : explores && needsSearch ? 'review' : undefined,
    explores,
    queryPlans:
      request.plans || (explores && isOfPlanner)
        ? { isAlone: !!request.plans, isOfWorkloads: !!request.plans && named.length > 0 }
        : undefined,
    isSeries: recipe ? undefined : !!request.eachCommit,
  };
  return { plan: await planCases(repo, outline, workloads), blobs };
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
  const { recipe, bisect, noise, commitfest, extraSides } = request;
  if (recipe || bisect || noise || commitfest || extraSides?.length) return undefined;
  const inFull = (files?: string[]): string[] | undefined => files?.map((file) => path.resolve(file));
  return {
    ...pick(request, ['rev', 'base', 'eachCommit', 'versions', 'patchSettings', 'patchSweep']),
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
