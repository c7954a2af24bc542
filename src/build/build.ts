import { readFile, stat } from 'node:fs/promises';
import path from 'node:path';
import * as z from 'zod';
import { RunError } from '../model/errors';
import { buildFactsSchema, type BuildFacts } from '../model/run';
import { findEntry, makeEntry, type CacheEntry } from '../system/cache';
import { hashFiles, hashOf, readCached, requireSpace, writeDurably } from '../system/files';
import { installArtifacts, serverBinaries } from './install';
import { compile, type Builder, type Job } from './workshop';

/** An installed PostgreSQL. */
export type Build = CacheEntry<BuildFacts>;

const BUILD_SPACE_BYTES = 2 ** 30;

/** The build of a tree for timing: from the cache, if it is there and is still what was built. */
export async function ensureBuild(builder: Builder, tree: string, job: Job): Promise<Build> {
  const key = hashOf(tree, job.configuration.key);
  const cached = await findEntry(builder.home, 'builds', key, buildFactsSchema);
  if (cached && (await isIntact(cached).catch(() => false))) return cached;

  await requireSpace(builder.home.cache, BUILD_SPACE_BYTES, 'a build');
  const { artifacts, compiled } = await compile(builder, job);
  return makeEntry(builder.home, 'builds', key, async (folder) => {
    await installArtifacts(artifacts, folder);
    await rejectInstrumented(folder);
    return {
      key,
      compiler: builder.toolchain.compiler,
      mesonOptions: job.configuration.options,
      flags: compiled.find(({ file }) => file === 'src/backend/tcop/postgres.c')?.flags ?? '',
      binariesHash: await hashBinaries(folder),
    };
  });
}

/** The hash takes a while, so it is taken again only if the kernel says that a file was touched since. */
async function isIntact({ folder, value }: Build): Promise<boolean> {
  const statuses = await Promise.all((await serverBinaries(folder)).map((file) => stat(file)));
  const stamp = hashOf(statuses.map(({ ino, size, ctimeMs }) => [ino, size, ctimeMs]));
  const stampFile = path.join(folder, 'checked.json');
  if ((await readCached(stampFile, z.string())) === stamp) return true;
  if ((await hashBinaries(folder)) !== value.binariesHash) return false;
  await writeDurably(stampFile, JSON.stringify(stamp));
  return true;
}

async function hashBinaries(folder: string): Promise<string> {
  return hashFiles(await serverBinaries(folder));
}

async function rejectInstrumented(folder: string): Promise<void> {
  for (const file of await serverBinaries(folder)) {
    if ((await readFile(file)).includes('__gcov_init')) {
      throw new RunError(
        `${path.basename(file)} was compiled for coverage, which distorts timing. ` +
          'Leave coverage out of the meson options, or else run "patchbench clean --caches".',
      );
    }
  }
}
