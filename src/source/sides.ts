import { checkSettable } from '../model/conditions';
import { BASE } from '../model/constants';
import { InputError } from '../model/errors';
import { formatSettings } from '../model/format';
import { plainName, type Plan, type Settings, type Side } from '../model/plan';
import type { Recipe } from '../model/recipe';
import type { ExtraSide, Request } from '../model/request';
import { applyDiff } from './apply';
import { diffTrees, listChanges, type Blobs } from './changes';
import { dataFormatChange } from './data-format';
import type { Repository } from './git';
import type { Series } from './intake/series';
import { defaultBase, findCommit, isCfbotMerge, listCommits, requireCommit, type Commit } from './revisions';
import { snapshotWorkingTree } from './working-tree';

export interface ResolvedSides {
  sides: Plan['sides'];
  blobs: Blobs;
  notes: string[];
}

type Step = Pick<Side, 'tree' | 'commit' | 'subject'>;
type Draft = Step & Pick<Side, 'name' | 'settings'>;
interface Drafts {
  base: Step;
  drafts: Draft[];
  notes: string[];
}

export async function resolveSides(repo: Repository, request: Request): Promise<ResolvedSides> {
  const { base, drafts, notes } = request.recipe
    ? await draftRecipe(repo, request.recipe, request)
    : await draftRequest(repo, request);
  const { tree, commit, subject } = base;
  const sides: Plan['sides'] = [{ name: BASE, tree, commit, subject, settings: {}, diff: '', changes: [] }];
  const blobs: Blobs = new Map();
  const chosen: Draft[] = request.noise ? [{ ...base, name: 'base-again', settings: {} }] : drafts;
  for (const { name, tree, commit, subject, settings } of chosen) {
    if (!plainName.safeParse(name).success || sides.some((side) => side.name === name)) {
      throw new InputError(`A side cannot be named "${name}": the name is taken, or is not a plain name.`);
    }
    for (const setting of Object.keys(settings)) checkSettable(setting, 'one side');
    const changes = await listChanges(repo, base.tree, tree, blobs);
    const ownData = dataFormatChange(changes, blobs) ?? (request.conditions.ownData ? 'as asked' : undefined);
    sides.push({
      name,
      tree,
      commit,
      subject,
      settings,
      diff: await diffTrees(repo, base.tree, tree),
      changes,
      ownData,
    });
    if (changes.length === 0 && Object.keys(settings).length === 0) {
      notes.push(`"${name}" is the same as the base, so this shows only the machine's noise.`);
    }
  }
  return { sides, blobs, notes };
}

async function draftRequest(repo: Repository, request: Request): Promise<Drafts> {
  const { patches = [], extraSides = [], rev } = request;
  if (patches.length > 0 && rev) {
    throw new InputError('Give patches or --rev, not both. --base names what patches apply to.');
  }
  const series = patches.length > 0 ? await readSeries(patches) : undefined;
  const extras = await Promise.all(
    extraSides.map(async (side) => ({
      side,
      series: side.patches.length > 0 ? await readSeries(side.patches) : undefined,
    })),
  );
  const allSeries = [series, ...extras.map((extra) => extra.series)].filter((each) => each !== undefined);
  const { base, reason } = await chooseBase(repo, request, allSeries);

  const drafts: Draft[] = [];
  if (series || rev || request.patchSettings || extraSides.length === 0) {
    const steps = series ? await applySeries(repo, base, series) : await historySteps(repo, base, request);
    const settings = request.patchSettings ?? {};
    if (request.eachCommit) {
      // A setting that the series adds may not exist before its last commit.
      const last = steps.length - 1;
      drafts.push(
        ...steps.map((step, index) => ({
          ...step,
          name: String(index + 1).padStart(4, '0'),
          settings: index === last ? settings : {},
        })),
      );
    } else drafts.push(draftOf('patch', settings, base, steps));
  }
  for (const extra of extras) drafts.push(await draftExtra(repo, base, extra.side, extra.series));
  const notes = [...allSeries.flatMap((each) => each.notes), ...(reason ? [`The base is ${reason}.`] : [])];
  return { base, drafts, notes };
}

async function readSeries(sources: string[]): Promise<Series> {
  return (await import('./intake/read-series')).readSeries(sources);
}

function draftOf(name: string, settings: Settings, base: Step, steps: Step[]): Draft {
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

async function draftExtra(repo: Repository, base: Step, side: ExtraSide, series?: Series): Promise<Draft> {
  const start = side.rev ? await requireCommit(repo.user, side.rev) : base;
  return draftOf(side.name, side.settings, base, series ? await applySeries(repo, start, series) : [start]);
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
      `The patch names base-commit ${named}, which this repository lacks. Fetch it, or choose another with --base.`,
    );
  }
  const rev = request.rev ?? request.extraSides?.find((side) => side.rev)?.rev;
  if (!rev && (series.length > 0 || request.noise || request.extraSides?.length)) {
    return { base: await requireCommit(repo.user, 'HEAD') };
  }
  return defaultBase(repo.user, rev ?? 'HEAD');
}

async function applySeries(repo: Repository, base: Step, series: Series): Promise<Step[]> {
  const steps: Step[] = [];
  for (const { name, diff = '', subject } of series.patches) {
    const tree = await applyDiff(repo, (steps.at(-1) ?? base).tree, name, Buffer.from(diff, 'latin1'));
    steps.push({ tree, subject: subject || name });
  }
  return steps;
}

/** The commits from the base to the revision or to the working tree, which is the last step if it differs. */
async function historySteps(repo: Repository, base: Commit, { rev }: Request): Promise<Step[]> {
  const tip = await requireCommit(repo.user, rev ?? 'HEAD');
  const last = isCfbotMerge(tip, rev ?? '') ? tip.parents[1] : tip.commit;
  const steps: Step[] = await listCommits(repo.user, [
    '--reverse',
    '--first-parent',
    `${base.commit}..${last}`,
  ]);
  if (steps.at(-1)?.tree !== tip.tree && (steps.length > 0 || tip.tree !== base.tree)) steps.push(tip);
  const tree = rev ? tip.tree : await snapshotWorkingTree(repo);
  if (tree !== tip.tree) steps.push({ tree, subject: 'Uncommitted changes' });
  return steps.length > 0 ? steps : [tip];
}

async function draftRecipe(repo: Repository, recipe: Recipe, request: Request): Promise<Drafts> {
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
