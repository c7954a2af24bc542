import { InputError } from '../model/errors';
import type { Git } from './git';

export interface Commit {
  commit: string;
  tree: string;
  subject: string;
  parents: string[];
}

export async function findCommit(git: Git, rev: string): Promise<Commit | undefined> {
  const found = await git.attempt([
    'rev-parse',
    '--verify',
    '--quiet',
    '--end-of-options',
    `${rev}^{commit}`,
  ]);
  return found.ok ? (await listCommits(git, ['-1', found.stdout]))[0] : undefined;
}

export async function requireCommit(git: Git, rev: string): Promise<Commit> {
  const commit = await findCommit(git, rev);
  if (commit) return commit;
  throw new InputError(`The repository has no commit "${rev}". Check the name, or fetch it.`);
}

export async function listCommits(git: Git, range: string[]): Promise<Commit[]> {
  const log = await git.text(['log', '--no-show-signature', '--format=%H%x00%T%x00%P%x00%s', ...range, '--']);
  return log
    .split('\n')
    .filter(Boolean)
    .map((line) => {
      const [commit = '', tree = '', parents = '', subject = ''] = line.split('\0');
      return { commit, tree, subject, parents: parents.split(' ').filter(Boolean) };
    });
}

/** A cfbot branch ends in a merge of the series into the base, which is its first parent. */
export function isCfbotMerge(commit: Commit, name: string): boolean {
  return commit.parents.length === 2 && (/^\[CF[ \d]/.test(commit.subject) || /(^|\/)cf\/\d+$/.test(name));
}

/** Where `rev` left the line it is meant for, and how we know. */
export async function defaultBase(git: Git, rev: string): Promise<{ base: Commit; reason: string }> {
  const tip = await requireCommit(git, rev);
  const name = await shortName(git, rev);
  if (isCfbotMerge(tip, name ?? rev)) {
    return {
      base: await requireCommit(git, `${tip.commit}^`),
      reason: 'the first parent of the cfbot merge',
    };
  }
  const upstream = await shortName(git, `${name ?? rev}@{upstream}`);
  // An upstream of the same name is the author's own pushed copy, which holds the patch.
  const isOwnCopy = upstream?.endsWith(`/${name}`) && !/^(master|main|REL_\w+)$/.test(name ?? '');
  const choices = [upstream && !isOwnCopy ? [upstream] : [], ...['master', 'main'].map(withRemotes)];
  for (const names of choices) {
    const known: string[] = [];
    for (const candidate of names) if (await findCommit(git, candidate)) known.push(candidate);
    if (known.length === 0) continue;
    const { ok, stdout } = await git.attempt(['merge-base', tip.commit, ...known]);
    if (ok) {
      return { base: await requireCommit(git, stdout), reason: `the merge base with ${known.join(' or ')}` };
    }
  }
  if (rev === 'HEAD' && (name === 'HEAD' || (await listCommits(git, ['-2', tip.commit])).length === 1)) {
    return { base: tip, reason: 'HEAD, for want of a merge base with an upstream or master' };
  }
  throw new InputError(
    `${name ?? rev} has no merge base with an upstream or master here; a shallow clone may lack it. ` +
      'Name the base with --base.',
  );
}

function withRemotes(branch: string): string[] {
  return [branch, `origin/${branch}`, `upstream/${branch}`];
}

async function shortName(git: Git, rev: string): Promise<string | undefined> {
  const { ok, stdout } = await git.attempt([
    'rev-parse',
    '--verify',
    '--abbrev-ref',
    '--end-of-options',
    rev,
  ]);
  return ok && stdout ? stdout : undefined;
}
