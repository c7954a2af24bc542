/**
 * Files in folders that a sandbox can write. We have more rights than it has, so we must not follow its links
 * out of them. Each check is made on what is already open, since the sandbox may be running meanwhile.
 */
import fs from 'node:fs';
import path from 'node:path';
import { RunError } from '../model/errors';
import { isWithin } from './files';

const O_PATH = 0o10000000;
const { O_CREAT, O_EXCL, O_WRONLY } = fs.constants;

/** `path` leads to the same thing for as long as this is held, whatever is renamed. */
export function holdWithin(folders: readonly string[], file: string): Disposable & { path: string } {
  const fd = fs.openSync(file, O_PATH);
  const held = { path: `/proc/self/fd/${fd}`, [Symbol.dispose]: () => fs.closeSync(fd) };
  const real = fs.readlinkSync(held.path);
  const isInside = (folder: string): boolean =>
    isWithin(folder, real) || (fs.existsSync(folder) && isWithin(fs.realpathSync(folder), real));
  if (folders.some(isInside)) return held;
  held[Symbol.dispose]();
  throw new RunError(`Permission denied: ${file} leads outside the folders of the sandbox.`);
}

export function readWithin(folders: readonly string[], file: string): Buffer {
  using held = holdWithin(folders, file);
  // Opening a named pipe would wait for ever.
  if (!fs.statSync(held.path).isFile()) throw new RunError(`${file} is not a plain file.`);
  return fs.readFileSync(held.path);
}

/** Nothing for a file that is not there, or may not be read. */
export function readIfWithin(folders: readonly string[], file: string): Buffer | undefined {
  try {
    return readWithin(folders, file);
  } catch {
    return undefined;
  }
}

/** Makes the folders that lead to it. They and the file get the owner of `root`. Without content, it is removed. */
export function writeWithin(root: string, file: string, content: string | Buffer | undefined): void {
  const { uid, gid } = fs.statSync(root);
  function descend(folder: string, [name = '', ...rest]: string[]): void {
    using held = holdWithin([root], folder);
    const entry = path.join(held.path, name);
    if (rest.length > 0) {
      if (!fs.existsSync(entry)) {
        fs.mkdirSync(entry);
        fs.lchownSync(entry, uid, gid);
      }
      return descend(entry, rest);
    }
    if (fs.lstatSync(entry, { throwIfNoEntry: false })) fs.unlinkSync(entry);
    if (content === undefined) return;
    const fd = fs.openSync(entry, O_WRONLY | O_CREAT | O_EXCL);
    try {
      fs.fchownSync(fd, uid, gid);
      fs.writeFileSync(fd, content);
    } finally {
      fs.closeSync(fd);
    }
  }
  descend(root, path.relative(root, file).split('/'));
}
