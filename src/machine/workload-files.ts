/** The files outside its cluster that a workload may read. It may be a stranger's, so naming one is not enough. */
import { readFileSync, realpathSync, statSync } from 'node:fs';
import { mkdir, mkdtemp, symlink } from 'node:fs/promises';
import path from 'node:path';
import { unique } from '../model/collections';
import { giveTo } from '../system/account';
import { isWithin, listFolder, remove } from '../system/files';
import { writeWithin } from '../system/guarded-files';
import { existing, homeFolders } from '../system/open-sandbox';
import type { Sandbox } from '../system/sandbox';
import type { Workload } from '../workload/parse';

type Source = Pick<Workload, 'path' | 'text' | 'files'>;

/** A word or a quoted text, after what may show that the workload writes it. */
const NAME = /(\bto\s+|\\(?:o|out|gx?|w)\s+|>\s*)?(?:'([^'\n]{1,300})'|([\p{L}\p{N}_./+~@%-]+))/giu;

/**
 * Makes a folder under `parent` that stands in for the workload's own, and that it can write. The files that it
 * may read are linked there, and added to `sandbox`. `hidden` are folders whose files no absolute path may name.
 */
export async function furnishFolder(
  workload: Source,
  parent: string,
  sandbox: Sandbox,
  hidden: string[],
): Promise<string> {
  const root = await mkdtemp(path.join(parent, 'files-'));
  // At the same depth, so that a name with ../ in it leads to the right place.
  const own = path.dirname(path.resolve('/', workload.path ?? 'a/b/c/workload'));
  await mkdir(path.join(root, own), { recursive: true });
  const attached = Object.entries(workload.files ?? {}).filter(([name]) => !path.isAbsolute(name));
  for (const [name, content] of attached) {
    writeWithin(root, path.join(root, path.resolve(own, name)), content);
  }

  for (const [file, real] of await readableFiles(workload, sandbox, hidden)) {
    if (!attached.some(([name]) => path.resolve(own, name) === file)) {
      await mkdir(path.dirname(path.join(root, file)), { recursive: true });
      await symlink(real, path.join(root, file));
    }
    for (const each of unique([file, real])) await show(each, sandbox);
  }
  await giveTo(sandbox.account, root);
  sandbox.writes.push(root);
  return path.join(root, own);
}

async function show(file: string, { reads, tmp }: Sandbox): Promise<void> {
  if (reads.some((each) => isWithin(each, file))) return;
  // An earlier workload may have left a link where the mount point is to be.
  const top = /^\/tmp\/([^/]+)/.exec(file)?.[1];
  if (tmp && top) await remove(path.join(tmp, top));
  reads.push(file);
}

/** Each by the full path that the workload gives it, and by its real one. */
export async function readableFiles(
  workload: Source,
  { reads }: Pick<Sandbox, 'reads'>,
  hidden: string[],
): Promise<[string, string][]> {
  const folder = folderOf(workload);
  const homes = homeFolders();
  const beside = existing(folder ? [folder] : []).find((real) => !homes.some((home) => isWithin(real, home)));
  const closed = [...homes, ...existing(hidden), '/proc', '/sys', '/run', '/dev'];
  const isAllowed = (real: string): boolean =>
    reads.some((each) => isWithin(each, real)) ||
    (!!beside && isWithin(beside, real) && !/(^|\/)\./.test(path.relative(beside, real))) ||
    (!closed.some((each) => isWithin(each, real)) && isPublic(real));

  const firstParts = new Set(['', ...(folder ? ['.', '..', ...(await listFolder(folder))] : [])]);
  const named = namesIn([workload.text, ...Object.values(workload.files ?? {})].join('\n'))
    .filter((name) => firstParts.has(name.split('/')[0] ?? ''))
    .map((name) => path.resolve(folder ?? '/', name));
  return unique(named).flatMap((file) =>
    existing([file])
      .filter((real) => statSync(real).isFile() && isAllowed(real))
      .map((real): [string, string] => [file, real]),
  );
}

/** An imported run can claim any path for its workload. */
function folderOf({ path: file, text }: Source): string | undefined {
  const [real] = existing(file ? [file] : []);
  if (!file || !real || !statSync(real).isFile()) return undefined;
  return file.endsWith('.sql') || readFileSync(real, 'utf8') === text ? path.dirname(file) : undefined;
}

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

/** Every account of the machine can read it. */
function isPublic(real: string): boolean {
  const isOpen = (folder: string): boolean =>
    (statSync(folder).mode & 0o1) !== 0 && (folder === '/' || isOpen(path.dirname(folder)));
  return (statSync(real).mode & 0o4) !== 0 && isOpen(path.dirname(realpathSync(real)));
}
