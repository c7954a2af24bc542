import type { HelperSession, RootAccess } from '../disk/helper-session';
import type { Repository } from '../git/repository';
import type { Builder, RunStep } from '../meson/build-folder';
import type { Emit } from '../model/events';
import type { DiskChoice } from '../model/options';
import type { Home } from '../system/paths';

/** What the engine needs from a front end. The engine itself never prints or asks. Only `run` takes it whole. */
export interface Services extends RootAccess {
  home: Home;
  cacheCapBytes: number;
  emit: Emit;
  runStep: RunStep;
  /** Only the invocation may say. `preferred` lets the user's own working tree run where there can be none. */
  sandbox: 'required' | 'preferred' | 'off';
  /** Awaited before anything is timed, by a front end that takes a while to show what it was told. */
  settle?: () => Promise<void>;
}

/** What a testbed holds for a whole job, under the machine's lock. */
export interface Holdings extends Services {
  repo: Repository;
  builder: Builder;
  /** Root is asked for once. Nothing for the local disk. */
  helperFor(disk: DiskChoice): Promise<HelperSession | undefined>;
}

export const DEFAULT_CACHE_GB = 20;
