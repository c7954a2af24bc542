import { execFileSync } from 'node:child_process';
import { git } from './git';

/** Makes the branch cf/N in `repo` as cfbot does, with one commit for each of `changes`, which edit the checkout. */
export function pushEntry(repo, number, changes, { base = 'master', title = `Entry ${number}`, date } = {}) {
  git(repo, 'checkout', '--quiet', '--detach', base);
  for (const [index, change] of [changes].flat().entries()) {
    change();
    git(repo, 'add', '--all');
    git(repo, 'commit', '--quiet', '--message', `Part ${index + 1}`);
  }
  const identity = ['-c', 'user.name=Test', '-c', 'user.email=test@example.invalid'];
  const merge = execFileSync(
    'git',
    [...identity, 'commit-tree', '-p', base, '-p', 'HEAD', '-m', `[CF ${number}] ${title}`, 'HEAD^{tree}'],
    {
      cwd: repo,
      env: { ...process.env, ...(date && { GIT_COMMITTER_DATE: date }) },
    },
  );
  git(repo, 'update-ref', `refs/heads/cf/${number}`, String(merge).trim());
  git(repo, 'checkout', '--quiet', 'master');
}
