import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { xdgCache, xdgData } from 'xdg-basedir';

export interface Home {
  /** All of it can be made again. */
  cache: string;
  runs: string;
}

export function findHome(override: string | undefined = process.env.PATCHBENCH_HOME): Home {
  if (override) return { cache: path.resolve(override, 'cache'), runs: path.resolve(override, 'runs') };
  return {
    cache: path.join(xdgCache ?? '', 'patchbench'),
    runs: path.join(xdgData ?? '', 'patchbench', 'runs'),
  };
}

/** A file shipped with Patchbench, whether we run from a bundle or from the source. */
export function packageFile(...parts: string[]): string {
  let folder = path.dirname(fileURLToPath(import.meta.url));
  while (!existsSync(path.join(folder, 'package.json')) && folder !== '/') folder = path.dirname(folder);
  return path.join(folder, ...parts);
}

export function packageVersion(): string {
  return (JSON.parse(readFileSync(packageFile('package.json'), 'utf8')) as { version: string }).version;
}
