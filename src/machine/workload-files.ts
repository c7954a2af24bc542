/** The files outside its cluster that a workload uses. */
import { mkdir, mkdtemp, readFile, realpath, symlink } from 'node:fs/promises';
import path from 'node:path';
import { unique } from '../model/collections';
import { giveTo } from '../system/account';
import { hashOf, isWithin, listFolder, remove } from '../system/files';
import { readWithin, writeWithin } from '../system/guarded-files';
import { isInSystem } from '../system/open-sandbox';
import type { Account } from '../system/processes';
import { mayBeReadBy, ownFolderOf } from '../system/readable-files';
import { outsidePath, type Sandbox } from '../system/sandbox';
import type { Workload } from '../workload/parse';

type Source = Pick<Workload, 'path' | 'text' | 'files'>;

export interface WorkloadFiles {
  /** From now on, sandboxes show those that it or its variables' `values` name, if it may read them. */
  admit(workload: Source, values: string[]): Promise<void>;
  /** Where its relative paths start. */
  folderOf(workload: Source): Promise<string>;
  /** For a \copy that we send ourselves, and that may read no more than psql could. */
  readFor(workload: Source, name: string): Promise<Buffer>;
}

/** Folders are made under `parent`. `sandbox` is added to. No workload may name a file in `hidden`. */
export function workloadFiles(
  parent: string,
  account: Account | undefined,
  sandbox: Sandbox | undefined,
  hidden: string[],
): WorkloadFiles {
  const admitted: Record<string, string[]> = {};
  const folders: Record<string, Promise<string>> = {};
  const keyOf = ({ path: file, text, files }: Source): string => hashOf(file, text, files);

  /** In a sandbox it has a stand-in for its own folder, which it can write. */
  async function folderOf(workload: Source): Promise<string> {
    if (!sandbox && workload.path) return path.dirname(workload.path);
    const key = keyOf(workload);
    const linked = admitted[key] ?? [];
    return (folders[`${key} ${linked.length}`] ??= makeStandIn(workload, linked));
  }
  async function makeStandIn({ path: file, files = {} }: Source, linked: string[]): Promise<string> {
    const root = await mkdtemp(path.join(parent, 'files-'));
    // At the same depth, so that a name with ../ in it leads to the right place.
    const own = path.dirname(path.resolve('/', file ?? 'a/b/c/workload'));
    await mkdir(path.join(root, own), { recursive: true });
    const stored = new Map(Object.entries(files).map(([name, text]) => [path.resolve(own, name), text]));
    for (const [name, text] of stored) writeWithin(root, path.join(root, name), text);
    for (const name of linked.filter((each) => !stored.has(each))) {
      await mkdir(path.dirname(path.join(root, name)), { recursive: true });
      await symlink(name, path.join(root, name));
    }
    await giveTo(account, root);
    sandbox?.writes.push(root);
    return path.join(root, own);
  }
  return {
    folderOf,
    async admit(workload, values) {
      if (!sandbox) return;
      const found = await readableFiles(workload, values, hidden);
      admitted[keyOf(workload)] = unique([...(admitted[keyOf(workload)] ?? []), ...found]);
      for (const file of found) await show(file, sandbox);
    },
    async readFor(workload, name) {
      const file = path.resolve(await folderOf(workload), name);
      if (!sandbox) return readFile(file);
      return readWithin([...sandbox.reads, ...(admitted[keyOf(workload)] ?? [])], outsidePath(sandbox, file));
    },
  };
}

async function show(file: string, sandbox: Sandbox): Promise<void> {
  const { reads, tmp } = sandbox;
  const isShown = (each: string): boolean =>
    isInSystem(sandbox, each) || reads.some((one) => isWithin(one, each));
  // A link in a folder that is shown is there already, and lacks only its target.
  const wanted = isShown(file) ? await realpath(file) : file;
  if (isShown(wanted)) return;
  // An earlier workload may have left a link where the mount point is to be.
  const top = /^\/tmp\/([^/]+)/.exec(wanted)?.[1];
  if (tmp && top) await remove(path.join(tmp, top));
  reads.push(wanted);
}

/** Those that it names and may read, by the full paths that it gives them. */
export async function readableFiles(workload: Source, values: string[], hidden: string[]): Promise<string[]> {
  const folder = ownFolderOf(workload);
  const firstParts = new Set(['', ...(folder ? ['.', '..', ...(await listFolder(folder))] : [])]);
  const named = [...values, ...namesIn([workload.text, ...Object.values(workload.files ?? {})].join('\n'))]
    .filter((name) => name.length > 1 && firstParts.has(name.split('/')[0] ?? ''))
    .map((name) => path.resolve(folder ?? '/', name));
  return named.length > 0 ? unique(named).filter(mayBeReadBy(workload, hidden)) : [];
}

/** A word or a quoted text, after what may show that the workload writes it. */
const NAME = /(\bto\s+|\\(?:o|out|gx?|w)\s+|>\s*)?(?:'([^'\n]{1,300})'|([\p{L}\p{N}_./+~@%-]+))/giu;

/** Not those that it writes: one that an earlier run left would be in the way. */
function namesIn(text: string): string[] {
  const [named, written] = [new Set<string>(), new Set<string>()];
  function scan(part: string): void {
    for (const [, writes, quoted, word] of part.matchAll(NAME)) {
      (writes ? written : named).add(quoted ?? word ?? '');
      if (quoted) scan(quoted);
    }
  }
  scan(text);
  return [...named].filter((name) => !written.has(name));
}
