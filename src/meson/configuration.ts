import { InputError } from '../model/errors';
import { hashOf } from '../system/files';
import { isClang, type Toolchain } from './toolchain';

export const PREFIX = '/usr/local/pgsql';
const BUILD_TYPE = 'debugoptimized';

export interface Setup {
  options: string[];
  /** A build folder serves all trees with the same key. */
  key: string;
}

/** What meson is told, for one tree. */
export interface Configuration extends Setup {
  /** The same features with GCC, at the usual optimisation. All that differ only in those share the builds that count. */
  usual: Setup;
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
    ['buildtype', BUILD_TYPE],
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
  // Meson reads a project's default options only into a new build folder.
  const defaults = /default_options:[^\]]*\]/.exec(files.project)?.[0];
  function setupOf(chosen: Map<string, string>, compiler?: string): Setup {
    const list = [...chosen].map(([name, value]) => `-D${name}=${value}`);
    return { options: list, key: hashOf(list, compiler, files.options, defaults) };
  }
  const usual = new Map(options).set('buildtype', BUILD_TYPE);
  for (const name of ['optimization', 'debug', 'b_lto', 'b_pch']) usual.delete(name);
  if (isClang(toolchain)) {
    for (const name of ['c_args', 'c_link_args']) {
      // GCC may not know the others.
      const flags = usual.get(name)?.match(/(?<!\S)(-[DUILl]|-march=|-Wl,-rpath)\S+/g);
      if (flags) usual.set(name, flags.join(' '));
      else usual.delete(name);
    }
  }
  return { ...setupOf(options, toolchain.compiler), usual: setupOf(usual, toolchain.gcc?.compiler) };
}

/** The same features, with these compiler flags in place of the optimisation and the debug information. */
export function forCounting({ usual }: Configuration, flags: string): Configuration {
  const { options: given, key } = usual;
  const ownFlags = given.find((option) => option.startsWith('-Dc_args='));
  const options = [
    ...given.filter((option) => !/^-D(buildtype|c_args)=/.test(option)),
    '-Dbuildtype=plain',
    '-Db_pch=true',
    ownFlags ? `${ownFlags} ${flags}` : `-Dc_args=${flags}`,
  ];
  return { options, key: hashOf(key, flags), usual };
}
