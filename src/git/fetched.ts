/** A repository of our own, for trees that are not in the user's: CommitFest entries, and bases that were sent here. */
import { mkdir } from 'node:fs/promises';
import { exists } from '../system/files';
import { cannotWrite, dataFolder, findHome } from '../system/paths';
import { gitIn, type Git } from './repository';

export interface Fetched {
  /** It has nothing checked out. */
  folder: string;
  git: Git;
}

export async function openFetched(signal?: AbortSignal): Promise<Fetched> {
  const folder = dataFolder(findHome(), 'fetched');
  await mkdir(folder, { recursive: true }).catch((error: unknown) =>
    Promise.reject(cannotWrite(folder, error)),
  );
  const git = gitIn(folder, {}, signal);
  if (!(await exists(`${folder}/.git/objects`))) await git.text(['init', '--quiet', '--template=']);
  return { folder, git };
}

/** So that git does not collect it while a stored run may still need it. */
export async function keep({ git }: Fetched, object: string): Promise<void> {
  await git.text(['update-ref', `refs/kept/${object}`, object]);
}

export async function listKept({ git }: Fetched): Promise<string[]> {
  return (await git.text(['for-each-ref', '--format=%(objectname)', 'refs/kept']))
    .split('\n')
    .filter(Boolean);
}
