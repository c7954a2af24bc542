import { readFile, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { control } from '../model/controls';
import { RunError } from '../model/errors';
import { extrasKey } from '../model/extras';
import { buildFactsSchema, type BuildFacts } from '../model/run';
import { type CacheEntry } from '../system/cache';
import { hashOf, requireSpace } from '../system/files';
import { compile, type Builder, type BuildSpec } from './build-folder';
import { installArtifacts, serverBinaries } from './install';
import { ensureBuilt } from './lineages';
import { hashLoadedCode } from './loaded-code';

/** An installed PostgreSQL. */
export type Build = CacheEntry<BuildFacts>;

const SOURCES = 'sources.txt';
/** An entry whose hash is of another kind is made again under its key, so that its survey and data stay. */
const HASHED = 'code:';
const cachedSchema = buildFactsSchema.refine(({ binariesHash }) => binariesHash.startsWith(HASHED));
const BUILD_SPACE_BYTES = 2 ** 30;

/** The build of a tree for timing: from the cache, if it is there and is still what was built. */
export async function ensureBuild(builder: Builder, tree: string, spec: BuildSpec): Promise<Build> {
  const key = hashOf(tree, spec.configuration.key, ...extrasKey(spec));
  return ensureBuilt(spec, [builder.home, 'builds', key, cachedSchema], async (folder) => {
    await requireSpace(builder.home.cache, BUILD_SPACE_BYTES, 'a build');
    const built = await compile(builder, spec);
    const { compiled } = built;
    installArtifacts(built, folder);
    const binaries = await serverBinaries(folder);
    await rejectInstrumented(binaries);
    await writeFile(path.join(folder, SOURCES), compiled.map(({ file }) => file).join('\n'));
    return {
      key,
      compiler: builder.toolchain.compiler,
      mesonOptions: spec.configuration.options,
      flags: compiled.find(({ file }) => file === 'src/backend/tcop/postgres.c')?.flags ?? '',
      binariesHash: HASHED + (await hashLoadedCode(binaries)),
    };
  });
}

/** The source files that meson would compile for this build, of whichever program. */
export async function sourcesOf({ folder }: Build): Promise<string[]> {
  return (await readFile(path.join(folder, SOURCES), 'utf8')).split('\n');
}

async function rejectInstrumented(binaries: string[]): Promise<void> {
  for (const file of binaries) {
    if ((await readFile(file)).includes('__gcov_init')) {
      throw new RunError(
        `${path.basename(file)} was compiled for coverage, which distorts timing. ` +
          `Leave coverage out of the meson options, or else run ${control('"patchbench clean --caches"')}.`,
      );
    }
  }
}
