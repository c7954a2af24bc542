/** A build's server or module as one object file, from which it can be linked again in any order. */
import { writeFile } from 'node:fs/promises';
import path from 'node:path';
import { once } from 'es-toolkit';
import * as z from 'zod';
import { RunError } from '../model/errors';
import { type CacheEntry } from '../system/cache';
import { hashOf } from '../system/files';
import { readWithin } from '../system/guarded-files';
import type { Build } from './build';
import { compile, type Builder, type BuildSpec } from './build-folder';
import { ensureBuilt } from './lineages';
import { runTool, USE_LLD } from './toolchain';

export const OBJECT = 'all.o';

/** The sections of a program whose contents are ordered. A name comes before any that it begins with. */
export const AREAS = ['.text', '.rodata', '.data.rel.ro', '.data', '.bss'] as const;
export type Area = (typeof AREAS)[number];

const linkableSchema = z.object({
  /** Of the link, after the object. A library without a folder is one of the build's own. */
  flags: z.array(z.string()),
  /** The sections of code and data, each under the name of a function or variable in it. */
  sections: z.array(z.tuple([z.string(), z.number(), z.number(), z.enum(AREAS)])),
});
export type Linkable = CacheEntry<z.infer<typeof linkableSchema>>;
export type Section = [name: string, bytes: number, alignment: number, area: Area];

const commandsSchema = z.array(z.object({ output: z.string(), command: z.string() }));

/** `binaries` are paths within the build, such as bin/postgres. */
export async function ensureLinkables(
  builder: Builder,
  build: Build,
  spec: BuildSpec,
  binaries: string[],
): Promise<Linkable[]> {
  const compileAgain = once(async () => {
    const { buildFolder, artifacts, sandbox } = await compile(builder, { ...spec, isIncidental: true });
    const run = (...argv: string[]): Promise<string> =>
      runTool({ sandbox }, { argv, cwd: buildFolder, env: { LC_ALL: 'C' } });
    const read = (name: string): Buffer => readWithin([buildFolder], path.join(buildFolder, name));
    await run('sh', '-c', 'ninja -t compdb -x c_LINKER c_LINKER_RSP cpp_LINKER >links.json');
    return { run, read, artifacts, links: commandsSchema.parse(JSON.parse(read('links.json').toString())) };
  });
  async function make(binary: string, folder: string): Promise<Linkable['value']> {
    const { run, read, artifacts, links } = await compileAgain();
    const target = artifacts.find(({ destination }) => destination === binary)?.target;
    const words = links.find(({ output }) => output === target)?.command.split(/\s+/);
    if (!words) throw new RunError(`ninja has no command that links ${binary}`);
    const isInput = (word: string): boolean => /\.[oa]$|whole-archive$/.test(word);
    const cc = builder.toolchain.cc.split(/\s+/);
    await run(...cc, USE_LLD, '-r', '-nostdlib', '-o', OBJECT, ...words.filter(isInput));
    await run('objcopy', '--strip-debug', OBJECT);
    await writeFile(path.join(folder, OBJECT), read(OBJECT));
    const flags = words
      .filter((word) => word !== target && !isInput(word) && /^-(?!o$|Wl,-rpath)|\.so[.\d]*$/.test(word))
      .map((word) => (/^[-/]/.test(word) ? word : path.basename(word)));
    return {
      flags,
      sections: sectionsIn(await run('objdump', '-htw', OBJECT)),
    };
  }
  const linkables = [];
  for (const binary of binaries) {
    const key = hashOf(build.value.key, build.value.binariesHash, binary, AREAS);
    const fill = (folder: string): ReturnType<typeof make> => make(binary, folder);
    linkables.push(await ensureBuilt(spec, [builder.home, 'objects', key, linkableSchema], fill));
  }
  return linkables;
}

/** From `objdump -htw`. */
export function sectionsIn(listing: string): Section[] {
  const names = new Map<string, string>();
  for (const [, section = '', name = ''] of listing.matchAll(/ [FO] (\.\S+)\s+\w+ +(?:\.\w+ )?(\S+)$/gm)) {
    if (name < (names.get(section) ?? '\x7f')) names.set(section, name);
  }
  return [...listing.matchAll(/^ *\d+ (\.\S+) +(\w+) .* 2\*\*(\d+) /gm)].flatMap(
    ([, section = '', bytes = '', power]): Section[] => {
      const [name, area] = [names.get(section), AREAS.find((each) => `${section}.`.startsWith(`${each}.`))];
      return name && area ? [[name, parseInt(bytes, 16), 2 ** Number(power), area]] : [];
    },
  );
}
