import { applyDiff } from '../git/apply';
import type { Repository } from '../git/repository';
import { findCommit, requireCommit } from '../git/revisions';
import { InputError } from '../model/errors';
import type { Recipe } from '../model/recipe';
import type { Request } from '../model/request';
import type { Draft, Drafts, Step } from './side-trees';

export async function draftRecipe(repo: Repository, recipe: Recipe, request: Request): Promise<Drafts> {
  if (request.patches?.length || request.rev || request.extraSides?.length || request.eachCommit) {
    throw new InputError(
      'A recipe holds its own sides. Leave out the patches, --rev, --side and --each-commit.',
    );
  }
  const base = request.base
    ? await requireCommit(repo.user, request.base)
    : await findRecipeBase(repo, recipe);
  const drafts: Draft[] = [];
  for (const { name, subject = name, settings, diff, tree: expected } of recipe.sides) {
    const tree = diff
      ? await applyDiff(repo, base.tree, `The recipe's "${name}"`, Buffer.from(diff))
      : base.tree;
    if (!request.base && expected && tree !== expected) {
      throw new InputError(
        `The recipe's "${name}" gives tree ${tree}, not ${expected}. If you edited its diff, remove its "tree".`,
      );
    }
    drafts.push({ name, tree, subject, settings: { ...settings, ...request.patchSettings } });
  }
  return { base, drafts, notes: [] };
}

async function findRecipeBase(repo: Repository, { base }: Recipe): Promise<Step> {
  const found = await findCommit(repo.user, base.commit);
  if (found) return found;
  // Two imports of one release tarball have different commits and the same tree.
  if (base.tree && (await repo.user.attempt(['cat-file', '-e', `${base.tree}^{tree}`])).ok) {
    return { commit: base.commit, tree: base.tree, subject: base.subject ?? '' };
  }
  throw new InputError(
    `This repository lacks the recipe's base commit ${base.commit}. Fetch it, or choose another with --base.`,
  );
}
