import type { RootAccess } from '../disk/helper-session';
import type { BuildStep } from '../meson/build-folder';
import type { RunEvent } from '../model/events';
import type { Home } from '../system/paths';
import type { Outcome } from '../system/processes';

/** What the engine needs from a front end. The engine itself never prints or asks. */
export interface Host extends RootAccess {
  home: Home;
  cacheCapBytes: number;
  emit: (event: RunEvent) => void;
  runStep: (step: BuildStep) => Promise<Outcome>;
  /** Awaited before anything is timed, by a front end that takes a while to show what it was told. */
  settle?: () => Promise<void>;
}

export const DEFAULT_CACHE_GB = 20;
