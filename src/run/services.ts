import type { HelperSession, RootAccess } from '../disk/helper-session';
import type { RunStep } from '../meson/build-folder';
import type { Emit } from '../model/events';
import type { Home } from '../system/paths';

/** What the engine needs from a front end. The engine itself never prints or asks. Only `run` takes it whole. */
export interface Services extends RootAccess {
  home: Home;
  cacheCapBytes: number;
  emit: Emit;
  runStep: RunStep;
  /** Only the invocation may say. `preferred` lets the user's own working tree run where there can be none. */
  sandbox: 'required' | 'preferred' | 'off';
  /** In place of starting a helper, for several runs in a row that are to ask for one password. */
  borrowHelper?: () => Promise<HelperSession | undefined>;
  /** Awaited before anything is timed, by a front end that takes a while to show what it was told. */
  settle?: () => Promise<void>;
}

export const DEFAULT_CACHE_GB = 20;
