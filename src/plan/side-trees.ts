import path from 'node:path';
import type { Repository } from '../git/repository';
import {
  defaultBase,
  findCommit,
  isCfbotMerge,
  listCommits,
  requireCommit,
  type Commit,
} from '../git/revisions';
import { applyDiff } from '../git/trees';
import { snapshotWorkingTree } from '../git/working-tree';
import { control } from '../model/controls';
import { InputError } from '../model/errors';
import { commitName } from '../model/facts';
import { formatSettings } from '../model/format';
import type { Plan, Side } from '../model/plan';
import type { Recipe } from '../model/recipe';
import type { ExtraSide, Request } from '../model/request';
import type { Settings } from '../model/settings';
import { sweptSides } from '../model/sweep';
import type { Version } from '../patches/read-series';
import type { Series } from '../patches/series';

export type Revision = Pick<Side, 'tree' | 'commit' | 'subject'>;
/** A side whose tree is known, and whose changes are not yet. */
export type SideTree = Revision & Pick<Side, 'name' | 'settings' | 'origin'>;
export interface SideTrees {
  base: Revision;
  trees: SideTree[];
  notes: string[];
  /** If `base` and `trees` have a common patch in them. */
  common?: Plan['common'];
}

/** The sides of patches, revisions or the working tree. */
export async function treesOfRequest(repo: Repository, request: Request): Promise<SideTrees> {
  const { patches = [], extraSides = [], rev } = request;
  if (patches.length > 0 && rev) {
    throw new InputError(
      `Give patches or a revision, not both. ${control('--base')} names what patches apply to.`,
    );
  }
  requireOneKindOfSides(request);
  const versions = request.versions && (await (await import('../patches/read-series')).readVersions(patches));
  const series = versions
    ? versions.at(-1)?.read()
    : patches.length > 0
      ? await readSeries(patches)
      : undefined;
  const extras = await Promise.all(
    extraSides.map(async (side) => ({
      side,
      series: side.patches.length > 0 ? await readSeries(side.patches) : undefined,
    })),
  );
  const allSeries = [series, ...extras.map((extra) => extra.series)].filter((each) => each !== undefined);
  const { base, reason } = await chooseBase(repo, request, allSeries);

  const trees: SideTree[] = [];
  const notes = [...allSeries.flatMap((each) => each.notes), ...(reason ? [`The base is ${reason}.`] : [])];
  const { patchSettings: settings = {}, patchSweep } = request;
  if (versions) {
    const made = await versionTrees(repo, base, versions, settings, originOf(patches).files);
    trees.push(...made.trees);
    notes.unshift(...made.notes);
  } else if (
    !request.noise &&
    (series || rev || request.patchSettings || patchSweep || extraSides.length === 0)
  ) {
    const workingTree = series || rev ? undefined : await snapshotWorkingTree(repo);
    notes.push(...(workingTree?.notes ?? []));
    const steps = series
      ? await applySeries(repo, base, series)
      : await historySteps(repo, base, rev, workingTree?.tree);
    if (request.eachCommit) {
      // A setting that the series adds may not exist before its last commit.
      const last = steps.length - 1;
      trees.push(
        ...steps.map((step, index) => ({
          ...step,
          name: commitName(index + 1),
          settings: index === last ? settings : {},
        })),
      );
    } else {
      for (const side of patchSweep ? sweptSides(patchSweep) : [{ name: 'patch', settings }]) {
        const tree = sideTreeOf(side.name, { ...settings, ...side.settings }, base, steps);
        trees.push({ ...tree, origin: originOf(patches) });
      }
    }
  }
  for (const extra of extras) trees.push(await extraSideTree(repo, base, extra.side, extra.series));
  return { base, trees, notes };
}

function requireOneKindOfSides({ versions, eachCommit, patchSweep, noise, patches = [] }: Request): void {
  if ([versions, eachCommit, patchSweep].filter(Boolean).length > 1 || (noise && (versions || patchSweep))) {
    throw new InputError(
      "The sides can be a patch's versions, its commits or the values of a setting, but only one of these, and none for a run of the base against itself.",
    );
  }
  if (versions && patches.length === 0) {
    throw new InputError('Name the folder, mailbox or patch files that hold the versions.');
  }
}

/** A long thread's early versions seldom still apply. They are left out, so long as two remain. */
async function versionTrees(
  repo: Repository,
  base: Revision,
  versions: Version[],
  settings: Settings,
  versionsIn: string[],
): Promise<Pick<SideTrees, 'trees' | 'notes'>> {
  const [trees, notes]: [SideTree[], string[]] = [[], []];
  for (const [index, { name, read }] of versions.entries()) {
    const left = versions.length - 1 - index;
    try {
      const series = read();
      const origin = { files: series.patches.map((patch) => patch.name), versionsIn };
      trees.push({ ...sideTreeOf(name, settings, base, await applySeries(repo, base, series)), origin });
      if (left > 0) notes.push(...series.notes);
    } catch (error) {
      if (!(error instanceof InputError) || left === 0 || trees.length + left < 2) throw error;
      notes.push(`Left out ${name}: ${error.message.split('\n')[0]}`);
    }
  }
  return { trees, notes };
}

function originOf(patches: string[], rev?: string): NonNullable<Side['origin']> {
  return { files: patches.map((file) => path.basename(path.resolve(file))), rev };
}

export async function readSeries(sources: string[]): Promise<Series> {
  return (await import('../patches/read-series')).readSeries(sources);
}

function sideTreeOf(name: string, settings: Settings, base: Revision, steps: Revision[]): SideTree {
  const last = steps.at(-1) ?? base;
  if (last.tree === base.tree && Object.keys(settings).length > 0) {
    return { ...base, name, settings, subject: `The base with ${formatSettings(settings).join(', ')}` };
  }
  return {
    ...last,
    name,
    settings,
    subject: last.subject + (steps.length > 1 ? ` (and ${steps.length - 1} before it)` : ''),
  };
}

async function extraSideTree(
  repo: Repository,
  base: Revision,
  side: ExtraSide,
  series?: Series,
): Promise<SideTree> {
  const start = side.rev ? await requireCommit(repo.user, side.rev) : base;
  const steps = series ? await applySeries(repo, start, series) : [start];
  const origin = originOf(side.patches, side.rev && start.commit);
  return { ...sideTreeOf(side.name, side.settings, base, steps), origin };
}

async function chooseBase(
  repo: Repository,
  request: Request,
  series: Series[],
): Promise<{ base: Commit; reason?: string }> {
  if (request.base) return { base: await requireCommit(repo.user, request.base) };
  const named = series.find((each) => each.baseCommit)?.baseCommit;
  if (named) {
    const base = await findCommit(repo.user, named);
    if (base) return { base, reason: "the patch's base-commit" };
    throw new InputError(
      `The patch names base-commit ${named}, which this repository lacks. Fetch it, or choose another with ${control('--base')}.`,
    );
  }
  const rev = request.rev ?? request.extraSides?.find((side) => side.rev)?.rev;
  if (!rev && (series.length > 0 || request.noise || request.extraSides?.length)) {
    return { base: await requireCommit(repo.user, 'HEAD') };
  }
  return defaultBase(repo.user, rev ?? 'HEAD');
}

export async function applySeries(repo: Repository, base: Revision, series: Series): Promise<Revision[]> {
  const steps: Revision[] = [];
  for (const { name, diff = '', subject } of series.patches) {
    const tree = await applyDiff(repo, (steps.at(-1) ?? base).tree, name, Buffer.from(diff, 'latin1'));
    steps.push({ tree, subject: subject || name });
  }
  return steps;
}

/** The commits from the base to the revision or to the working tree, which is the last step if it differs. */
async function historySteps(
  repo: Repository,
  base: Commit,
  rev?: string,
  workingTree?: string,
): Promise<Revision[]> {
  const tip = await requireCommit(repo.user, rev ?? 'HEAD');
  const last = isCfbotMerge(tip, rev ?? '') ? tip.parents[1] : tip.commit;
  const steps: Revision[] = await listCommits(repo.user, [
    '--reverse',
    '--first-parent',
    `${base.commit}..${last}`,
  ]);
  if (steps.at(-1)?.tree !== tip.tree && (steps.length > 0 || tip.tree !== base.tree)) steps.push(tip);
  if (workingTree && workingTree !== tip.tree) {
    steps.push({ tree: workingTree, subject: 'Uncommitted changes' });
  }
  return steps.length > 0 ? steps : [tip];
}

export async function treesOfRecipe(repo: Repository, recipe: Recipe, request: Request): Promise<SideTrees> {
  if (
    request.patches?.length ||
    request.rev ||
    request.extraSides?.length ||
    request.eachCommit ||
    request.versions ||
    request.patchSweep ||
    request.commonPatches
  ) {
    throw new InputError(
      'A recipe holds its own sides. Leave out any other patch, revision, side or list of values, and the common patch.',
    );
  }
  const plain = request.base
    ? await requireCommit(repo.user, request.base)
    : await findRecipeBase(repo, recipe);
  const common = recipe.common && { subject: '', ...recipe.common, tree: plain.tree };
  const base = common
    ? {
        ...plain,
        tree: await applyDiff(repo, plain.tree, "The recipe's common patch", Buffer.from(common.diff)),
      }
    : plain;
  const trees: SideTree[] = [];
  for (const { name, subject = name, settings, diff, tree: expected } of recipe.sides) {
    const tree = diff
      ? await applyDiff(repo, base.tree, `The recipe's "${name}"`, Buffer.from(diff))
      : base.tree;
    if (!request.base && expected && tree !== expected) {
      throw new InputError(
        `The recipe's "${name}" gives tree ${tree}, not ${expected}. If you edited its diff, remove its "tree".`,
      );
    }
    trees.push({ name, tree, subject, settings: { ...settings, ...request.patchSettings } });
  }
  return { base, trees, notes: [], common };
}

async function findRecipeBase(repo: Repository, { base }: Recipe): Promise<Revision> {
  const found = await findCommit(repo.user, base.commit);
  if (found) return found;
  // Two imports of one release tarball have different commits and the same tree.
  if (base.tree && (await repo.user.attempt(['cat-file', '-e', `${base.tree}^{tree}`])).ok) {
    return { commit: base.commit, tree: base.tree, subject: base.subject ?? '' };
  }
  throw new InputError(
    `This repository lacks the recipe's base commit ${base.commit}. Fetch it, or choose another with ${control('--base')}.`,
  );
}
