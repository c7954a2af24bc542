import { copyFile, stat, utimes } from 'node:fs/promises';
import path from 'node:path';
import { InputError } from '../model/errors';
import { exists } from '../system/files';
import type { Repository } from './git';

/** The tree that `git add -A` would stage, made in a copy of the index. */
export async function snapshotWorkingTree(repo: Repository): Promise<string> {
  const original = path.resolve(repo.root, await repo.user.text(['rev-parse', '--git-path', 'index']));
  const copy = path.join(repo.storeFolder, 'working-index');
  if (await exists(original)) {
    const { atime, mtimeMs } = await stat(original);
    await copyFile(original, copy);
    // Git rereads files that are as new as the index. A later time would hide an edit made in that instant.
    await utimes(copy, atime, Math.floor(mtimeMs / 1000));
  }
  const git = (args: string[], input?: string): Promise<string> =>
    repo.user.text(
      [
        '-c',
        'core.splitIndex=false',
        '-c',
        'core.fsmonitor=false',
        '-c',
        'core.hooksPath=/dev/null',
        ...args,
      ],
      { env: { ...repo.redirection, GIT_INDEX_FILE: copy }, input },
    );

  const entries = (await git(['ls-files', '-v', '-z'])).split('\0');
  const tagged = (tag: RegExp): string[] =>
    entries.filter((entry) => tag.test(entry)).map((entry) => entry.slice(2));
  const [conflict] = tagged(/^M/);
  if (conflict) throw new InputError(`${conflict} has an unresolved conflict. Resolve it, or use --rev.`);

  // Either flag hides an edit from git, but not from the user's compiler.
  const skipped: string[] = [];
  for (const file of tagged(/^S/i)) if (await exists(path.join(repo.root, file))) skipped.push(file);
  const flagged = { '--no-assume-unchanged': tagged(/^[a-z]/), '--no-skip-worktree': skipped };
  for (const [flag, files] of Object.entries(flagged)) {
    if (files.length > 0) await git(['update-index', flag, '-z', '--stdin'], files.join('\0'));
  }
  await git(['add', '--all']);
  return git(['write-tree']);
}
