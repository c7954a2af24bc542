/** Which of the machine's files a workload may read. It may be a stranger's, so naming one is not enough. */
import { readFileSync, statSync } from 'node:fs';
import path from 'node:path';
import { isWithin } from './files';
import { existing, homeFolders, sharedFolders } from './open-sandbox';

interface Source {
  path?: string;
  text: string;
}

/** Gives a test of whether a path leads to a plain file that it may read. Those in `hidden` must be beside it. */
export function mayBeReadBy(workload: Source, hidden: string[] = []): (file: string) => boolean {
  const [homes, shared] = [homeFolders(), sharedFolders()];
  // A home folder, or one such as /tmp, has much besides what came with the workload.
  const beside = existing([ownFolderOf(workload) ?? '']).find(
    (real) => !homes.some((home) => isWithin(real, home)) && !(statSync(real).mode & 0o1000),
  );
  const closed = [...homes, ...existing(hidden), '/proc', '/sys', '/run', '/dev'];
  const isAllowed = (real: string): boolean =>
    shared.some((each) => isWithin(each, real)) ||
    (!!beside && isWithin(beside, real) && !/(^|\/)\./.test(path.relative(beside, real))) ||
    (!closed.some((each) => isWithin(each, real)) && isPublic(real));
  return (file) => existing([file]).some((real) => statSync(real).isFile() && isAllowed(real));
}

/** An imported run can claim any path for its workload. */
export function ownFolderOf({ path: file, text }: Source): string | undefined {
  if (!file || !existing([file]).some((real) => statSync(real).isFile())) return undefined;
  return file.endsWith('.sql') || readFileSync(file, 'utf8') === text ? path.dirname(file) : undefined;
}

/** Every account of the machine can read it. */
function isPublic(real: string): boolean {
  const isOpen = (folder: string): boolean =>
    (statSync(folder).mode & 0o1) !== 0 && (folder === '/' || isOpen(path.dirname(folder)));
  return (statSync(real).mode & 0o4) !== 0 && isOpen(path.dirname(real));
}
