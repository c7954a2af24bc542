/** Installations of a case's sides, linked anew for each round. */
import { mkdir, readdir, symlink } from 'node:fs/promises';
import path from 'node:path';
import type { WorkArea } from '../machine/work-area';
import type { Builder } from '../meson/build-folder';
import { layoutsOf, link } from '../meson/layout';
import { hashLoadedCode } from '../meson/loaded-code';
import { ensureLinkables, type Linkable } from '../meson/objects';
import { unique } from '../model/collections';
import { MODULE_PREFIX } from '../model/extras';
import { remove } from '../system/files';
import { requireSuccess } from '../system/processes';
import type { PreparedCase, PreparedSide } from './cases';

/** Gives these sides, running from a layout that they have not had. It holds until the next call. */
export type Relink = (sides: PreparedSide[]) => Promise<PreparedSide[]>;

// A change to a header can touch dozens of modules, and each takes a link for each side and round.
const MOST_MODULES = 4;

/** The same code is not enough. Two copies of it lie elsewhere in memory, and can differ by 2% for as long as they do. */
export function haveSameBinaries({ base, others }: PreparedCase): boolean {
  return others.every(({ side }) => side.build.folder === base.side.build.folder);
}

export async function prepareLayouts(
  prepared: PreparedCase,
  builder: Builder,
  workArea: WorkArea,
): Promise<Relink> {
  const all = [prepared.base, ...prepared.others];
  const binaries = ['bin/postgres', ...(await changedModules(prepared))];
  const linkables = new Map<PreparedSide, Linkable[]>();
  // The build folder is likeliest to hold the last side still.
  for (const each of all.toReversed()) {
    linkables.set(each, await ensureLinkables(builder, each.side.build, each.side.spec, binaries));
  }
  const draws = binaries.map((_, index) =>
    layoutsOf(all.map((each) => linkables.get(each)?.[index]?.value.sections ?? [])),
  );

  const root = path.join(workArea.folder, 'layouts');
  await remove(root);
  const folderOf = (each: PreparedSide): string =>
    path.join(root, String(all.indexOf(each)).padStart(3, '0'));
  for (const each of all) await linkToRest(each.installation.install, folderOf(each), binaries);

  return async (sides) => {
    const layouts = draws.map((draw) => draw());
    async function relink(each: PreparedSide): Promise<PreparedSide> {
      const install = folderOf(each);
      for (const [index, binary] of binaries.entries()) {
        const [linkable, layout] = [linkables.get(each)?.[index], layouts[index]?.[all.indexOf(each)]];
        if (linkable && layout) {
          await link(
            builder.toolchain,
            linkable,
            layout,
            path.join(install, 'lib'),
            path.join(install, binary),
          );
        }
      }
      return { ...each, installation: { ...each.installation, install } };
    }
    const relinked = await Promise.all(sides.map(relink));
    if (workArea.account) await requireSuccess({ argv: ['chmod', '-R', 'a+rX', root] });
    return relinked;
  };
}

/** Those that every side has, and not alike. Of many, only those that the workload may well load. */
async function changedModules({ base, others, workload }: PreparedCase): Promise<string[]> {
  const changed = [];
  for (const name of await readdir(path.join(base.side.build.folder, 'lib'))) {
    if (!/^(?!lib).*\.so$/.test(name) || name.startsWith(MODULE_PREFIX)) continue;
    const files = [base, ...others].map(({ side }) => path.join(side.build.folder, 'lib', name));
    const hashes = await Promise.all(files.map((file) => hashLoadedCode([file]).catch(() => undefined)));
    if (!hashes.includes(undefined) && unique(hashes).length > 1) changed.push(path.basename(name, '.so'));
  }
  const mayLoad = (name: string): boolean => name === 'plpgsql' || workload.text.includes(name);
  return changed
    .filter((name) => changed.length <= MOST_MODULES || mayLoad(name))
    .map((name) => `lib/${name}.so`);
}

/** The server finds its modules and files from where its program really is, so that cannot be a link itself. */
async function linkToRest(original: string, folder: string, binaries: string[]): Promise<void> {
  for (const part of ['bin', 'lib']) {
    await mkdir(path.join(folder, part), { recursive: true });
    for (const name of await readdir(path.join(original, part))) {
      const file = `${part}/${name}`;
      if (!binaries.includes(file)) await symlink(path.join(original, file), path.join(folder, file));
    }
  }
  await symlink(path.join(original, 'share'), path.join(folder, 'share'));
}
