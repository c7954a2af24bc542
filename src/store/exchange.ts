/** Runs and recipes as files that travel between people and machines. */
import { hostname } from 'node:os';
import { listChanges, type Blobs } from '../git/changes';
import { openRepository } from '../git/repository';
import { restoreTree } from '../git/trees';
import { RECIPE_VERSION, recipeSchema, type Recipe } from '../model/recipe';
import { FORMAT_VERSION, runSchema, type Run } from '../model/run';
import { exists, readUserText } from '../system/files';
import type { Home } from '../system/paths';
import { withOwnHost } from './for-export';
import { readRun } from './journal';
import { parseVersioned } from './run-format';
import { findRunId, storeRun } from './store';

export async function readRecipe(file: string): Promise<Recipe> {
  return parseVersioned(await readUserText(file), file, recipeSchema, 'recipeVersion', RECIPE_VERSION);
}

/** The output of `--format json`. What was derived in it is dropped, and derived again. */
export async function readRunFile(file: string): Promise<Run> {
  return parseVersioned(await readUserText(file), file, runSchema, 'formatVersion', FORMAT_VERSION);
}

export async function readRunOrFile(home: Home, idOrFile: string): Promise<Run> {
  const isFile = /\/|\.json$/.test(idOrFile) || (await exists(idOrFile));
  return isFile ? readRunFile(idOrFile) : readRun(home, await findRunId(home, idOrFile));
}

/** Stores someone else's run. With a checkout that has its base, the changed files are stored too. */
export async function importRun(home: Home, run: Run, repoFolder?: string): Promise<Run> {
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
  return readRun(home, run.id);
}
