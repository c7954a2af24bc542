import { control } from '../model/controls';
import { InputError } from '../model/errors';
import type { Git } from './repository';

export interface Commit {
  commit: string;
  tree: string;
  subject: string;
  parents: string[];
}

export async function findCommit(git: Git, rev: string): Promise<Commit | undefined> {
  const id = await revParse(git, `${rev}^{commit}`);
  return id ? (await listCommits(git, ['--no-walk', id]))[0] : undefined;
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
  const name = await revParse(git, rev, '--abbrev-ref');
  if (isCfbotMerge(tip, name ?? rev)) {
    return {
      base: await requireCommit(git, `${tip.commit}^`),
      reason: 'the first parent of the cfbot merge',
    };
  }
  const upstream = await revParse(git, `${name ?? rev}@{upstream}`, '--abbrev-ref');
  // An upstream of the same name is the author's own pushed copy, which holds the patch.
  const isOwnCopy = upstream?.endsWith(`/${name}`) && !/^(master|main|REL_\w+)$/.test(name ?? '');
  for (const lines of [upstream && !isOwnCopy ? [upstream] : [], await listMainLines(git)]) {
    if (lines.length === 0) continue;
    // Given several, git finds the one that `tip` left last.
    const { ok, stdout } = await git.attempt(['merge-base', tip.commit, ...lines]);
    if (!ok) continue;
    const [nearest] = lines.length > 1 ? await listMainLines(git, `--contains=${stdout}`) : lines;
    const reason = `the merge base with ${nearest?.replace(/^refs\/\w+\//, '')}`;
    return { base: await requireCommit(git, stdout), reason };
  }
  if (rev === 'HEAD' && (name === 'HEAD' || (await listCommits(git, ['-2', tip.commit])).length === 1)) {
    return { base: tip, reason: 'HEAD, for want of a merge base with an upstream or master' };
  }
  throw new InputError(
    `${name ?? rev} has no merge base with an upstream, master or a release here; a shallow clone may lack it. ` +
      `Name the base with ${control('--base')}.`,
  );
}

/** The branches that patches are written for, then the release tags. */
async function listMainLines(git: Git, ...filter: string[]): Promise<string[]> {
  const list = async (patterns: string[]): Promise<string[]> =>
    (await git.text(['for-each-ref', '--format=%(refname)', ...filter, ...patterns]))
      .split('\n')
      .filter(Boolean);
  const onAll = (branch: string): string[] =>
    ['heads', 'remotes/origin', 'remotes/upstream'].map((place) => `refs/${place}/${branch}`);
  const master = await list(onAll('master'));
  return [
    ...(master.length > 0 ? master : await list(onAll('main'))),
    ...(await list(['refs/heads/REL*_STABLE', 'refs/remotes/*/REL*_STABLE', 'refs/tags/REL_[0-9]*'])),
  ];
}

async function revParse(git: Git, rev: string, ...options: string[]): Promise<string | undefined> {
  const { ok, stdout } = await git.attempt(['rev-parse', '--verify', ...options, '--end-of-options', rev]);
  return ok && stdout ? stdout : undefined;
}
