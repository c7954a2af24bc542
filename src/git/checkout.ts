import { mkdir } from 'node:fs/promises';
import { InputError, RunError } from '../model/errors';
import type { Plan, Side } from '../model/plan';
import { remove } from '../system/files';
import { applyDiff } from './apply';
import type { Repository } from './repository';

/** Makes a planned side's tree readable in the store, from the base and the side's diff. */
export async function restoreTree(repo: Repository, [base]: Plan['sides'], side: Side): Promise<void> {
  if (!(await repo.store.attempt(['cat-file', '-e', base.tree])).ok) {
    throw new InputError(
      `${repo.root} no longer has the base commit ${base.commit}. Fetch it, then try again.`,
    );
  }
  const tree = side.diff ? await applyDiff(repo, base.tree, side.name, Buffer.from(side.diff)) : base.tree;
  if (tree !== side.tree) {
    throw new RunError(`The diff of "${side.name}" gives tree ${tree}, not ${side.tree}. Start a new run.`);
  }
}

/** Makes `folder` hold exactly `tree`. Files that are already right are not touched, so builds stay incremental. */
export async function checkOutTree(repo: Repository, tree: string, folder: string): Promise<void> {
  const index = `${folder}.index`;
  const options = { cwd: folder, env: { GIT_INDEX_FILE: index, GIT_WORK_TREE: folder } };
  await mkdir(folder, { recursive: true });
  // We hold the machine lock, so a git that left this lock is dead.
  await remove(`${index}.lock`);
  if (!(await repo.store.attempt(['update-index', '-q', '--refresh'], options)).ok) await remove(index);
  await repo.store.text(['read-tree', '--reset', '-u', tree], options);
  await repo.store.text(['clean', '-fdxq'], options);
}
