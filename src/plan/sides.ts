import { diffTrees, listChanges, type Blobs } from '../git/changes';
import type { Repository } from '../git/repository';
import { addUsers } from '../git/users';
import { InputError } from '../model/errors';
import { BASE } from '../model/facts';
import { plainName, type Plan } from '../model/plan';
import type { Request } from '../model/request';
import { checkSettable } from '../model/settings';
import { withCommonPatch } from './common-patch';
import { ownDataReason } from './own-data';
import { treesOfRecipe, treesOfRequest, type SideTree } from './side-trees';

export interface ResolvedSides {
  sides: Plan['sides'];
  blobs: Blobs;
  notes: string[];
  common?: Plan['common'];
  commits?: Plan['commits'];
}

export async function resolveSides(repo: Repository, request: Request): Promise<ResolvedSides> {
  const { base, trees, notes, common } = request.recipe
    ? await treesOfRecipe(repo, request.recipe, request)
    : await withCommonPatch(repo, await treesOfRequest(repo, request), request.commonPatches);
  const { tree, commit, subject } = base;
  const sides: Plan['sides'] = [{ name: BASE, tree, commit, subject, settings: {}, diff: '', changes: [] }];
  const blobs: Blobs = new Map();
  const chosen: SideTree[] = request.noise ? [{ ...base, name: 'base-again', settings: {} }] : trees;
  for (const { name, tree, commit, subject, settings, origin } of chosen) {
    if (!plainName.safeParse(name).success || sides.some((side) => side.name === name)) {
      throw new InputError(`A side cannot be named "${name}": the name is taken, or is not a plain name.`);
    }
    for (const setting of Object.keys(settings)) checkSettable(setting, 'one side');
    const changes = await listChanges(repo, base.tree, tree, blobs);
    await addUsers(repo, tree, changes);
    const ownData = ownDataReason(changes, blobs) ?? (request.conditions.ownData ? 'as asked' : undefined);
    const diff = await diffTrees(repo, base.tree, tree);
    sides.push({ name, tree, commit, subject, settings, diff, changes, ownData, origin });
    if (changes.length === 0 && Object.keys(settings).length === 0) {
      notes.push(
        `"${name}" is the same as the base, so this shows only the machine's noise.${request.noise ? '' : ' To measure commits, name an older base.'}`,
      );
    }
  }
  return { sides, blobs, notes, common };
}
