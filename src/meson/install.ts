import { cpSync, mkdirSync, realpathSync, symlinkSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import path from 'node:path';
import * as z from 'zod';
import { RunError } from '../model/errors';
import { isWithin } from '../system/files';
import { readWithin } from '../system/guarded-files';
import { PREFIX } from './configuration';

/** Something that `meson install` would copy. `target` is ninja's name for it, if it has to be built. */
export interface Artifact {
  source: string;
  destination: string;
  target?: string;
}

// The server with all its modules and the JIT's bitcode, and the clients that we run. The other programs are built on demand.
const NEEDED =
  /^(bin\/(postgres|initdb|psql|pgbench)|lib\/(?!libecpg|libpgtypes)[^/]+\.so(\.[\d.]+)?|lib\/.+\.bc|share\/(?!doc|man).+)$/;

export function listArtifacts(buildFolder: string, hasPrograms = false): Artifact[] {
  const text = readWithin(
    [buildFolder],
    path.join(buildFolder, 'meson-info', 'intro-installed.json'),
  ).toString();
  return Object.entries(z.record(z.string(), z.string()).parse(JSON.parse(text)))
    .map(([source, installed]) => ({
      source,
      destination: path.relative(PREFIX, installed),
      target: source.startsWith(`${buildFolder}/`) ? path.relative(buildFolder, source) : undefined,
    }))
    .filter(
      ({ source, destination }) =>
        path.isAbsolute(source) &&
        (NEEDED.test(destination) || (hasPrograms && /^bin\/(?!ecpg)/.test(destination))),
    );
}

/** `meson install` insists on building everything, so we copy by its list. The thread pool would double the cost. */
export function installArtifacts(
  { buildFolder, artifacts }: { buildFolder: string; artifacts: readonly Artifact[] },
  folder: string,
): void {
  // The list is the patch's, and we can read what its build cannot.
  function requireOwn(source: string): boolean {
    const real = realpathSync(source);
    if (isWithin(path.dirname(buildFolder), real)) return true;
    throw new RunError(`The build installs ${real}, which is outside its source and build folders.`);
  }
  for (const { source, destination } of artifacts) {
    const target = path.join(folder, destination);
    mkdirSync(path.dirname(target), { recursive: true });
    cpSync(source, target, { recursive: true, dereference: true, filter: requireOwn });
    const soname = /^(.*\.so\.\d+)\.\d+$/.exec(target)?.[1];
    if (soname) symlinkSync(path.basename(target), soname);
  }
}

/** The files whose code runs in the server. */
export async function serverBinaries(folder: string): Promise<string[]> {
  const modules = (await readdir(path.join(folder, 'lib'))).filter((name) => name.endsWith('.so')).sort();
  return [path.join(folder, 'bin', 'postgres'), ...modules.map((name) => path.join(folder, 'lib', name))];
}
