import * as z from 'zod';
import { extrasKey } from '../model/extras';
import { hashOf } from '../system/files';
import { compile, type Builder, type BuildSpec } from './build-folder';
import { installArtifacts } from './install';
import { ensureBuilt } from './lineages';

const LWLOCK = 'src/backend/storage/lmgr/lwlock.c';
/** Raised with each change to lock-counts.h. */
const FORMAT = 1;

/** The folder of a build that counts lightweight locks. It differs from the ordinary one in one file, and is never timed. */
export async function ensureLockCountingBuild(
  builder: Builder,
  tree: string,
  spec: BuildSpec,
): Promise<string> {
  const key = hashOf('locks', FORMAT, tree, spec.configuration.key, ...extrasKey(spec));
  const { folder } = await ensureBuilt(spec, [builder.home, 'coverage', key, z.null()], async (target) => {
    const own = { instrument: [LWLOCK], countsLocks: true, isIncidental: true };
    installArtifacts(await compile(builder, { ...spec, ...own }), target);
    return null;
  });
  return folder;
}
