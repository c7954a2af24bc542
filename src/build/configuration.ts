import { InputError, RunError } from '../model/errors';
import { hashOf } from '../system/files';
import { runCommand } from '../system/processes';
import { hasTool } from '../system/tools';

export const PREFIX = '/usr/local/pgsql';

export interface Toolchain {
  /** May be several words. */
  cc: string;
  compiler: string;
  hasCcache: boolean;
  hasLiburing: boolean;
}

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

export async function findToolchain(): Promise<Toolchain> {
  const cc = (process.env.CC || 'cc').replace(/^\S*ccache\s+/, '');
  const { ok, output } = await runCommand({ argv: [...cc.split(/\s+/), '--version'], env: { LC_ALL: 'C' } });
  if (!ok) throw new RunError(`The compiler "${cc}" does not run. Correct CC, or unset it.`);
  const flags = cc.split(/\s+/).slice(1);
  const compiler = [output.split('\n')[0], ...flags].join(' ');
  return { cc, compiler, hasCcache: await hasTool('ccache'), hasLiburing: await hasTool('liburing') };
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
  if (toolchain.hasLiburing && /option\(\s*'liburing'/.test(files.options))
    options.set('liburing', 'enabled');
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
