import { isUtf8 } from 'node:buffer';
import { writeFile } from 'node:fs/promises';
import path from 'node:path';
import type { Change } from '../model/plan';
import type { Repository } from './git';
import { classifyHunks, type Range } from './hunks';

/** File contents by blob id. */
export type Blobs = Map<string, Buffer>;

/** A diff that gives exactly `tree` again, and that JSON can hold. */
export async function diffTrees(repo: Repository, baseTree: string, tree: string): Promise<string> {
  const args = ['diff-tree', '--patch', '--binary', '--find-renames', baseTree, tree];
  const diff = await repo.store.bytes(args);
  if (isUtf8(diff)) return diff.toString();
  // Files in another encoding survive only as binary patches, which are ASCII.
  const attributes = path.join(repo.storeFolder, 'all-binary');
  await writeFile(attributes, '* -diff\n');
  return (await repo.store.bytes(['-c', `core.attributesFile=${attributes}`, ...args])).toString();
}

/** The changed files and their hunks. Both versions of each are added to `blobs`. */
export async function listChanges(
  repo: Repository,
  baseTree: string,
  tree: string,
  blobs: Blobs,
): Promise<Change[]> {
  const fields = (await repo.store.text(['diff-tree', '-r', '-z', '--find-renames', baseTree, tree])).split(
    '\0',
  );
  const ranges = await rangesByBlobs(repo, baseTree, tree);
  const read = async (blob: string | undefined): Promise<string> => {
    if (!blob) return '';
    const content = blobs.get(blob) ?? (await repo.store.bytes(['cat-file', 'blob', blob]));
    blobs.set(blob, content);
    return content.toString();
  };

  const changes: Change[] = [];
  for (let at = 0; at < fields.length - 1;) {
    const [oldMode = '', newMode = '', oldId = '', newId = '', status = ''] = (fields[at++] ?? '')
      .slice(1)
      .split(' ');
    const oldPath = fields[at++] ?? '';
    const newPath = status.startsWith('R') ? (fields[at++] ?? '') : oldPath;
    const isFile = (mode: string): boolean => /^1[02]/.test(mode);
    const [oldBlob, newBlob] = [isFile(oldMode) ? oldId : undefined, isFile(newMode) ? newId : undefined];
    // A binary file, a rename or a change of mode has no hunk, but must still be listed.
    const found = ranges.get(`${oldId}..${newId}`) ?? [];
    const whole = found.length > 0 ? found : [{ oldStart: 0, oldCount: 0, newStart: 0, newCount: 0 }];
    const hunks = await classifyHunks(newPath, whole, await read(oldBlob), await read(newBlob));
    changes.push({ path: newPath, oldPath, oldBlob, newBlob, hunks });
  }
  return changes;
}

async function rangesByBlobs(
  repo: Repository,
  baseTree: string,
  tree: string,
): Promise<Map<string, Range[]>> {
  const diff = await repo.store.text(['diff-tree', '-U0', '--full-index', '--find-renames', baseTree, tree]);
  const ranges = new Map<string, Range[]>();
  let current: Range[] = [];
  for (const match of diff.matchAll(/^index (\S+)|^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/gm)) {
    const [, blobs, oldStart, oldCount = 1, newStart, newCount = 1] = match;
    if (blobs) ranges.set(blobs, (current = []));
    else
      current.push({
        oldStart: Number(oldStart),
        oldCount: Number(oldCount),
        newStart: Number(newStart),
        newCount: Number(newCount),
      });
  }
  return ranges;
}
