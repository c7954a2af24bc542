/** Runs and recipes as files that travel between people and machines. */
import { hostname } from 'node:os';
import { listChanges, type Blobs } from '../git/changes';
import { openRepository } from '../git/repository';
import { restoreTree } from '../git/trees';
import { factsOf } from '../model/facts';
import { RECIPE_VERSION, recipeSchema, type Recipe } from '../model/recipe';
import { FORMAT_VERSION, runSchema, type Run } from '../model/run';
import { exists, readUserText } from '../system/files';
import type { Home } from '../system/paths';
import { withOwnHost } from './for-export';
import { readRun } from './journal';
import { parseVersioned } from './run-format';
import { findRunId, listRunIds, storeRun } from './store';

/** A bisection travels with the runs that confirmed its culprits. */
const exportedSchema = runSchema.extend({ confirmations: runSchema.array().optional() });
type Exported = Run & { confirmations?: Run[] };

export async function readRecipe(file: string): Promise<Recipe> {
  return parseVersioned(await readUserText(file), file, recipeSchema, 'recipeVersion', RECIPE_VERSION);
}

/** The output of `--format json`. What was derived in it is dropped, and derived again. */
export async function readRunFile(file: string): Promise<Exported> {
  return parseVersioned(await readUserText(file), file, exportedSchema, 'formatVersion', FORMAT_VERSION);
}

export async function readRunOrFile(home: Home, idOrFile: string): Promise<Run> {
  const isFile = /\/|\.json$/.test(idOrFile) || (await exists(idOrFile));
  return isFile ? readRunFile(idOrFile) : readRun(home, await findRunId(home, idOrFile));
}

/** For an export as JSON. Those that were deleted are left out. */
export async function withConfirmations<T extends Run>(home: Home, run: T): Promise<T & Exported> {
  const wanted = factsOf(run, 'step').map(({ confirmation }) => confirmation?.runId);
  const ids = (await listRunIds(home)).filter((id) => wanted.includes(id));
  if (ids.length === 0) return run;
  return { ...run, confirmations: await Promise.all(ids.map((id) => readRun(home, id))) };
}

/** Stores someone else's run. With a checkout that has its base, the changed files are stored too. */
export async function importRun(home: Home, exported: Exported, repoFolder?: string): Promise<Run> {
  const { confirmations = [], ...run } = exported;
  const blobs: Blobs = new Map();
  try {
    await using repo = await openRepository(repoFolder ?? run.plan.repo);
    for (const side of run.plan.sides.filter(({ diff }) => diff)) {
      await restoreTree(repo, run.plan, side);
      await listChanges(repo, run.plan.sides[0].tree, side.tree, blobs);
    }
  } catch {
    // The run still has its diffs as text, which are shown instead.
  }
  await storeRun(home, withOwnHost(run, hostname()), blobs);
  for (const each of confirmations) {
    if (!(await listRunIds(home)).includes(each.id)) await importRun(home, each, repoFolder);
  }
  return readRun(home, run.id);
}
