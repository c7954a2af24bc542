import { existsSync, readFileSync } from 'node:fs';
import { access, constants, mkdir, realpath } from 'node:fs/promises';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { xdgCache, xdgData } from 'xdg-basedir';
import { control } from '../model/controls';
import { hasCode, InputError, messageOf, RunError } from '../model/errors';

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

/** Beside the runs, for what else cannot be made again at will. */
export function dataFolder({ runs }: Home, name: 'fetched' | 'sweep'): string {
  return path.join(path.dirname(runs), name);
}

/** Before anything is stored or built there. */
export async function makeHome(home: Home): Promise<void> {
  for (const folder of [home.runs, home.cache]) {
    try {
      await mkdir(folder, { recursive: true });
      await access(folder, constants.W_OK);
    } catch (error) {
      throw cannotWrite(folder, error);
    }
  }
  // They would end up in meson's, ninja's and the linker's files, and in search paths.
  const real = await realpath(home.cache);
  const [odd] = /[$"\\:\n]/.exec(real) ?? [];
  if (!odd) return;
  throw new InputError(
    `PostgreSQL cannot be built under ${real}, whose path has a ${odd === '\n' ? 'line break' : odd}. Name another folder with ${control('PATCHBENCH_HOME')}.`,
  );
}

export function cannotWrite(folder: string, error: unknown): RunError {
  const [cause, remedy] = hasCode(error, 'ENOSPC', 'EDQUOT')
    ? ['its disk is full', 'Free some space']
    : [messageOf(error), 'Make it a folder that you can write in'];
  return new RunError(
    `Nothing can be saved in ${folder}: ${cause}. ${remedy}, or name another with ${control('PATCHBENCH_HOME')}.`,
  );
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
