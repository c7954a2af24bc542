import { InputError } from '../model/errors';
import { hashOf } from '../system/files';
import type { Toolchain } from './toolchain';

export const PREFIX = '/usr/local/pgsql';

/** What meson is told, for one tree. */
export interface Configuration {
  options: string[];
  /** A build folder serves all trees with the same key. */
  key: string;
}

/** The tree's own meson.build and options file. */
export interface MesonFiles {
  project: string;
  options: string;
}

export function configurationFor(
  files: MesonFiles,
  toolchain: Toolchain,
  userOptions: readonly string[],
): Configuration {
  const options = new Map([
    ['buildtype', 'debugoptimized'],
    ['cassert', 'false'],
    // Otherwise the build would depend on which libraries happen to be installed.
    ['auto_features', 'disabled'],
  ]);
  if (toolchain.hasLiburing && /option\(\s*'liburing'/.test(files.options)) {
    options.set('liburing', 'enabled');
  }
  for (const option of userOptions) {
    const [, name = '', value = ''] = /^-D([^=]+)=(.*)$/s.exec(option) ?? [];
    if (/^(prefix|bindir|libdir|datadir)$/.test(name)) {
      throw new InputError(`${option} cannot be used: Patchbench decides where builds are installed.`);
    }
    options.set(name, value);
  }
  const list = [...options].map(([name, value]) => `-D${name}=${value}`);
  // Meson reads a project's default options only into a new build folder.
  const defaults = /default_options:[^\]]*\]/.exec(files.project)?.[0];
  return { options: list, key: hashOf(list, toolchain.compiler, files.options, defaults) };
}

/** The same features, with these compiler flags in place of the optimisation and the debug information. */
export function forCounting({ options: given, key }: Configuration, flags: string): Configuration {
  const ownFlags = given.find((option) => option.startsWith('-Dc_args='));
  const options = [
    ...given.filter((option) => !/^-D(buildtype|optimization|debug|b_lto|b_pch|c_args)=/.test(option)),
    '-Dbuildtype=plain',
    '-Db_pch=true',
    ownFlags ? `${ownFlags} ${flags}` : `-Dc_args=${flags}`,
  ];
  return { options, key: hashOf(key, flags) };
}
