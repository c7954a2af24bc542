/** The sides of a CommitFest entry. */
import { realpath, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { noBranch, openCfbot } from '../git/cfbot';
import { diffTrees } from '../git/changes';
import { openFetched } from '../git/fetched';
import { findRepositoryRoot, gitIn, type Repository } from '../git/repository';
import { entryNumber, type Entry } from '../model/commitfest';
import { control } from '../model/controls';
import { InputError } from '../model/errors';
import { plural } from '../model/format';
import type { Plan } from '../model/plan';
import type { Request } from '../model/request';
import { dataFolder, findHome } from '../system/paths';
import { resolveSides, type ResolvedSides } from './sides';

/** cfbot makes each branch anew well within this, unless its patches have stopped applying. */
const STALE_DAYS = 7;

/** With the entry in place of its number, and with our own repository where the user is in no checkout. */
export async function withEntry(request: Request, signal?: AbortSignal): Promise<Request> {
  const { commitfest, patches = [], rev, recipe, example, noise } = request;
  if (commitfest === undefined) return request;
  if (patches.length > 0 || rev || recipe || example || noise) {
    throw new InputError('A CommitFest entry is the patch. Leave out any other patch, revision or recipe.');
  }
  const entry =
    typeof commitfest === 'string' ? await fetchEntry(entryNumber(commitfest), signal) : commitfest;
  return { ...request, commitfest: entry, repo: await checkoutOrOurs(request.repo) };
}

export async function checkoutOrOurs(repo: string): Promise<string> {
  return repo === '.' ? findRepositoryRoot(repo).catch(async () => (await openFetched()).folder) : repo;
}

async function fetchEntry(number: number, signal?: AbortSignal): Promise<Entry> {
  const cfbot = await openCfbot(signal);
  if ((await cfbot.list([number])).length === 0) throw noBranch(number);
  await cfbot.fetch([number]);
  return cfbot.read(number);
}

/** Against the base that cfbot applied it to, unless the request names another. */
export async function resolveEntry(repo: Repository, request: Request, entry: Entry): Promise<ResolvedSides> {
  const { git } = await openFetched(repo.signal);
  const isOnItsOwn = (request.base ?? entry.base) === entry.base;
  if (!isOnItsOwn && request.eachCommit) {
    throw new InputError(`An entry's commits are on cfbot's base. Leave out ${control('--base')}.`);
  }
  const file = path.join(repo.storeFolder, `cf-${entry.number}.patch`);
  if (!isOnItsOwn) await writeFile(file, await diffTrees(repo, entry.base, entry.tip));
  // Only our own repository knows where the history that we fetched is cut off.
  const resolved = await (isOnItsOwn
    ? resolveSides({ ...repo, user: git }, { ...request, base: entry.base, rev: entry.tip })
    : resolveSides(repo, { ...request, patches: [file] }));
  for (const side of resolved.sides.filter(({ name }) => name === 'patch')) side.subject = entry.subject;

  const days = Math.floor((Date.now() / 1000 - entry.madeAt) / 86_400);
  if (days > STALE_DAYS) {
    resolved.notes.push(
      `cfbot last made this branch ${plural(days, 'day')} ago. The entry may be closed, or have a newer version that does not apply.`,
    );
  }
  return resolved;
}

/** Then it is built as a stranger's code is. */
export async function isBaseFetched(
  repo: Repository,
  { sides: [base], common }: Pick<Plan, 'sides' | 'common'>,
): Promise<boolean> {
  const { ok } = await gitIn(repo.root).attempt(['cat-file', '-e', common?.tree ?? base.tree]);
  return !ok || repo.root === (await realpath(dataFolder(findHome(), 'fetched')).catch(() => ''));
}
