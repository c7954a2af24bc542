/** Which disk a run's cases need, and the profiles that it is to replay. */
import path from 'node:path';
import type { AxisOptions } from '../model/axes';
import { unique } from '../model/collections';
import { control } from '../model/controls';
import {
  NO_PROFILE,
  PRESETS,
  PROFILE_VERSION,
  profileFileSchema,
  type DiskProfile,
} from '../model/disk-profile';
import { InputError } from '../model/errors';
import type { DiskChoice, Options } from '../model/options';
import type { Case } from '../model/plan';
import { parseVersioned } from '../store/run-format';
import { exists, readUserText } from '../system/files';
import { hasTool } from '../system/tools';

/** With each profile itself in place of its name or path. */
export async function resolveProfiles(
  conditions: Options,
  workRoot?: string,
): Promise<Options['diskProfiles']> {
  const given = unique(conditions.diskProfiles ?? []);
  if (given.every((each) => each === NO_PROFILE)) return given;
  if (workRoot || conditions.disk === 'local' || conditions.disk === 'dm-delay') {
    throw new InputError(
      `Only the FUSE disk can replay a profile. Leave out the profile, or ${workRoot ? 'unset WORKROOT' : `the ${conditions.disk} disk`}.`,
    );
  }
  if ((conditions.readDelaysMs ?? conditions.writeDelaysMs) && !given.includes(NO_PROFILE)) {
    throw new InputError(
      `A disk profile has latencies of its own. Leave out the delays, or add the profile "${NO_PROFILE}" to measure them too.`,
    );
  }
  const profiles = await Promise.all(
    given.map(async (each) => (typeof each !== 'string' || each === NO_PROFILE ? each : readProfile(each))),
  );
  if (unique(profiles.map((each) => (typeof each === 'string' ? '' : each.name))).length < profiles.length) {
    throw new InputError('Two disk profiles have one name, so no report could tell them apart. Rename one.');
  }
  return profiles;
}

export async function readProfile(nameOrFile: string): Promise<DiskProfile> {
  const preset = PRESETS.find(({ name }) => name === nameOrFile.toLowerCase());
  if (preset) return preset;
  if (!(await exists(nameOrFile))) {
    throw new InputError(
      `There is no disk profile "${nameOrFile}". Use ${PRESETS.map(({ name }) => name).join(', ')}, or the path of a probed disk's profile.`,
    );
  }
  const text = await readUserText(nameOrFile);
  const figures = parseVersioned(text, nameOrFile, profileFileSchema, 'profileVersion', PROFILE_VERSION);
  return { name: path.basename(nameOrFile), ...figures };
}

/**
 * Direct I/O at a flat delay is the most that prefetching can gain, and is not how servers are run. So where no
 * condition of I/O is named, and the machine can replay a disk, buffered I/O on a cloud volume is measured too.
 */
export async function realisticIo(conditions: Options): Promise<AxisOptions | undefined> {
  const { directIo, readDelaysMs, writeDelaysMs, diskProfiles, caches, disk = 'auto' } = conditions;
  const isNamed = [directIo, readDelaysMs, writeDelaysMs, diskProfiles, caches].some(Boolean);
  if (isNamed || disk === 'local' || disk === 'dm-delay') return undefined;
  const canReplay = (await exists('/dev/fuse')) && (await hasTool('fuse3'));
  return canReplay ? { directIo: [false], diskProfiles: [await readProfile('cloud')] } : undefined;
}

export function chooseDisk({ disk = 'auto' }: Options, matrix: Case[]): DiskChoice {
  if (matrix.some(({ diskProfile }) => diskProfile)) return 'fuse';
  const delays = matrix.flatMap(({ readDelayMs, writeDelayMs }) => [readDelayMs, writeDelayMs]);
  if (disk === 'dm-delay' && !delays.every(Number.isInteger)) {
    throw new InputError(
      `dm-delay takes whole milliseconds only. Round the delays, or use ${control('--disk fuse')}.`,
    );
  }
  return disk === 'auto' && !matrix.some(hasDelay) ? 'local' : disk;
}

export function hasDelay({ readDelayMs, writeDelayMs }: Case): boolean {
  return readDelayMs > 0 || writeDelayMs > 0;
}
