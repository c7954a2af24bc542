import { diffTrees } from '../git/changes';
import type { Repository } from '../git/repository';
import { InputError, messageOf } from '../model/errors';
import { applySeries, readSeries, type Revision, type SideTrees } from './side-trees';

/** Puts the patches on top of the base and of each side. */
export async function withCommonPatch(
  repo: Repository,
  plain: SideTrees,
  sources?: string[],
): Promise<SideTrees> {
  if (!sources) return plain;
  const series = await readSeries(sources);
  async function patched<T extends Revision>(step: T, name: string): Promise<T> {
    try {
      return { ...step, tree: (await applySeries(repo, step, series)).at(-1)?.tree ?? step.tree };
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      throw new InputError(
        `The common patch must apply to every side, and fails on ${name}. ${messageOf(error)}`,
      );
    }
  }
  const base = await patched(plain.base, 'the base');
  const trees = [];
  for (const side of plain.trees) trees.push(await patched(side, `"${side.name}"`));
  const common = {
    tree: plain.base.tree,
    diff: await diffTrees(repo, plain.base.tree, base.tree),
    subject: series.patches.map(({ subject, name }) => subject || name).join('; '),
  };
  return { base, trees, notes: [...plain.notes, ...series.notes], common };
}
